package columnar

import "io"

// TableWriter writes rows that arrive a page at a time as a Parquet file, on one goroutine.
type TableWriter struct {
	*Writer
	encoders []*Encoder
	rows     int64
	bytes    int
}

// A table's row groups end at whichever of these comes first.
const (
	tableGroupRows  = 1 << 20
	tableGroupBytes = 64 << 20
)

// NewTableWriter starts a file whose rows ascend by the columns with the indexes in sortedBy.
func NewTableWriter(out io.Writer, columns []Column, c Compression, sortedBy ...int) *TableWriter {
	t := &TableWriter{Writer: NewWriter(out, columns, sortedBy...)}
	w := NewWorkspace(c)
	for _, column := range columns {
		t.encoders = append(t.encoders, w.NewEncoder(column))
	}
	return t
}

// Add writes rows, one vector per column, as one page of each.
func (t *TableWriter) Add(vectors []Vector, rows int) error {
	if rows == 0 {
		return nil
	}
	for i, e := range t.encoders {
		e.Add(&vectors[i], rows)
		t.bytes += vectors[i].Size()
	}
	if t.rows += int64(rows); t.rows >= tableGroupRows || t.bytes >= tableGroupBytes {
		return t.flush()
	}
	return nil
}

func (t *TableWriter) flush() error {
	if t.rows == 0 {
		return nil
	}
	g := FinishGroup(t.encoders, t.rows)
	t.rows, t.bytes = 0, 0
	return t.Write(g)
}

// Close ends the file. It does not close the underlying writer.
func (t *TableWriter) Close() error {
	if err := t.flush(); err != nil {
		return err
	}
	return t.Writer.Close()
}

// FinishGroup returns the row group that the encoders, one per column, hold.
func FinishGroup(encoders []*Encoder, rows int64) RowGroup {
	g := RowGroup{Rows: rows, Chunks: make([]Chunk, len(encoders))}
	for i, e := range encoders {
		g.Chunks[i] = e.Finish()
	}
	return g
}
