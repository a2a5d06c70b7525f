package regionquery

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// writeVCF writes the query's records as one VCF.
func (q *query) writeVCF(ctx context.Context, w io.Writer, withHeader bool) error {
	if len(q.Columns) > 0 {
		return invalid("VCF has its own columns: drop -c, or choose another format")
	}
	if len(q.sources) != 1 {
		return errors.New("VCF is written from one source: choose it with --source")
	}
	source := q.sources[0]
	samples := q.chosen[source.ID].samples
	withCalls := !q.DropGenotypes && samples.Count() > 0
	if withHeader || !withCalls && !q.DropGenotypes {
		header, err := source.Header.Read(ctx, q.plan.Bucket)
		if err != nil {
			return err
		}
		header, hasFormat := bytes.CutSuffix(header, []byte("\tFORMAT"))
		if withCalls = hasFormat && !q.DropGenotypes; withCalls {
			header = append(header, "\tFORMAT"...)
		}
		if withCalls && samples.Count() > 0 {
			header = append(append(header, '\t'), samples.Joined()...)
		}
		if withHeader {
			if _, err := w.Write(append(header, '\n')); err != nil {
				return err
			}
		}
	}
	all := part.AllColumns(q.plan.Schema)
	if q.plan.Columns.Add(schema.Variants, schema.Ref, schema.Alt); withCalls {
		q.plan.Columns.Add(schema.Calls, all[schema.Calls]...)
	}
	q.plan.Columns.Add(schema.Variants, all[schema.Variants][schema.ID:]...)
	return q.run(ctx, func() scan.Sink {
		return &vcfSink{query: q, out: w, withCalls: withCalls, pick: q.picker(), formatter: vcf.NewFormatter(q.plan.Schema)}
	})
}

// countVCF returns the number of records that writeVCF would write.
func (q *query) countVCF(ctx context.Context) (int64, error) {
	q.DropGenotypes, q.Columns = true, []string{"pos"}
	r, err := q.plainResult(ctx)
	if err != nil {
		return 0, err
	}
	var counter rowCounter
	err = r.send(ctx, &counter)
	return counter.rows, err
}

type vcfSink struct {
	*query
	out       io.Writer
	withCalls bool
	pick      picker
	formatter *vcf.Formatter
	text      []byte
}

func (s *vcfSink) Prepare(b *batch.Batch) error {
	picked, err := s.pick(b)
	if err != nil {
		return err
	}
	chrom, text := s.spelling(b.Chrom(0)), s.text[:0]
	for record := range b.Records {
		if !picked.record(record) {
			continue
		}
		if text = s.formatter.AppendSite(append(text, chrom...), b, record); s.withCalls {
			text = s.formatter.AppendCalls(text, b, record)
		}
		text = append(text, '\n')
	}
	s.text = text
	return nil
}

func (s *vcfSink) Emit(*batch.Batch) error {
	_, err := s.out.Write(s.text)
	return err
}
