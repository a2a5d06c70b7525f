package regionquery

import (
	"context"
	"errors"
	"io"

	"github.com/vcf2pq/vcf2pq/internal/table"
)

// Format is a way to write a result.
type Format int

// The formats.
const (
	TSV Format = iota
	VCF
)

// Output says how a result is written. The zero value is TSV with a header line.
type Output struct {
	Format Format
	// NoHeader leaves out the header of a text format.
	NoHeader bool
}

// Write runs a query and writes its result. After an error, w may have part of it.
func (s *Store) Write(ctx context.Context, w io.Writer, query Query, output Output) (Stats, error) {
	q, err := s.compile(ctx, query)
	if err != nil {
		return Stats{}, err
	}
	if output.Format == VCF {
		err = q.writeVCF(ctx, w, !output.NoHeader)
		return q.explain(), err
	}
	r, err := q.result(ctx)
	if err != nil {
		return Stats{}, err
	}
	writer, err := table.NewTSV(w, r.columns, !output.NoHeader)
	if err == nil {
		err = errors.Join(r.send(ctx, writer), writer.Close())
	}
	return q.explain(), err
}
