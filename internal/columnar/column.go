// Package columnar writes and reads the subset of Parquet that a store uses:
// flat columns, lists and string maps, in version 1 data pages.
//
// A [Vector] holds one column of some rows. An [Encoder] turns each vector into one page
// and its pages into a [Chunk]; a [Writer] lays chunks out as a file:
//
//	PAR1 | chunks of row group 0 | chunks of row group 1 | ... | column indexes | offset indexes | footer
//	chunk: [dictionary page] data page, data page, ...
//
// A [Decoder] reads chosen rows of a page back, after checking its checksums.
package columnar

import "errors"

// Type is the type of a column's values.
type Type uint8

// The types. Their numbers are stored, so they never change.
const (
	Flag Type = iota // a bool that is never NULL: a NULL is written as false
	Bool
	Int16
	Int32
	Int64
	Double
	String
	Timestamp // microseconds of local wall time
)

func (t Type) String() string {
	return [...]string{"bool", "bool", "int16", "int32", "int64", "double", "string", "timestamp"}[t]
}

// Boolean reports whether the values are true and false.
func (t Type) Boolean() bool { return t <= Bool }

// Shape says how many values a row holds.
type Shape uint8

// The shapes. A map is two adjacent columns of one name: its keys, then its values.
const (
	Scalar Shape = iota
	List
	MapKey
	MapValue
)

// Column describes one leaf column of a file.
type Column struct {
	Name  string
	Type  Type
	Shape Shape
	// Rising marks integers that mostly grow from row to row, which are stored as differences.
	Rising bool
}

// TypeName spells the column's type for people.
func (c Column) TypeName() string {
	switch c.Shape {
	case Scalar:
		return c.Type.String()
	case List:
		return "list<" + c.Type.String() + ">"
	}
	return "map<string,string>"
}

// Definition levels of a list or map. A map's key is present at levelNullElement.
const (
	levelNullList = iota
	levelEmptyList
	levelNullElement
	levelElement
)

// presentLevel is the definition level of a value that is not NULL.
func (c Column) presentLevel() int32 {
	switch {
	case c.Shape == MapKey:
		return levelNullElement
	case c.Shape != Scalar:
		return levelElement
	case c.Type == Flag:
		return 0
	}
	return 1
}

// levelWidth is the number of bits in a definition level.
func (c Column) levelWidth() uint { return uint(min(c.presentLevel(), 2)) }

// ErrDamaged is matched by every error that means a file's bytes are not the ones written.
var ErrDamaged = errors.New("damaged")

type damage string

func (d damage) Error() string        { return "damaged: " + string(d) }
func (d damage) Is(target error) bool { return target == ErrDamaged }
