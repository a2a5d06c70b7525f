package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/disk"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// archivedFile returns the path of a source's archived copy in the store in dir, or the path or URL of its original.
func archivedFile(dir string, o *store.Origin) string {
	if o.Archive == "" {
		return o.Reference
	}
	return store.Locate(dir, o.Archive)
}

// archivedFile is the function of that name for the job's store. It finds a staged copy too.
func (j *job) archivedFile(o *store.Origin) string {
	if o.Archive == "" {
		return o.Reference
	}
	return j.staging.Locate(o.Archive)
}

// digest returns the SHA-256 and size of an input.
func (in Input) digest(ctx context.Context, noSignRequest bool) (sum string, size int64, err error) {
	return in.copyTo(ctx, nil, noSignRequest)
}

// copyTo is digest that also writes the input to a file, unless that is nil.
func (in Input) copyTo(ctx context.Context, file *disk.File, noSignRequest bool) (sum string, size int64, err error) {
	raw, err := in.open(ctx, noSignRequest)
	if err != nil {
		return "", 0, err
	}
	reading := newIntake(ctx, raw, file, &progress{})
	sum, size, err = reading.finish()
	return sum, size, errors.Join(err, reading.Close())
}

// checkArchived reads the file that archivedFile named, and fails unless it has the bytes that were ingested.
func checkArchived(ctx context.Context, path string, o *store.Origin, noSignRequest bool) error {
	sum, _, err := Input{Path: path}.digest(ctx, noSignRequest)
	if err == nil && sum != o.SHA256 {
		err = errOtherBytes
	}
	return explainArchived(o, err)
}

var errOtherBytes = fmt.Errorf("%w or changed: its SHA-256 is not the recorded one", columnar.ErrDamaged)

// explainArchived names a source's archived copy or original in an error.
func explainArchived(o *store.Origin, err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, fs.ErrNotExist):
		err = errMissing
	}
	what := "archived copy"
	if o.Archive == "" {
		what = "referenced original"
	}
	return fmt.Errorf("%s%s, the %s of source %d: %w", o.Archive, o.Reference, what, o.ID, err)
}

var errMissing = errors.New("it is missing")
