package regionquery

import (
	"time"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// Cell is a value of a [Row], a list of values, or an element of such a list. The zero Cell is missing.
// The methods that return a value also report whether there is one.
type Cell struct {
	row             Row
	column, element int // -1 for the whole cell
}

// place returns where the cell is. The column is nil for the zero Cell.
func (c Cell) place() (column *table.Column, view *table.View, row int) {
	if c.row.iteration == nil {
		return nil, nil, 0
	}
	view = &c.row.table().Views[c.column]
	return &c.row.iteration.columns[c.column], view, view.Row(c.row.row)
}

// single returns the value of a cell that is not a whole list, with its vector.
func (c Cell) single() (*columnar.Vector, columnar.Value) {
	switch column, view, row := c.place(); {
	case column.Shape == columnar.MapKey:
		return view.MapValues, view.MapValues.List(row)[c.element]
	case column.Shape == columnar.List:
		return view.Vector, view.Vector.List(row)[c.element]
	case column.Type == columnar.Flag && row >= 0:
		return view.Vector, columnar.BoolValue(view.Vector.At(row) == 1)
	default:
		return view.Vector, view.Vector.At(row)
	}
}

// value is single for a cell that must be of the given kind. An Int will do for a Float.
func (c Cell) value(wanted Kind) (*columnar.Vector, columnar.Value) {
	column, _, _ := c.place()
	if column == nil {
		return nil, columnar.Null
	}
	switch kind := kindOf(column.Type); {
	case column.Shape != columnar.Scalar && c.element < 0:
		c.row.iteration.misused("the column %s is a list: take its elements with At", column.Name)
	case kind != wanted && (kind != Int || wanted != Float):
		c.row.iteration.misused("the column %s holds %s, not %s", column.Name, kind, wanted)
	default:
		return c.single()
	}
	return nil, columnar.Null
}

// Missing reports whether the cell has no value. An empty list is not missing.
func (c Cell) Missing() bool {
	column, view, row := c.place()
	if column == nil || c.element < 0 {
		return column == nil || view.Null(column, row)
	}
	_, x := c.single()
	return x == columnar.Null
}

// Bool returns the value of a cell of the kind [Bool].
func (c Cell) Bool() (value, ok bool) {
	_, x := c.value(Bool)
	return x == 1, x != columnar.Null
}

// Int returns the value of a cell of the kind [Int].
func (c Cell) Int() (value int64, ok bool) {
	if _, x := c.value(Int); x != columnar.Null {
		return x.Int(), true
	}
	return 0, false
}

// Float returns the value of a cell of the kind [Float] or [Int]. It suits any INFO or FORMAT number,
// since a key that is an integer in one store may be a float in another.
func (c Cell) Float() (value float64, ok bool) {
	if _, x := c.value(Float); x != columnar.Null {
		return x.Number(c.row.iteration.columns[c.column].Type), true
	}
	return 0, false
}

// Text returns the value of a cell of the kind [Text].
func (c Cell) Text() (value string, ok bool) {
	if v, x := c.value(Text); x != columnar.Null {
		return string(v.Text(x)), true
	}
	return "", false
}

// Time returns the value of a cell of the kind [Time]: a wall time, given as UTC.
func (c Cell) Time() (value time.Time, ok bool) {
	if _, x := c.value(Time); x != columnar.Null {
		return time.UnixMicro(x.Int()).UTC(), true
	}
	return time.Time{}, false
}

// Len returns the number of elements of a list or map, which is 0 if it is missing.
func (c Cell) Len() int {
	column, view, row := c.place()
	if column == nil {
		return 0
	}
	if column.Shape == columnar.Scalar || c.element >= 0 {
		c.row.iteration.misused("this cell of the column %s is not a list", column.Name)
		return 0
	}
	return len(view.Vector.List(row))
}

// At returns an element of a list, or a value of a map, counted from 0. One past the end is missing.
func (c Cell) At(element int) Cell {
	if element >= c.Len() || element < 0 {
		return Cell{}
	}
	return Cell{c.row, c.column, element}
}

// Key returns the key of a value of a map, and nothing for any other cell.
func (c Cell) Key() string {
	column, view, row := c.place()
	if column == nil || column.Shape != columnar.MapKey || c.element < 0 {
		return ""
	}
	return string(view.Vector.Text(view.Vector.List(row)[c.element]))
}

// String spells a cell of any kind as TSV does, without quotes.
func (c Cell) String() string {
	var buffer [32]byte
	column, view, row := c.place()
	switch {
	case column == nil:
		return "."
	case c.element < 0:
		return string(table.AppendCell(buffer[:0], column, view, row))
	}
	v, x := c.single()
	return string(table.AppendValue(buffer[:0], column.Type, v, x))
}
