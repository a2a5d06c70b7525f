package layout

// Type is the type of a column.
type Type int

// The types. A Timestamp is a wall time with no zone, in microseconds since 1970-01-01 00:00.
const (
	String Type = iota
	Int
	Double
	Timestamp
)

func (t Type) String() string { return [...]string{"string", "int", "double", "timestamp"}[t] }

// Column describes one of a file's other columns.
type Column struct {
	Name  string // letters, digits and _; unique ignoring case, among the leading columns too
	Type  Type
	Empty bool // every cell is NULL, so another file's type for it can prevail
}

// Batch is a run of rows of the grid, in the file's order. Its receiver may keep it, and must not change it.
type Batch struct {
	Rows, Width int

	// Values holds Rows × Width numbers, row after row. NaN stands for NULL.
	Values []float64
	// Texts holds what was written in place of a number, by ascending index into Values.
	Texts []Text

	Sample, Time, Feature, Unit Vector // a sample sheet has only Sample
	Others                      []Vector

	textBytes int
}

// Text is a value such as "<0.5".
type Text struct {
	Index int
	Text  string
}

// Vector holds one column of output, with an element for each row of the grid, or for each column if Across.
// Across vectors are shared by the batches of one Read.
type Vector struct {
	Type   Type
	Across bool
	Valid  []bool // false for NULL

	Strings []string
	Ints    []int64 // Int and Timestamp
	Doubles []float64
}

// Index returns the element that describes the value at a row and column of the grid.
func (v *Vector) Index(row, column int) int {
	if v.Across {
		return column
	}
	return row
}

// Bytes returns about how much memory the batch holds, beyond what it shares with others.
func (b *Batch) Bytes() int64 {
	n := 8*cap(b.Values) + 24*cap(b.Texts) + b.textBytes
	for _, v := range append([]Vector{b.Sample, b.Time, b.Feature, b.Unit}, b.Others...) {
		if n += vectorBytes; !v.Across {
			n += cap(v.Valid) + 16*cap(v.Strings) + 8*(cap(v.Ints)+cap(v.Doubles))
		}
	}
	return int64(n)
}

const vectorBytes = 128
