package remotetest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
	"golang.org/x/sync/errgroup"
)

// The buckets of an S3Server, and the credentials that open both.
const (
	PrivateBucket = "private" // needs credentials
	PublicBucket  = "public"  // anyone may read

	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
)

const region = "us-east-1"

// S3Server is a SeaweedFS server on loopback.
type S3Server struct {
	// Endpoint is its address, without a final slash.
	Endpoint string

	weed *weed
}

// S3 starts a server that runs until the test ends. A new one holds back writes for 20 seconds,
// so share one among subtests, and do other work before the first Use.
func S3(t testing.TB) *S3Server {
	t.Helper()
	weed := startWeed(t)
	return &S3Server{Endpoint: weed.endpoint, weed: weed}
}

// Use waits for the server and its buckets, calls Isolate, and puts the credentials in the environment.
func (s *S3Server) Use(t testing.TB) {
	t.Helper()
	Isolate(t, s.Endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", SecretKey)
	for _, bucket := range []string{PrivateBucket, PublicBucket} {
		s.weed.await(t, func(ctx context.Context) error { return s.put(ctx, bucket, nil) })
	}
	// Buckets can be made before a volume is ready for data.
	s.weed.await(t, func(ctx context.Context) error { return s.put(ctx, PrivateBucket+"/.ready", []byte("ready")) })
}

// Put writes one object and returns its s3:// URL.
func (s *S3Server) Put(t testing.TB, bucket, key string, data []byte) string {
	t.Helper()
	if err := s.put(t.Context(), path.Join(bucket, key), data); err != nil {
		t.Fatal(err)
	}
	return "s3://" + path.Join(bucket, key)
}

// Upload copies the files below dir to a prefix and returns its s3:// URL.
func (s *S3Server) Upload(t testing.TB, bucket, prefix, dir string) string {
	t.Helper()
	folder := os.DirFS(dir)
	var uploads errgroup.Group
	uploads.SetLimit(16)
	err := fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		uploads.Go(func() error {
			data, err := fs.ReadFile(folder, name)
			if err != nil {
				return err
			}
			return s.put(t.Context(), path.Join(bucket, prefix, name), data)
		})
		return nil
	})
	if err := errors.Join(err, uploads.Wait()); err != nil {
		t.Fatal(err)
	}
	return "s3://" + path.Join(bucket, prefix)
}

// put creates a bucket or an object.
func (s *S3Server) put(ctx context.Context, name string, data []byte) error {
	url := s.Endpoint + "/" + httpbinding.EscapePath(name, false)
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(data))
	if err != nil {
		return err
	}
	sum := sha256.Sum256(data)
	digest := hex.EncodeToString(sum[:])
	req.Header.Set("X-Amz-Content-Sha256", digest)
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	credentials := aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}
	if err := signer.SignHTTP(ctx, credentials, req, digest, "s3", region, time.Now()); err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode/100 != 2 && !bytes.Contains(body, []byte("BucketAlready")) {
		return fmt.Errorf("PUT %s: %s: %s", url, resp.Status, body)
	}
	return err
}
