package allele

import (
	"bytes"
	"slices"
	"sort"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Columns returns the columns of variants that a chunk's batch must have.
func Columns() []int { return []int{schema.EndPos, schema.Ref, schema.Alt, schema.RefBlock} }

// Record is what a chunk knows of a record besides its columns.
type Record struct {
	// Samples has, for each of the record's calls, the number of its sample among all that are chosen.
	Samples []int32
	// Passes says that the record's alleles are wanted. The calls of other records still speak for their samples.
	Passes bool
	// Failed has the numbers of its ALTs that are not wanted all the same.
	Failed []int32
}

// Wants reports whether a listing makes its allele wanted.
func (c *Chunk) Wants(l Listing) bool {
	return c.Records[l.Record].Passes && !slices.Contains(c.Records[l.Record].Failed, l.Number)
}

// Chunk is whole positions of one contig, with every block that reaches into them.
type Chunk struct {
	Batch   *batch.Batch
	Records []Record
	// Order lists the batch's records that belong to the chunk, in key order.
	Order []int32
}

// Pieces cuts the chunk's Order between positions, into runs of about the given number of alleles.
// Runs without a wanted allele are left out.
func (c *Chunk) Pieces(alleles int) (pieces []columnar.Span) {
	start, total, most := 0, 0, 0
	for i, record := range c.Order {
		if c.Records[record].Passes {
			most = max(most, len(c.Batch.Variants[schema.Alt].List(int(record))))
		}
		last := i+1 == len(c.Order)
		if !last && c.Batch.Pos(int(c.Order[i+1])) == c.Batch.Pos(int(record)) {
			continue
		}
		// Sources mostly list the same alleles, so a position counts for its longest ALT.
		if total, most = total+most, 0; total >= alleles || last && total > 0 {
			pieces, start, total = append(pieces, columnar.Span{Start: start, End: i + 1}), i+1, 0
		}
	}
	return pieces
}

// Cutter makes chunks of the batches of a scan. It holds back each batch's last position,
// which the next batch may continue, and the blocks that reach it.
type Cutter struct {
	held  Chunk // its Order is unused: the batch is in key order
	picks []batch.Pick
}

// Ends reports whether what is held back is of another contig than b, and so must be flushed before b is cut.
func (c *Cutter) Ends(b *batch.Batch) bool {
	return len(c.held.Records) > 0 && !bytes.Equal(c.held.Batch.Chrom(0), b.Chrom(0))
}

// Cut completes a chunk whose Batch and Records hold the scan's next batch.
func (c *Cutter) Cut(chunk *Chunk) {
	b, own := chunk.Batch, chunk.Batch.Records
	last := b.Pos(own - 1)
	c.release(chunk)
	for record := range own {
		chunk.Order = append(chunk.Order, int32(record))
	}
	cut := sort.Search(len(chunk.Order), func(i int) bool { return b.Pos(int(chunk.Order[i])) == last })
	c.picks = c.picks[:0]
	for i, record := range chunk.Order {
		if record := int(record); i >= cut || b.End(record) >= last && IsBlock(b, record) {
			c.picks = append(c.picks, batch.Pick{From: b, Records: columnar.Span{Start: record, End: record + 1}})
			c.held.Records = append(c.held.Records, chunk.Records[record])
		}
	}
	if c.held.Batch == nil {
		c.held.Batch = batch.New(b.Schema)
	}
	c.held.Batch.Append(c.picks)
	chunk.Order = chunk.Order[:cut]
}

// Flush sets a chunk to what is held back. It is called at the end of each contig.
func (c *Cutter) Flush(chunk *Chunk) {
	chunk.Batch.Reset()
	chunk.Records = chunk.Records[:0]
	c.release(chunk)
}

// release adds the held records to the end of the chunk's batch, and sets its Order to them.
func (c *Cutter) release(chunk *Chunk) {
	if chunk.Order = chunk.Order[:0]; len(c.held.Records) == 0 {
		return
	}
	for i := range c.held.Records {
		chunk.Order = append(chunk.Order, int32(chunk.Batch.Records+i))
	}
	chunk.Batch.Append([]batch.Pick{{From: c.held.Batch, Records: columnar.Span{End: c.held.Batch.Records}}})
	chunk.Records = append(chunk.Records, c.held.Records...)
	c.held.Batch.Reset()
	c.held.Records = c.held.Records[:0]
}
