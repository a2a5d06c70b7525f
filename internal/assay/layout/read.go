package layout

import (
	"bytes"
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// Span is the features from From up to but not including To, bytewise. An empty To sets no upper bound,
// so the zero Span is everything.
type Span struct {
	From, To string
}

func (s Span) has(feature []byte) bool {
	return string(feature) >= s.From && (s.To == "" || string(feature) < s.To)
}

// Read passes the measurements of a span of features to use, in the file's order and on the calling goroutine,
// while later rows are parsed in parallel. A sample sheet ignores the span.
//
// Rows outside the span are not parsed past their feature. So a table too large for memory can be sorted with no
// spill: cut its features into spans that fit, and read one at a time.
func (t *Table) Read(ctx context.Context, span Span, use func(*Batch) error) error {
	r := t.newReading(span)
	if t.Width > 0 && len(r.values) == 0 {
		return nil
	}
	var keep func(sheet.Record) bool
	if feature := t.plan.feature; span != (Span{}) && feature.cell != nil && t.plan.events == nil {
		splitter := t.file.Splitter()
		keep = func(record sheet.Record) bool {
			row := splitter.First(record, feature.column+1)
			return len(row) > feature.column && span.has(feature.cell(row))
		}
	}
	rows := 0
	err := pass(ctx, t.plan, keep, r.batch, func(b *Batch) error {
		if b.Rows == 0 {
			return nil
		}
		rows += b.Rows
		return use(b)
	})
	if err == nil && rows != r.expectedRows() {
		return t.changed(sheet.Place{})
	}
	return err
}

func (t *Table) changed(at sheet.Place) error {
	return t.file.Errorf(at, "the file changed while it was being read; run the command again")
}

// reading is one call of Read.
type reading struct {
	*Table
	span   Span
	values []int    // the columns of values inside the span
	fields []field  // sample, time, feature, unit, then the others
	shared []Vector // for each field its type, and its elements if it runs across
}

// leadingVectors is how many vectors of a batch come before Others.
const leadingVectors = 4

func (t *Table) newReading(span Span) *reading {
	p := t.plan
	r := &reading{Table: t, span: span, fields: append([]field{p.sample, p.time, p.feature, p.unit}, p.others...)}
	r.shared = []Vector{{Type: columnar.String}, {Type: columnar.Timestamp}, {Type: columnar.String}, {Type: columnar.String}}
	for _, column := range t.Columns {
		r.shared = append(r.shared, Vector{Type: column.Type})
	}
	for i, column := range t.Columns {
		if column.Empty {
			r.fields[leadingVectors+i] = r.fields[leadingVectors+i].converted(func([]byte) []byte { return nil })
		}
	}
	for i, f := range r.fields {
		r.shared[i].Across = f.cell == nil
	}
	for j, column := range p.values {
		if p.feature.across != nil && !span.has([]byte(p.feature.across[j])) {
			continue
		}
		r.values = append(r.values, column)
		for i, f := range r.fields {
			switch {
			case f.across != nil:
				r.appendCell(&r.shared[i], []byte(f.across[j]))
			case f.cell == nil:
				r.appendCell(&r.shared[i], nil)
			}
		}
	}
	return r
}

func (r *reading) expectedRows() int {
	if r.plan.feature.cell == nil || r.span == (Span{}) {
		return r.fileRows
	}
	var values int64
	for _, feature := range r.Features {
		if r.span.has([]byte(feature.Name)) {
			values += feature.Rows
		}
	}
	return int(values / int64(r.Width))
}

func (r *reading) batch(c *chunk) (*Batch, error) {
	b := &Batch{Width: len(r.values), Values: make([]columnar.Value, 0, len(c.records)*len(r.values))}
	vectors, texts := slices.Clone(r.shared), interner{}
	var down []int
	for i := range vectors {
		if !vectors[i].Across {
			down, vectors[i].Values = append(down, i), make([]columnar.Value, 0, len(c.records))
			vectors[i].Data = c.scratch(i)
		}
	}
	feature, decimal := r.plan.feature.cell, r.spelling.decimal
	_, err := r.plan.eachRow(c, func(line int, row [][]byte) error {
		if feature != nil && r.span != (Span{}) && !r.span.has(feature(row)) {
			return nil
		}
		b.Rows++
		values := b.Values
		for _, column := range r.values {
			if value, ok := sheet.ParseNumber(row[column], decimal); ok {
				values = append(values, columnar.DoubleValue(value))
				continue
			}
			if !sheet.IsMissing(row[column]) {
				b.Texts = append(b.Texts, Text{Index: len(values), Text: texts.intern(row[column])})
			}
			values = append(values, columnar.Null)
		}
		b.Values = values
		for _, i := range down {
			if f := &r.fields[i]; !r.appendCell(&vectors[i], f.cell(row)) {
				return r.changed(sheet.Place{Line: line, Column: f.name})
			}
		}
		return nil
	})
	for _, i := range down {
		c.strings[i], vectors[i].Data = vectors[i].Data, bytes.Clone(vectors[i].Data)
	}
	b.Sample, b.Time, b.Feature, b.Unit, b.Others = vectors[0], vectors[1], vectors[2], vectors[3], vectors[leadingVectors:]
	return b, err
}

// BytesPerValue estimates the memory that batches need for each value, if their strings are short.
func (t *Table) BytesPerValue() float64 {
	perRow := 0
	for _, v := range t.newReading(Span{}).shared {
		if !v.Across && v.Type == columnar.String {
			perRow += 24
		} else if !v.Across {
			perRow += 8
		}
	}
	return 8 + float64(perRow)/float64(t.plan.width())
}

// appendCell adds a cell to v, and reports whether it fits v's type.
func (r *reading) appendCell(v *Vector, cell []byte) bool {
	x := columnar.Null
	switch {
	case len(cell) == 0:
	case v.Type == columnar.String:
		x = v.KeepRepeated(cell)
	case v.Type == columnar.Timestamp:
		if date, ok := sheet.ReadDate(cell); ok {
			if wall, ok := date.In(r.spelling.order); ok {
				x = columnar.IntValue(wall.UnixMicro())
			}
		}
	default:
		if number, ok := sheet.ParseNumber(cell, r.spelling.decimal); ok && v.Type == columnar.Double {
			x = columnar.DoubleValue(number)
		} else if ok {
			x = columnar.IntValue(int64(number))
		}
	}
	v.Values = append(v.Values, x)
	return x != columnar.Null || sheet.IsMissing(cell)
}

// interner makes equal cells share one string.
type interner map[string]string

func (texts interner) intern(cell []byte) string {
	text, ok := texts[string(cell)]
	if !ok {
		text = string(cell)
		texts[text] = text
	}
	return text
}
