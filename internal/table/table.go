// Package table is the rows of a query's result, and the formats in which they are written.
package table

import "github.com/vcf2pq/vcf2pq/internal/columnar"

// Column describes a column of a result. A map has the shape MapKey, and is one column here.
type Column struct {
	columnar.Column
	// Separator joins the elements of a list in text formats. The default is a comma.
	Separator byte
}

// Table is some rows of a result, with one view per column. Views share the vectors of the batch
// that they come from, so a value that many rows repeat is held once.
type Table struct {
	Rows  int
	Views []View
}

// View is one column of a table.
type View struct {
	Vector *columnar.Vector
	// MapValues has the values of a map, whose keys are in Vector.
	MapValues *columnar.Vector
	// Rows has the vector's row for each row of the table, or -1 for NULL. Nil means the same row.
	Rows []int32
}

// Row returns the vector's row for a row of the table.
func (v *View) Row(row int) int {
	if v.Rows == nil {
		return row
	}
	return int(v.Rows[row])
}

// Writer writes a result in some format. Tables reach it through encoders, so that the work runs in parallel.
type Writer interface {
	NewEncoder() Encoder
	// Close ends the output, after the last Emit. It does not close the underlying writer.
	Close() error
}

// Encoder takes one table at a time, which is valid until Emit returns.
type Encoder interface {
	// Prepare may run beside the calls of other encoders.
	Prepare(t *Table) error
	// Emit is called on one goroutine, in the order of the rows.
	Emit() error
}
