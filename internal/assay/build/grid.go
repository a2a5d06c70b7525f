package build

import (
	"math"
	"slices"
	"unsafe"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/assay/layout"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// This file makes pages straight from the grids that were read: what describes many values is never copied for each.

// segment is the values that one grid has of one feature: a row of it, or a column if its features run across.
type segment struct{ grid, index int32 }

// segmentBytes is the memory that sorting needs for a segment and its key.
const segmentBytes = 12

// grid is a batch with its vectors in the places of a schema.
type grid struct {
	*layout.Batch
	columns []gridColumn
	keys    []int32 // for each segment
	// A segment has length values, which start at its index times start and lie step apart.
	length, start, step int
}

// gridColumn gives a column's elements. With no vector it is all NULL.
type gridColumn struct {
	vector *layout.Vector
	// varies says that there is an element for each value of a segment, and fixed that one serves the whole grid.
	// With neither, there is one for each segment.
	varies, fixed bool
}

func newGrid(b *layout.Batch, source int32, columns []Column, places []int) *grid {
	g := &grid{Batch: b, columns: make([]gridColumn, slices.Max(places)+1), length: max(b.Width, 1), start: b.Width, step: 1}
	byColumn := b.Width > 0 && b.Feature.Across
	if byColumn {
		g.length, g.start, g.step = b.Rows, 1, b.Width
	}
	place := func(column int, v *layout.Vector) {
		c := gridColumn{vector: v, fixed: v.Across && uniform(v) || len(v.Valid) == 1}
		c.varies = v.Across != byColumn && !c.fixed
		g.columns[column] = c
	}
	place(assay.SampleID, &b.Sample)
	if b.Width > 0 {
		place(assay.Timestamp, &b.Time)
		place(assay.Feature, &b.Feature)
		place(assay.Unit, &b.Unit)
		place(assay.SourceID, &layout.Vector{Type: layout.Int, Valid: []bool{true}, Ints: []int64{int64(source)}})
	}
	for i, first := 0, len(columns)-len(b.Others); i < len(b.Others); i++ {
		if !columns[first+i].Empty {
			place(places[first+i], &b.Others[i])
		}
	}
	return g
}

func uniform(v *layout.Vector) bool {
	return allEqual(v.Valid) && allEqual(v.Strings) && allEqual(v.Ints) && allEqual(v.Doubles)
}

func allEqual[T comparable](s []T) bool { return len(s) == 0 || slices.Equal(s[1:], s[:len(s)-1]) }

var nullColumn gridColumn

func (g *grid) column(i int) *gridColumn {
	if i < len(g.columns) {
		return &g.columns[i]
	}
	return &nullColumn
}

// at returns an element as a value of the type t, keeping a string in entries.
func (c *gridColumn) at(entries *columnar.Vector, i int, t columnar.Type) columnar.Value {
	if c.fixed {
		i = 0
	}
	switch v := c.vector; {
	case v == nil || !v.Valid[i]:
		return columnar.Null
	case v.Type == layout.String:
		return entries.KeepRepeated(unsafe.Slice(unsafe.StringData(v.Strings[i]), len(v.Strings[i])))
	case v.Type == layout.Double:
		return columnar.DoubleValue(v.Doubles[i])
	case t == columnar.Double:
		return columnar.DoubleValue(float64(v.Ints[i]))
	default:
		return columnar.IntValue(v.Ints[i])
	}
}

// addCoded adds a page of a column that varies inside segments. Each vector is gathered once, however often it recurs.
func (l *load) addCoded(w *worker, e *columnar.Encoder, column int, segments []segment) {
	t := l.schema.Columns[column].Type
	gathered := map[*bool]int{} // where the codes of a vector's first use begin
	for _, s := range segments {
		g := l.grids[s.grid]
		c, at := g.column(column), len(w.codes)
		w.codes = slices.Grow(w.codes, g.length)[:at+g.length]
		if !c.varies {
			columnar.Fill(w.codes[at:], int32(len(w.entries.Values)))
			w.entries.Values = append(w.entries.Values, c.at(&w.entries, int(s.index), t))
		} else if first, known := gathered[&c.vector.Valid[0]]; known {
			copy(w.codes[at:], w.codes[first:])
		} else {
			gathered[&c.vector.Valid[0]] = at
			for i := range g.length {
				w.codes[at+i] = int32(len(w.entries.Values))
				w.entries.Values = append(w.entries.Values, c.at(&w.entries, i, t))
			}
		}
	}
	e.AddCoded(&w.entries, len(w.entries.Values), w.codes)
}

func (l *load) addValues(w *worker, e *columnar.Encoder, segments []segment) {
	values := w.entries.Values
	for _, s := range segments {
		g, at := l.grids[s.grid], len(values)
		values = slices.Grow(values, g.length)[:at+g.length]
		from, out := g.Values[int(s.index)*g.start:], values[at:]
		for i := range out {
			value := from[i*g.step]
			if out[i] = columnar.DoubleValue(value); math.IsNaN(value) {
				out[i] = columnar.Null
			}
		}
	}
	w.entries.Values = values
	e.Add(&w.entries, len(values))
}

func (l *load) addTexts(w *worker, e *columnar.Encoder, segments []segment) {
	row := 0
	for _, s := range segments {
		g := l.grids[s.grid]
		for i := 0; i < g.length && len(g.Texts) > 0; i++ {
			if index := int(s.index)*g.start + i*g.step; math.IsNaN(g.Values[index]) {
				if at, found := slices.BinarySearchFunc(g.Texts, index, func(t layout.Text, index int) int { return t.Index - index }); found {
					w.entries.SetString(row+i, g.Texts[at].Text)
				}
			}
		}
		row += g.length
	}
	e.Add(&w.entries, row)
}
