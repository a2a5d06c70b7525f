package remotetest

import (
	"os"
	"strings"
	"testing"
)

// Isolate replaces the user's AWS settings for the rest of the test: S3 is at endpoint, there are no credentials
// and no shared files, and the instance metadata service is off. The test cannot be parallel.
func Isolate(t testing.TB, endpoint string) {
	t.Helper()
	for _, setting := range Env() {
		name, _, _ := strings.Cut(setting, "=")
		t.Setenv(name, "") // restores it afterwards
		if err := os.Unsetenv(name); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	t.Setenv("AWS_REGION", region)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// Env returns the current AWS settings as NAME=value, for a command that does not inherit the test's environment.
func Env() []string {
	var settings []string
	for _, setting := range os.Environ() {
		if strings.HasPrefix(setting, "AWS_") {
			settings = append(settings, setting)
		}
	}
	return settings
}
