package remote

import "testing"

func TestIsURLAndRedact(t *testing.T) {
	for _, c := range []struct {
		in, redacted string
		isURL        bool
	}{
		{"data/a@b?.vcf", "data/a@b?.vcf", false},
		{"./http://host", "./http://host", false},
		{"ftp://user:secret@host/a", "ftp://host/a", true},
		{"s3://bucket/a@b#c 100%", "s3://bucket/a@b#c 100%", true},
		{"s3://key:sec/ret@bucket/a", "s3://bucket/a", true},
		{"HTTPS://user:secret@host:8443/a@b?token=secret#secret", "https://host:8443/a@b", true},
		{"https://host?token=a@secret", "https://host", true},
		{"https://user:se@cret@host/a", "https://host/a", true},
		{"https://user:se#cret@host/a", "https://host/a", true},
		{"https://user:se?cret@host/a", "https://...", true},
		{"https://bad host/a?token=secret", "https://bad host/a", true},
	} {
		if got := Redact(c.in); got != c.redacted {
			t.Errorf("Redact(%q) = %q, want %q", c.in, got, c.redacted)
		}
		if got := IsURL(c.in); got != c.isURL {
			t.Errorf("IsURL(%q) = %v", c.in, got)
		}
	}
}
