package layout

import "github.com/vcf2pq/vcf2pq/internal/columnar"

// Column describes one of a file's other columns: a String, Int64, Double or Timestamp.
// Its name has letters, digits and _, and is unique ignoring case, among the leading columns too.
type Column struct {
	columnar.Column
	Empty bool // every cell is NULL, so another file's type for it can prevail
}

// Batch is a run of rows of the grid, in the file's order. It is its receiver's, but for the Across vectors.
type Batch struct {
	Rows, Width int

	// Values holds Rows × Width doubles, row after row.
	Values []columnar.Value
	// Texts holds what was written in place of a number, by ascending index into Values.
	Texts []Text

	Sample, Time, Feature, Unit Vector // a sample sheet has only Sample
	Others                      []Vector
}

// Text is a value such as "<0.5".
type Text struct {
	Index int
	Text  string
}

// Vector holds one column of output, with a value for each row of the grid, or for each column if Across.
// Across vectors are shared by the batches of one Read.
type Vector struct {
	columnar.Vector
	Type   columnar.Type
	Across bool
}

// Bytes returns about how much memory the batch holds, beyond what it shares with others.
func (b *Batch) Bytes() int64 {
	const vectorBytes, textBytes = 160, 32
	n := 8 * cap(b.Values)
	for _, text := range b.Texts {
		n += textBytes + len(text.Text)
	}
	for _, v := range append([]Vector{b.Sample, b.Time, b.Feature, b.Unit}, b.Others...) {
		if n += vectorBytes; !v.Across {
			n += 8*cap(v.Values) + cap(v.Data)
		}
	}
	return int64(n)
}
