package remote

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/vcf2pq/vcf2pq/internal/remote/remotetest"
)

func setCredentials(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	t.Setenv("AWS_SESSION_TOKEN", "secret-token")
}

func setConfig(t *testing.T, text string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	wantError(t, os.WriteFile(path, []byte(text), 0o600), "")
	t.Setenv("AWS_CONFIG_FILE", path)
}

func TestRealS3(t *testing.T) {
	server := remotetest.S3(t)
	dir := t.TempDir()
	const awkward = "calls/chrom_part=chr1/a b+é%#.parquet"
	small, data := writeRandom(t, dir, awkward, 100), writeRandom(t, dir, "part", pieceSize+1_000)
	private := server.Upload(t, remotetest.PrivateBucket, "my store", dir)
	public := server.Upload(t, remotetest.PublicBucket, "", dir)
	anonymous := Options{NoSignRequest: true}

	t.Run("signed", func(t *testing.T) {
		b := openBucket(t, private+"/", hasty)
		if got, err := b.ReadFile(t.Context(), awkward); err != nil || !bytes.Equal(got, small) {
			t.Errorf("got %x, %v", got, err)
		}
		wantError(t, fetchPart(t, b, data, span(5, pieceSize+100), span(0, 10)), "")
		if _, err := b.ReadFile(t.Context(), "manifest.json"); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing file gave %v", err)
		}
		wantError(t, readStream(t, private+"/"+awkward, hasty, small), "")
		wantError(t, readRanges(t, openFile(t, private+"/part"), data, span(1_000, pieceSize)), "")
		if size := openFile(t, server.Put(t, remotetest.PrivateBucket, "empty", nil)).Size(); size != 0 {
			t.Errorf("an empty file has size %d", size)
		}
	})
	t.Run("anonymous", func(t *testing.T) {
		remotetest.Isolate(t, server.Endpoint)
		wantError(t, readStream(t, public+"/part", anonymous, data), "")
		wantError(t, readStream(t, private+"/part", anonymous, data), "drop --no-sign-request")
		wantError(t, readStream(t, private+"/part", hasty, data), "no AWS credentials")
	})
	t.Run("wrong key", func(t *testing.T) {
		t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
		wantError(t, readStream(t, private+"/part", hasty, data), "(SignatureDoesNotMatch): check that the AWS credentials")
	})
	t.Run("profile", func(t *testing.T) {
		remotetest.Isolate(t, server.Endpoint)
		setConfig(t, "[profile lab]\naws_access_key_id = "+remotetest.AccessKey+"\naws_secret_access_key = "+remotetest.SecretKey+"\n")
		t.Setenv("AWS_PROFILE", "lab")
		wantError(t, readStream(t, private+"/part", hasty, data), "")
	})
}

func TestWrongRegionIsCorrectedOnce(t *testing.T) {
	for name, refuse := range map[string]func(http.ResponseWriter){
		"header": func(w http.ResponseWriter) {
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-2")
			w.WriteHeader(http.StatusMovedPermanently)
		},
		"body": func(w http.ResponseWriter) {
			http.Error(w, "<Error><Code>AuthorizationHeaderMalformed</Code><Region>eu-west-2</Region></Error>", http.StatusBadRequest)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int32
			serveHandler(t, func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				if !strings.Contains(r.Header.Get("Authorization"), "/eu-west-2/s3/") {
					refuse(w)
					return
				}
				_, _ = io.WriteString(w, "data")
			})
			setCredentials(t)
			b := openBucket(t, "s3://bucket", hasty)
			for range 2 {
				_, err := b.ReadFile(t.Context(), "part")
				wantError(t, err, "")
			}
			if got := requests.Load(); got != 3 {
				t.Errorf("%d requests, want 3", got)
			}
		})
	}
}

// The addresses here are only worked out: no request is sent.
func TestS3Addresses(t *testing.T) {
	const general, forS3 = "[default]\nendpoint_url = http://127.0.0.1/profile\n", "services = lab\n[services lab]\ns3 =\n  endpoint_url = http://127.0.0.1/services\n"
	for name, c := range map[string]struct{ bucket, config, env, want string }{
		"profile":      {"b", general, "", "http://127.0.0.1/profile/b"},
		"services":     {"b", general + forS3, "", "http://127.0.0.1/services/b"},
		"environment":  {"b", general + forS3, "AWS_ENDPOINT_URL=http://127.0.0.1/env/", "http://127.0.0.1/env/b"},
		"only for S3":  {"b", "", "AWS_ENDPOINT_URL=http://127.0.0.1/env AWS_ENDPOINT_URL_S3=http://127.0.0.1/s3", "http://127.0.0.1/s3/b"},
		"ignored":      {"b", general, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true", "https://b.s3.us-east-1.amazonaws.com"},
		"dotted":       {"a.b", "", "AWS_REGION=cn-north-1", "https://s3.cn-north-1.amazonaws.com.cn/a.b"},
		"FIPS on IPv6": {"b", "", "AWS_USE_FIPS_ENDPOINT=true AWS_USE_DUALSTACK_ENDPOINT=true", "https://b.s3-fips.dualstack.us-east-1.amazonaws.com"},
	} {
		t.Run(name, func(t *testing.T) {
			remotetest.Isolate(t, "")
			setConfig(t, c.config)
			for setting := range strings.FieldsSeq(c.env) {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv(name, value)
			}
			origin, err := newS3Origin(t.Context(), c.bucket+"/store", Options{NoSignRequest: true})
			wantError(t, err, "")
			if got, want := origin.locate("a=b").String(), c.want+"/store/a%3Db"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestCredentialProcessOutputStaysHidden(t *testing.T) {
	remotetest.Serve(t, t.TempDir())
	setConfig(t, "[default]\ncredential_process = echo secret\n")
	wantError(t, readStream(t, "s3://bucket/part", hasty, nil), "credential_process")
}
