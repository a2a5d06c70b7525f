package table

import (
	"io"
	"sync"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// Rows are gathered until they make a page, and pages until they make a row group.
const (
	pageRows   = 1 << 15
	pageBytes  = 4 << 20
	groupRows  = 1 << 20
	groupBytes = 256 << 20
)

// NewParquet returns a writer of a ZSTD Parquet file, which encodes columns on up to threads cores.
func NewParquet(out io.Writer, columns []Column, threads int) Writer {
	w := &parquetWriter{columns: columns, threads: max(min(threads, len(columns)), 1)}
	workspaces := make([]*columnar.Workspace, w.threads)
	for i := range workspaces {
		workspaces[i] = columnar.NewWorkspace(columnar.Compression{})
	}
	var described []columnar.Column
	for i, c := range columns {
		shapes := []columnar.Shape{c.Shape}
		if c.Shape == columnar.MapKey {
			shapes = append(shapes, columnar.MapValue)
		}
		for _, c.Shape = range shapes {
			l := &leaf{Column: c.Column, view: i, encoder: workspaces[len(w.leaves)%w.threads].NewEncoder(c.Column)}
			w.leaves, described = append(w.leaves, l), append(described, c.Column)
		}
	}
	w.file = columnar.NewWriter(out, described)
	return bounded(w, columns)
}

type parquetWriter struct {
	file    *columnar.Writer
	columns []Column
	leaves  []*leaf
	threads int
	// The rows in the leaves' pages, and the rows and bytes in their encoders.
	pending, rows, bytes int
}

// leaf is a column of the file.
type leaf struct {
	columnar.Column
	view    int
	page    columnar.Vector
	encoder *columnar.Encoder
}

func (w *parquetWriter) NewEncoder() Encoder { return &parquetEncoder{writer: w} }

type parquetEncoder struct {
	writer *parquetWriter
	table  *Table
}

func (e *parquetEncoder) Prepare(t *Table) error {
	e.table = t
	return t.CheckTypes(e.writer.columns)
}

func (e *parquetEncoder) Emit() error {
	w, t := e.writer, e.table
	w.eachLeaf(t.Rows, func(l *leaf) { l.gather(&t.Views[l.view], w.pending, t.Rows) })
	w.pending += t.Rows
	size := 0
	for _, l := range w.leaves {
		size += l.page.Size()
	}
	if w.pending >= pageRows || size >= pageBytes*len(w.leaves) || size >= 2*pieceBytes {
		w.endPage()
		w.bytes += size
	}
	if w.rows >= groupRows || w.bytes >= groupBytes {
		return w.endGroup()
	}
	return nil
}

// eachLeaf visits the leaves, in parallel if there are enough rows. Those that share a workspace take turns.
func (w *parquetWriter) eachLeaf(rows int, visit func(*leaf)) {
	if rows*len(w.leaves) < 1<<14 {
		for _, l := range w.leaves {
			visit(l)
		}
		return
	}
	var running sync.WaitGroup
	for first := range w.threads {
		running.Go(func() {
			for i := first; i < len(w.leaves); i += w.threads {
				visit(w.leaves[i])
			}
		})
	}
	running.Wait()
}

// gather copies the rows of a view to those of the page that begin at first.
func (l *leaf) gather(v *View, first, rows int) {
	from := v.Vector
	if l.Shape == columnar.MapValue {
		from = v.MapValues
	}
	if span, consecutive := v.span(rows); consecutive {
		l.page.CopyRows(l.Column, first, from, span)
		return
	}
	if l.Shape != columnar.Scalar {
		for i, row := range v.Rows[:rows] {
			if row >= 0 {
				l.page.CopyRows(l.Column, first+i, from, columnar.Span{Start: int(row), End: int(row) + 1})
			}
		}
		return
	}
	last, copied := columnar.Null, columnar.Null
	for i, row := range v.Rows[:rows] {
		if x := from.At(int(row)); x != last {
			if last, copied = x, x; l.Type == columnar.String && x != columnar.Null {
				copied = l.page.Keep(from.Text(x))
			}
		}
		l.page.Set(first+i, copied)
	}
}

func (w *parquetWriter) endPage() {
	if w.pending == 0 {
		return
	}
	w.eachLeaf(w.pending, func(l *leaf) {
		l.encoder.Add(&l.page, w.pending)
		l.page.Reset()
	})
	w.rows, w.pending = w.rows+w.pending, 0
}

func (w *parquetWriter) endGroup() error {
	if w.endPage(); w.rows == 0 {
		return nil
	}
	encoders := make([]*columnar.Encoder, len(w.leaves))
	for i, l := range w.leaves {
		encoders[i] = l.encoder
	}
	group := columnar.FinishGroup(encoders, int64(w.rows))
	w.rows, w.bytes = 0, 0
	return w.file.Write(group)
}

func (w *parquetWriter) Close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.file.Close()
}
