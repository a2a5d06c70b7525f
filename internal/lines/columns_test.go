package lines

import (
	"slices"
	"testing"
)

func TestColumnsTakesTheFirstSeparatorThatTheLineHas(t *testing.T) {
	for line, want := range map[string][]string{
		"Doe, J\tP 1":      {"Doe, J", "P 1"},
		"a b , c;d":        {"a b", "c;d"},
		`"Doe, J";"P""1"`:  {"Doe, J", `P"1`},
		"  a   b ":         {"a", "b"},
		"a title,":         {"a title"},
		"\"a\tb\",c":       {"a\tb", "c"},
		",b":               {"", "b"},
		";;":               {},
		`"an open quote,b`: {`"an open quote`, "b"},
	} {
		if got := Columns(line, "\t,; "); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", line, got, want)
		}
	}
}
