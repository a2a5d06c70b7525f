package table

import (
	"io"
	"strconv"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
)

// AppendCell appends the text of a row of a view's vector, with a dot for what is missing.
func AppendCell(dst []byte, c *Column, v *View, row int) []byte {
	if c.Shape == columnar.Scalar {
		switch x := v.Vector.At(row); {
		case c.Type == columnar.Flag, c.Type == columnar.Bool && x != columnar.Null:
			return strconv.AppendBool(dst, x == 1)
		case c.Type == columnar.Timestamp && x != columnar.Null:
			return time.UnixMicro(x.Int()).UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999")
		default:
			return vcf.AppendElement(dst, c.Type, v.Vector, x)
		}
	}
	list := v.Vector.List(row)
	if len(list) == 0 {
		return append(dst, '.')
	}
	if c.Shape == columnar.List {
		return vcf.AppendList(dst, c.Type, v.Vector, list, max(c.Separator, ','))
	}
	for i, value := range v.MapValues.List(row) {
		if i > 0 {
			dst = append(dst, ';')
		}
		if dst = append(dst, v.Vector.Text(list[i])...); value != columnar.Null {
			dst = append(append(dst, '='), v.MapValues.Text(value)...)
		}
	}
	return dst
}

// NewTSV returns a writer of tab-separated text, and writes the names of the columns if header is set.
func NewTSV(w io.Writer, columns []Column, header bool) (Writer, error) {
	if header {
		var line []byte
		for _, c := range columns {
			line = append(append(line, c.Name...), '\t')
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			return nil, err
		}
	}
	return &textWriter{w, columns}, nil
}

type textWriter struct {
	out     io.Writer
	columns []Column
}

func (w *textWriter) NewEncoder() Encoder { return &textEncoder{textWriter: w} }
func (w *textWriter) Close() error        { return nil }

type textEncoder struct {
	*textWriter
	text []byte
	runs []run
}

// run is adjacent columns whose views have the same rows. Where two rows of the table take the same row of those,
// as the calls of one record do, the text is copied instead of being made again.
type run struct {
	first, end int
	row        int
	from, to   int // where its text for that row is
}

func (e *textEncoder) Prepare(t *Table) error {
	e.runs = e.runs[:0]
	for i := range t.Views {
		if n := len(e.runs); n > 0 && sameRows(t.Views[i].Rows, t.Views[i-1].Rows) {
			e.runs[n-1].end++
		} else {
			e.runs = append(e.runs, run{first: i, end: i + 1, row: -2})
		}
	}
	text := e.text[:0]
	for row := range t.Rows {
		for i := range e.runs {
			r := &e.runs[i]
			at := t.Views[r.first].Row(row)
			if at == r.row {
				text = append(text, text[r.from:r.to]...)
				text[len(text)-1] = '\t'
				continue
			}
			r.row, r.from = at, len(text)
			for column := r.first; column < r.end; column++ {
				text = append(AppendCell(text, &e.columns[column], &t.Views[column], at), '\t')
			}
			r.to = len(text)
		}
		text[len(text)-1] = '\n'
	}
	e.text = text
	return nil
}

func sameRows(a, b []int32) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

func (e *textEncoder) Emit() error {
	_, err := e.out.Write(e.text)
	return err
}
