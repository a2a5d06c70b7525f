package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/ordered"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// convert turns a source's records into runs of staged parts. One goroutine cuts chunks, the workers
// sort and encode them, and a sequencer writes their stripes in the order of the input.
func (j *job) convert(ctx context.Context, s *source) error {
	h := s.parse.Header
	q := &sequencer{job: j, source: s, line: h.Lines, findings: h.Findings, open: map[string]*openRun{}, ranges: map[string]int{}}
	s.chains = map[string][][]part.Run{}
	if err := q.checkStrict(); err != nil {
		return err
	}
	if err := j.fitWorkers(ctx, s.currentSchema(nil)); err != nil {
		return err
	}
	// A failure must also wake a read that waits on a silent pipe.
	consume := func(c *converted) error {
		err := q.add(ctx, c)
		if err != nil {
			s.intake.cancel(err)
		}
		return err
	}
	cut := func(ctx context.Context, submit ordered.Submit[*converted]) error { return j.cut(ctx, s, submit) }
	if err := ordered.Run(ctx, cap(j.buffers)+1, cut, consume); err != nil {
		return err
	}
	s.origin.Calls, s.origin.Findings = s.origin.Records*int64(s.Samples.Count()), q.findings.List()
	return q.closeRuns(ctx, nil)
}

// cut submits the conversion of each chunk.
func (j *job) cut(ctx context.Context, s *source, submit ordered.Submit[*converted]) error {
	for read := 0; ; {
		var buffer []byte
		select {
		case buffer = <-j.buffers:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		size := j.chunkSize(s, read)
		if size > cap(buffer) {
			buffer = newBuffer(min(j.chunkBytes, 4*size) + 4096)
		}
		data, err := s.reader.Next(buffer, size)
		if err != nil {
			j.buffers <- buffer
			if errors.Is(err, io.EOF) {
				return nil
			}
			return submit(func() (*converted, error) { return &converted{err: err}, nil })
		}
		read += len(data)
		if err := submit(func() (c *converted, err error) {
			defer func() { j.buffers <- data }()
			err = j.withWorker(ctx, func(w *worker) error {
				c = w.convert(j, s, data)
				return nil
			})
			return c, err
		}); err != nil {
			return err // the whole job ends, so a buffer that is not returned is not missed
		}
	}
}

// chunkSize returns how much to cut next from a source of which read bytes were cut. Large chunks make
// compact row groups, but a lone input must be shared out so that every thread has work until its end.
func (j *job) chunkSize(s *source, read int) int {
	// Every row group holds its samples' names, so a wide cohort needs some records to share them.
	const leastRecords, callBytes = 32, 4
	size, least := j.chunkBytes, max(smallChunkBytes, leastRecords*callBytes*s.Samples.Count())
	if s.Samples.Count() > 1 {
		size = min(size, max(size/2, least)) // a cohort's row groups are cut well before that
	}
	if !j.alone {
		return size
	}
	share := read / 3
	if taken, total := s.intake.taken.Load(), j.progress.total; total > 0 && taken > 0 && read > 0 {
		left := float64(total-taken) * float64(read) / float64(taken)
		share = min(2*read, int(left)/(cap(j.workers)+1))
	}
	return min(size, max(share, least))
}

// sequencer takes a source's converted chunks in order. A stripe that follows the last one of its partition
// extends that run; any other starts a new run, which the sort merges later.
type sequencer struct {
	*job
	source   *source
	line     int64 // lines before the next chunk
	findings vcf.Findings
	open     map[string]*openRun
	ranges   map[string]int // index in the origin's Ranges
}

type openRun struct {
	packer *part.Packer
	schema *schema.Schema
	last   place
}

func (q *sequencer) add(ctx context.Context, c *converted) error {
	if c.err != nil {
		return q.locate(c.err)
	}
	q.addContigs(c)
	for i := range c.findings {
		q.findings.Merge(&c.findings[i], q.line)
	}
	if err := q.checkStrict(); err != nil {
		return err
	}
	q.line += c.lines
	if len(c.pieces) == 0 {
		return nil
	}
	if err := q.closeRuns(ctx, c.pieces); err != nil {
		return err
	}
	for _, p := range c.pieces {
		if err := q.addPiece(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// locate gives an error its line in the file.
func (q *sequencer) locate(err error) error {
	if inLine, ok := errors.AsType[*vcf.Error](err); ok {
		inLine.Line += q.line
		return inLine
	}
	return fmt.Errorf("after line %d: %w", q.line, err)
}

func (q *sequencer) checkStrict() error {
	if q.options.Strict {
		if findings := q.findings.List(); len(findings) > 0 {
			return findings[0].Refusal()
		}
	}
	return nil
}

func (q *sequencer) addContigs(c *converted) {
	origin := &q.source.origin
	for _, contig := range c.contigs {
		i, seen := q.ranges[contig.Name]
		if !seen {
			i, q.ranges[contig.Name] = len(origin.Ranges), len(origin.Ranges)
			origin.Ranges = append(origin.Ranges, store.Range{Contig: contig.Name, First: contig.first})
			if !q.source.parse.Header.Declares("contig", contig.Name) {
				q.findings.Add(vcf.UndeclaredContig, q.line+contig.Line, "CHROM", contig.Name)
			}
		}
		r := &origin.Ranges[i]
		r.First, r.Last, origin.Records = min(r.First, contig.first), max(r.Last, contig.last), origin.Records+contig.records
	}
}

func (q *sequencer) addPiece(ctx context.Context, p piece) error {
	run := q.open[p.partition]
	follows := run != nil && run.last.before(p.first)
	if !follows || !run.schema.Equal(p.stripe.Schema) {
		if err := q.closeRun(ctx, p.partition); err != nil {
			return err
		}
		if !follows {
			q.source.chains[p.partition] = append(q.source.chains[p.partition], nil)
		}
		run = &openRun{packer: q.out.NewPacker(p.partition), schema: p.stripe.Schema}
		q.open[p.partition] = run
	}
	run.last = p.last
	return run.packer.Append(p.stripe)
}

// closeRuns closes the runs of the partitions that the input has left, which frees their footers.
func (q *sequencer) closeRuns(ctx context.Context, current []piece) error {
	for partition := range q.open {
		if !slices.ContainsFunc(current, func(p piece) bool { return p.partition == partition }) {
			if err := q.closeRun(ctx, partition); err != nil {
				return err
			}
		}
	}
	return nil
}

func (q *sequencer) closeRun(ctx context.Context, partition string) error {
	run := q.open[partition]
	if run == nil {
		return nil
	}
	delete(q.open, partition)
	parts, err := run.packer.Close(ctx)
	chain := &q.source.chains[partition][len(q.source.chains[partition])-1]
	*chain = append(*chain, part.Run{Schema: run.schema, Parts: parts})
	return err
}
