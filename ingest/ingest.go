// Package ingest writes stores: it converts VCF and BCF files into sorted Parquet parts, and maintains what it wrote.
//
// Every change is staged outside the tables and published by one atomic commit. After an error or
// a cancellation the store is as it was. Any number of calls, in any number of processes, may work on one store.
package ingest

import (
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
)

// Input is one VCF or BCF: plain, gzip, BGZF or zstd.
type Input struct {
	// Path is a file, or an s3, http or https URL. With a Reader it is only the source's name.
	Path string
	// Reader, if set, supplies the bytes. After an error, one Read of it may still be in progress.
	Reader io.Reader
	// SampleID, if set, is the sample_id of the file's only sample.
	SampleID string
}

// Finding counts one way in which a file departs from its header or from VCF.
type Finding = vcf.Finding

// LineError is a fault in the text of an input. Errors that have a line wrap one.
type LineError = vcf.Error

// Report says what an ingest did.
type Report struct {
	Sources []SourceReport
	// TableBytes is the size of the new parts.
	TableBytes int64
	// Notes has what the user should know besides: new sibling columns, rewritten parts, replaced samples.
	Notes []string
	// Fragmented says that lookups would gain from [Compact].
	Fragmented bool
	Elapsed    time.Duration
}

// SourceReport says what became of one input.
type SourceReport struct {
	Name string
	ID   int32
	// Duplicate says that the store already had these bytes with these options, as source ID. Nothing was added.
	Duplicate      bool
	Samples        int
	Records, Calls int64
	Bytes          int64
	Findings       []Finding
}

// Ingest adds the inputs to the store in dir, making it if the folder is missing or empty.
// They are converted in parallel and committed together.
func Ingest(ctx context.Context, dir string, inputs []Input, options Options) (*Report, error) {
	start := time.Now()
	if len(inputs) == 0 {
		return nil, errors.New("there is no file to ingest")
	}
	if err := options.check(); err != nil {
		return nil, err
	}
	tx, err := store.Begin(ctx, dir, store.Intent{Create: true, Sources: len(inputs)})
	if err != nil {
		return nil, err
	}
	defer tx.Close()
	j, err := newJob(tx.Staging, tx.Base, options)
	if err != nil {
		return nil, err
	}
	sources, err := j.convertAll(ctx, inputs, tx.FirstSource)
	if err != nil {
		return nil, err
	}
	if err := j.checkChoicesUsed(); err != nil {
		return nil, err
	}
	if err := j.sortAll(ctx, sources); err != nil {
		return nil, err
	}
	report := &Report{Notes: j.renameNotes()}
	if err := tx.Commit(ctx, func(state *store.State) error { return j.add(ctx, state, sources, report) }); err != nil {
		return nil, err
	}
	report.Elapsed = time.Since(start)
	return report, nil
}

// convertAll stages the inputs as runs of parts. Headers are read one after another, so that the order of
// columns and contigs does not depend on timing, and the records of a few files are converted at once.
func (j *job) convertAll(ctx context.Context, inputs []Input, firstID int32) ([]*source, error) {
	return j.convertEach(ctx, inputs, func(ctx context.Context, i int) (*source, error) { return j.open(ctx, inputs[i], firstID+int32(i)) })
}

// convertEach is convertAll with a way to open the ith input, which returns a source even with an error.
func (j *job) convertEach(ctx context.Context, inputs []Input, open func(ctx context.Context, i int) (*source, error)) ([]*source, error) {
	j.progress.expect(inputs)
	j.alone = len(inputs) == 1
	converting, ctx := errgroup.WithContext(ctx)
	converting.SetLimit(cap(j.workers))
	var sources []*source
	for i := range inputs {
		opened := make(chan error, 1)
		converting.Go(func() error {
			s, err := open(ctx, i)
			sources = append(sources, s)
			if opened <- err; err == nil {
				err = j.convertInput(ctx, s)
			}
			return s.explain(err)
		})
		if <-opened != nil {
			break
		}
	}
	err := converting.Wait()
	return sources, err
}
