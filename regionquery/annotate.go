package regionquery

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/partition"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Annotation adds columns of another store to each allele that a record there lists.
type Annotation struct {
	Store *Store
	// Name begins the names of the added columns: info_AF of gnomad is gnomad_AF.
	Name string
	// Columns names columns of variants. AF stands for info_AF.
	Columns []string
}

// annotator is an Annotation made ready. Its query is on the other store.
type annotator struct {
	fieldNumbers
	sources []column
	fields  []alleleField
	// foreign has the keys of the contigs that are other sequences in the two stores.
	foreign map[string]bool
}

func (q *query) annotators(ctx context.Context) (annotators []*annotator, err error) {
	for _, request := range q.Annotate {
		a, err := q.annotator(ctx, request)
		if err != nil {
			return nil, fmt.Errorf("--annotate %s: %w", request.Name, err)
		}
		annotators = append(annotators, a)
	}
	return annotators, nil
}

func (q *query) annotator(ctx context.Context, request Annotation) (*annotator, error) {
	if request.Store == nil || len(request.Columns) == 0 {
		return nil, invalid("name a store and some of its columns")
	}
	other, err := request.Store.compile(ctx, Query{Where: Where{Regions: []Region{}, ByPos: true}, Threads: 1})
	if err != nil {
		return nil, err
	}
	other.plan.Columns.Add(schema.Variants, allele.Columns()...)
	a := &annotator{fieldNumbers: fieldNumbers{query: other}}
	for _, name := range request.Columns {
		if _, _, subscripted := cutSubscript(name); subscripted {
			return nil, invalid("%s: drop the subscript, since each allele gets its own values", name)
		}
		if columns := other.plan.Schema; canonical(name) == name && columns.Named(schema.Variants, name) < 0 && len(columns.Keyed(schema.Variants)[name]) > 0 {
			name = "INFO/" + name
		}
		c, err := other.column(ctx, name)
		if err != nil {
			return nil, err
		}
		if c.perCall || c.Shape == columnar.MapKey {
			return nil, invalid("%s cannot be added: choose id, qual, filters or an INFO field", name)
		}
		field, err := a.alleleField(ctx, c)
		if err != nil {
			return nil, err
		}
		if field.Type == columnar.Flag {
			field.Type = columnar.Bool // so that an allele that is not there is not false
		}
		name = strings.TrimPrefix(strings.TrimPrefix(c.Name, "info_"), "INFO/")
		field.Name = strings.TrimPrefix(schema.ColumnName(schema.Variants, request.Name+"_"+name), "info_")
		a.sources, a.fields = append(a.sources, c), append(a.fields, field)
	}
	a.foreign, err = q.compareAssemblies(request)
	return a, err
}

// compareAssemblies refuses a store whose contigs have other lengths. It lets the mitochondrion pass, and returns
// its key, since hg19 and GRCh37 differ only there.
func (q *query) compareAssemblies(request Annotation) (foreign map[string]bool, err error) {
	compared, foreign := false, map[string]bool{}
	for _, ours := range q.store.snapshot.Contigs {
		for _, i := range request.Store.spellingsOf(ours.Name) {
			theirs, key := request.Store.snapshot.Contigs[i], partition.Key(ours.Name)
			if ours.Length == 0 || theirs.Length == 0 {
				continue
			}
			switch {
			case ours.Length == theirs.Length:
				compared = true
			case key == partition.Key("chrM"):
				foreign[key] = true
			default:
				return nil, fmt.Errorf("the stores are on different assemblies: %s has %d bases here and %d there", ours.Name, ours.Length, theirs.Length)
			}
		}
	}
	if slices.ContainsFunc(q.plan.Targets, func(t scan.Target) bool { return foreign[partition.Key(t.Contig)] }) {
		q.warn("%s has another mitochondrial sequence, so alleles on that contig are not annotated from it", request.Name)
	}
	if !compared {
		q.warn("no contig has a length both here and in %s, so check yourself that the assemblies are the same", request.Name)
	}
	return foreign, nil
}

// annotations is what one annotator has at the positions of a chunk.
type annotations struct {
	// alleles ascends by position, and has a row in each of the views.
	alleles []allele.Allele
	views   []table.View
	bases   []byte
}

func lookUpAnnotations(ctx context.Context, annotators []*annotator, chunk *allele.Chunk) ([]annotations, error) {
	if len(annotators) == 0 {
		return nil, nil
	}
	var positions []scan.Interval
	for _, record := range chunk.Order {
		if pos := chunk.Batch.Pos(int(record)); chunk.Records[record].Passes {
			positions = append(positions, scan.Interval{Start: pos, End: pos})
		}
	}
	positions = scan.Union(positions)
	found := make([]annotations, len(annotators))
	for i, a := range annotators {
		if err := a.lookUp(ctx, string(chunk.Batch.Chrom(0)), positions, &found[i]); err != nil {
			return nil, fmt.Errorf("--annotate: %w", err)
		}
	}
	return found, nil
}

func (a *annotator) lookUp(ctx context.Context, contig string, positions []scan.Interval, found *annotations) error {
	for range a.fields {
		found.views = append(found.views, table.View{Vector: new(columnar.Vector), Verbatim: new(columnar.Vector)})
	}
	snapshot, plan := a.store.snapshot, a.plan
	spellings := a.store.spellingsOf(contig)
	used := slices.IndexFunc(spellings, func(i int) bool { return snapshot.Contigs[i].Used })
	if used < 0 || a.foreign[partition.Key(contig)] {
		return nil
	}
	theirs := snapshot.Contigs[spellings[used]]
	parts, err := snapshot.Parts(theirs.Partition)
	if err != nil {
		return err
	}
	plan.Targets = []scan.Target{{Contig: theirs.Name, Intervals: positions, Parts: parts}}
	return eachBatch(ctx, &plan, func(b *batch.Batch) error {
		a.add(found, b)
		return nil
	})
}

// add appends the alleles of a batch of the other store.
func (a *annotator) add(found *annotations, b *batch.Batch) {
	pickers, whole := make([]*valuePicker, len(a.sources)), &frame{batch: b, rows: b.Records}
	for i, c := range a.sources {
		pickers[i] = a.fields[i].picker(whole, c.view(whole, new(columnar.Vector)), found.views[i])
	}
	keep := func(bases []byte) []byte {
		found.bases = append(found.bases, bases...)
		return found.bases[len(found.bases)-len(bases):]
	}
	for record := range b.Records {
		for number, split := range allele.Listed(b, record) {
			row := len(found.alleles)
			found.alleles = append(found.alleles, allele.Allele{Pos: split.Pos, End: split.End, Ref: keep(split.Ref), Alt: keep(split.Alt)})
			for _, p := range pickers {
				switch from := p.from.Row(record); {
				case from < 0:
				case p.picks():
					p.pick(row, from, allele.Listing{Record: int32(record), Number: number})
				case p.whole.Type == columnar.Flag:
					p.picked.Vector.Set(row, columnar.BoolValue(p.from.Vector.At(from) == 1))
				default:
					copyCell(&p.Column, &p.picked, row, &p.from, from)
				}
			}
		}
	}
}

// hasCell reports whether a row of a view's vector has a value, or text that stands for one.
func hasCell(c *table.Column, v *table.View, row int) bool {
	return !v.Null(c, row) || v.Verbatim != nil && v.Verbatim.At(row) != columnar.Null
}

// copyCell copies a row of a view's vector, with any text that stands for it.
func copyCell(c *table.Column, dst *table.View, row int, src *table.View, from int) {
	dst.Vector.CopyRows(c.Column, row, src.Vector, columnar.Span{Start: from, End: from + 1})
	if src.Verbatim == nil || src.Verbatim.At(from) == columnar.Null {
		return
	}
	if dst.Verbatim == nil {
		dst.Verbatim = new(columnar.Vector)
	}
	dst.Verbatim.SetText(row, src.Verbatim.TextAt(from))
}

// row returns the first row of a field that is about an allele and has a value, a set flag before one that is not, or -1.
func (n *annotations) row(a *allele.Allele, field int, c *table.Column) int {
	v, found := &n.views[field], -1
	for i := sort.Search(len(n.alleles), func(i int) bool { return n.alleles[i].Pos >= a.Pos }); i < len(n.alleles) && n.alleles[i].Pos == a.Pos; i++ {
		switch {
		case !n.alleles[i].Equal(a):
		case c.Type == columnar.Bool && v.Vector.At(i) == 0:
			found = i
		case hasCell(c, v, i):
			return i
		}
	}
	return found
}

func (s *alleleScan) annotationColumns() (columns []alleleColumn) {
	for at, a := range s.annotators {
		for i, field := range a.fields {
			columns = append(columns, alleleColumn{field.Column, func(r *alleleRows, scratch *columnScratch) table.View {
				found, view := &r.annotated[at], table.View{Vector: &scratch.vector, Rows: r.allele}
				for row := range r.alleles {
					if from := found.row(&r.alleles[row].Allele, i, &field.Column); from >= 0 {
						copyCell(&field.Column, &view, row, &found.views[i], from)
					}
				}
				return view
			}})
		}
	}
	return columns
}
