package regionquery

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// declarations returns how each of the sources that declare a key does, by ID.
func (q *query) declarations(ctx context.Context, sources []store.Source, t schema.Table, key string) (map[int32]schema.Field, error) {
	declared := map[int32]schema.Field{}
	err := eachHeader(ctx, q.store, sources, unparsed, func(text []byte, ids []int32) error {
		field, found := findDeclaration(text, t, key)
		for i := 0; found && i < len(ids); i++ {
			declared[ids[i]] = field
		}
		return nil
	})
	return declared, err
}

// findDeclaration parses only the lines of a header that may declare the key.
func findDeclaration(header []byte, t schema.Table, key string) (schema.Field, bool) {
	for line := range bytes.Lines(header) {
		if rest, ok := bytes.CutPrefix(line, []byte("##"+t.Section()+"=")); ok && bytes.Contains(rest, []byte(key)) {
			if a := vcf.Attributes(string(rest)); a["ID"] == key {
				return schema.Field{Table: t, Key: key, Number: a["Number"], Type: a["Type"], Description: a["Description"]}, true
			}
		}
	}
	return schema.Field{}, false
}

// subfieldColumn returns a list of one part of each entry of an annotation, as CSQ/SYMBOL is. Each source has
// its own order of parts. It reports whether any source declares the annotation.
func (q *query) subfieldColumn(ctx context.Context, key, subfield string) (c column, declared bool, err error) {
	fields, err := q.declarations(ctx, q.store.snapshot.Sources, schema.Variants, key)
	if err != nil || len(fields) == 0 {
		return c, false, err
	}
	indexes, known := map[int32]int{}, []string(nil)
	for id, field := range fields {
		names := vcf.Subfields(field.Description)
		// SnpEff puts spaces around the slashes in its names.
		if i := slices.IndexFunc(names, func(name string) bool { return name == subfield || strings.ReplaceAll(name, " ", "") == subfield }); i >= 0 {
			indexes[id] = i
		}
		known = append(known, names...)
	}
	slices.Sort(known)
	if known = slices.Compact(known); len(known) == 0 {
		return c, true, fmt.Errorf("no header lists the subfields of INFO/%s: ask for INFO/%[1]s whole", key)
	} else if len(indexes) == 0 {
		return c, true, fmt.Errorf("INFO/%s has no subfield %q: %s", key, subfield, suggest.Hint(subfield, known, "it has "+strings.Join(known, ", ")))
	}
	columns := q.columnsOf(schema.Variants, key)
	q.plan.Columns.Add(schema.Variants, append(slices.Clip(columns), schema.InfoExtra)...)
	columns = slices.DeleteFunc(columns, func(i int) bool { return q.plan.Schema[schema.Variants][i].Type != columnar.String })
	c.Column, c.Shape = textColumn(key+"/"+subfield), columnar.List
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		for record, end := f.span(schema.Variants); record < end; record++ {
			index, has := indexes[f.batch.Source(record)]
			if !has {
				continue
			}
			if text, found := f.batch.Extra(schema.Variants, record, key); found {
				extendSubfields(scratch, record, key, text, index)
			}
			for _, i := range columns {
				v := &f.batch.Variants[i]
				if q.plan.Schema[schema.Variants][i].Shape == columnar.Scalar {
					extendSubfields(scratch, record, key, v.TextAt(record), index)
				}
				for _, x := range v.List(record) {
					extendSubfield(scratch, record, key, v.Text(x), index)
				}
			}
		}
		return table.View{Vector: scratch, Rows: f.records}
	}
	return c, true, nil
}

// extendSubfields is extendSubfield for each of the entries between commas.
func extendSubfields(v *columnar.Vector, row int, key string, entries []byte, index int) {
	if len(entries) == 0 || string(entries) == "." {
		return
	}
	for entry := range bytes.SplitSeq(entries, []byte(",")) {
		extendSubfield(v, row, key, entry, index)
	}
}

// extendSubfield adds a part of an entry to a list, or NULL if it is empty.
func extendSubfield(v *columnar.Vector, row int, key string, entry []byte, index int) {
	if vcf.Bracketed(key) && len(entry) >= 2 && (entry[0] == '(' || entry[0] == '[') {
		entry = entry[1 : len(entry)-1]
	}
	x := columnar.Null
	if text := vcf.Subfield(entry, index); len(text) > 0 && string(text) != "." {
		x = v.KeepRepeated(text)
	}
	v.Extend(row, x)
}
