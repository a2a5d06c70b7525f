package regionquery

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// alleleField is a column as the split form has it.
type alleleField struct {
	table.Column
	// numbers has each source's Number. It is nil if no source relates the column's values to alleles.
	numbers map[int32]allele.Number
}

// eachHeader gives a function the header of each of the query's sources, in order.
func (q *query) eachHeader(ctx context.Context, take func(source int32, h *vcf.Header)) error {
	for sources := range slices.Chunk(q.sources, 32) {
		var reading errgroup.Group
		headers := make([]*vcf.Header, len(sources))
		same := func(i int) bool { return i > 0 && sources[i].Header == sources[i-1].Header }
		for i, source := range sources {
			if same(i) {
				continue
			}
			reading.Go(func() error {
				text, err := source.Header.Read(ctx, q.plan.Bucket)
				if err == nil {
					headers[i], err = vcf.ParseHeader(text)
				}
				return err
			})
		}
		if err := reading.Wait(); err != nil {
			return err
		}
		for i, source := range sources {
			if same(i) {
				headers[i] = headers[i-1]
			}
			take(source.ID, headers[i])
		}
	}
	return nil
}

// fieldNumbers finds and remembers how the sources declare their fields.
type fieldNumbers struct {
	*query
	// declared has, by source, the Number of each field that it declares. Sources with the same header share a map.
	declared map[int32]map[fieldKey]string
}

type fieldKey struct {
	table schema.Table
	key   string
}

func (n *fieldNumbers) read(ctx context.Context) error {
	n.declared = map[int32]map[fieldKey]string{}
	var (
		fields  []schema.Field
		numbers map[fieldKey]string
	)
	return n.eachHeader(ctx, func(source int32, h *vcf.Header) {
		if numbers == nil || !slices.Equal(fields, h.Fields) {
			fields, numbers = h.Fields, map[fieldKey]string{}
			for _, f := range fields {
				numbers[fieldKey{f.Table, f.Key}] = f.Number
			}
		}
		n.declared[source] = numbers
	})
}

// standardNumber is the Number of a key whose header leaves it open, as older callers' do for AD and PL.
func standardNumber(k fieldKey) string {
	for _, f := range schema.StandardFields() {
		if f.Table == k.table && f.Key == k.key {
			return f.Number
		}
	}
	return ""
}

// alleleField returns a column's split form. It is a scalar if every source that has the field gives it Number=A.
func (n *fieldNumbers) alleleField(ctx context.Context, c column) (alleleField, error) {
	field, k := alleleField{Column: c.Column}, fieldKey{table: schema.Variants}
	if c.perCall {
		k.table = schema.Calls
	}
	i := n.plan.Schema.Named(k.table, c.Name)
	if i < 0 || c.Shape != columnar.List || n.plan.Schema[k.table][i].Key == "" {
		return field, nil
	}
	if k.key = n.plan.Schema[k.table][i].Key; n.declared == nil {
		if err := n.read(ctx); err != nil {
			return field, err
		}
	}
	numbers, scalar, standard := map[int32]allele.Number{}, true, standardNumber(k)
	for source, declared := range n.declared {
		number := declared[k]
		if standard != "" && number != "A" && number != "R" && number != "G" && (standard == "A" || number == "" || number == ".") {
			number = standard
		}
		if number == "A" || number == "R" || number == "G" {
			numbers[source] = allele.Number(number[0])
		}
		scalar = scalar && (number == "" || number == "A")
	}
	if len(numbers) > 0 {
		if field.numbers = numbers; scalar {
			field.Shape = columnar.Scalar
		}
	}
	return field, nil
}

// pick sets a row of dst to those values of a list in src that concern one ALT of a record.
func (f *alleleField) pick(dst *columnar.Vector, row int, src *columnar.Vector, from int, b *batch.Batch, listing allele.Listing) {
	var room [4]columnar.Value
	record := int(listing.Record)
	values := f.numbers[b.Source(record)].Pick(room[:0], src.List(from), int(listing.Number), len(b.Variants[schema.Alt].List(record)))
	for _, x := range values {
		if f.Type == columnar.String && x != columnar.Null {
			x = dst.Keep(src.Text(x))
		}
		if f.Shape == columnar.Scalar {
			dst.Set(row, x)
			return
		}
		dst.Extend(row, x)
	}
}
