package judge

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on the same cases in every run. The flags -rapid.seed and -rapid.checks choose others.
// It sets those flags while it runs, so the test must not be parallel.
func Property(t *testing.T, checks int, property func(*rapid.T)) {
	t.Helper()
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(settings, given.Name) })
	for name, value := range settings {
		setting := flag.Lookup(name).Value
		defer func(old string) { _ = setting.Set(old) }(setting.String())
		if err := setting.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
