package regionquery

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/interval"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

const labelName = "label"

// rows returns the query's result with each record repeated for each of its labels, if it has that column.
func (q *query) rows(ctx context.Context) (result, error) {
	r, err := q.result(ctx)
	at := slices.IndexFunc(r.columns, func(c table.Column) bool { return c.Name == labelName && c.Shape == columnar.List })
	if err != nil || at < 0 {
		return r, err
	}
	exploded := result{slices.Clone(r.columns), func(ctx context.Context, w table.Writer) error { return r.send(ctx, table.Explode(w, at)) }}
	exploded.columns[at].Shape = columnar.Scalar
	return exploded, nil
}

// withLabel adds the label to names of columns, if the query asks for it and it is not among them.
func (q *query) withLabel(names []string) []string {
	if !q.Label || slices.Contains(names, labelName) {
		return names
	}
	return append(slices.Clip(names), labelName)
}

// labelColumn returns a column that lists, for each record, the names of the regions that it matches.
func (q *query) labelColumn() (column, error) {
	switch {
	case !q.Label:
		return column{}, invalid("the column label needs --label")
	case q.given == nil:
		return column{}, invalid("--label names the region that a record matches: give some regions")
	}
	labelers := make(map[string]func() *labeler, len(q.given))
	for i, lists := range q.given {
		labelers[q.store.snapshot.Contigs[i].Name] = sync.OnceValue(func() *labeler { return newLabeler(lists) })
	}
	q.plan.Columns.Add(schema.Variants, schema.EndPos)
	c := column{Column: textColumn(labelName)}
	c.Shape = columnar.List
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		l := labelers[string(f.batch.Chrom(0))]()
		var found []interval.Entry
		for record, end := f.span(schema.Variants); record < end; record++ {
			last := f.batch.End(record)
			if q.ByPos {
				last = f.batch.Pos(record)
			}
			found = l.tree.AppendOverlaps(found[:0], f.batch.Pos(record), last)
			for _, entry := range found {
				list, i := l.region(entry)
				if named, narrow := list.alleles[i]; !narrow || named.is(f.batch, record) {
					scratch.Extend(record, list.keepName(scratch, i))
				}
			}
		}
		return table.View{Vector: scratch, Rows: f.records}
	}
	return c, nil
}

// labeler names the regions of one contig. Their numbers count through its lists.
type labeler struct {
	lists []*contigRegions
	tree  *interval.Tree
}

func newLabeler(lists []*contigRegions) *labeler {
	var entries []interval.Entry
	for _, list := range lists {
		entries = slices.Grow(entries, len(list.intervals))
		for _, span := range list.intervals {
			entries = append(entries, interval.Entry{Start: span.Start, End: span.End, Number: len(entries)})
		}
	}
	return &labeler{lists, interval.NewTree(entries)}
}

// region returns the list that an entry is from, and its index there.
func (l *labeler) region(entry interval.Entry) (*contigRegions, int) {
	lists, i := l.lists, entry.Number
	for i >= len(lists[0].intervals) {
		i, lists = i-len(lists[0].intervals), lists[1:]
	}
	return lists[0], i
}

// is reports whether a record, which stands for one allele in its split form, is the named one.
func (n alleleName) is(b *batch.Batch, record int) bool {
	return n.pos == b.Pos(record) && n.ref == string(b.Variants[schema.Ref].TextAt(record)) && n.alt == string(b.Variants[schema.Alt].TextAt(record))
}

// keepName puts a region's name in a vector. One that has none is spelled as on the command line.
func (c *contigRegions) keepName(v *columnar.Vector, i int) columnar.Value {
	if name := c.nameOf(i); len(name) > 0 {
		return v.KeepRepeated(name)
	}
	var buffer [64]byte
	name, entry := append(buffer[:0], c.name...), c.intervals[i]
	if entry.Start > 0 || entry.End < schema.MaxPosition {
		name = strconv.AppendInt(append(name, ':'), entry.Start, 10)
		if entry.End == schema.MaxPosition {
			name = append(name, '-')
		} else if entry.End > entry.Start {
			name = strconv.AppendInt(append(name, '-'), entry.End, 10)
		}
	}
	return v.KeepRepeated(name)
}
