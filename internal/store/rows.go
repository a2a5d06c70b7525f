package store

import (
	"io"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
)

// rowWriter writes a small table cell by cell. Its first error is kept for close.
type rowWriter struct {
	table              *columnar.TableWriter
	vectors            []columnar.Vector
	column, row, bytes int
	total              int
	err                error
}

func newRowWriter(w io.Writer, columns []columnar.Column) *rowWriter {
	// The fastest level starts up far quicker, which is what counts for a few rows.
	return &rowWriter{table: columnar.NewTableWriter(w, columns, columnar.Compression{Level: 1}), vectors: make([]columnar.Vector, len(columns))}
}

// text writes a string, or NULL if it is empty.
func (r *rowWriter) text(s string) *rowWriter {
	if s != "" {
		r.vectors[r.column].SetText(r.row, vcf.EscapeInvalid([]byte(s)))
	}
	r.column, r.bytes = r.column+1, r.bytes+len(s)
	return r
}

func (r *rowWriter) int(n int64) *rowWriter {
	r.vectors[r.column].Set(r.row, columnar.IntValue(n))
	r.column++
	return r
}

func (r *rowWriter) end() {
	if r.column, r.row, r.total = 0, r.row+1, r.total+1; r.bytes >= 1<<20 {
		r.flush()
	}
}

func (r *rowWriter) flush() {
	if r.err == nil {
		r.err = r.table.Add(r.vectors, r.row)
	}
	for i := range r.vectors {
		r.vectors[i].Reset()
	}
	r.row, r.bytes = 0, 0
}

func (r *rowWriter) close() error {
	if r.flush(); r.err != nil {
		return r.err
	}
	return r.table.Close()
}
