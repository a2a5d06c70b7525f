package sqlviews

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/blob"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// annotation is a key of consequences as some sources declare it.
type annotation struct {
	key       string
	subfields []string
	sources   []string
}

const consequenceSite = "chrom, pos, end_pos, id, ref, alt, filtered, source_id, rank_at_pos"

// defineConsequences makes a view with a row for each entry of CSQ, vep or ANN. Subfields of the same name,
// case apart, share a column.
func (d *definer) defineConsequences(ctx context.Context, bucket blob.Bucket) error {
	annotations, err := d.annotations(ctx, bucket)
	if err != nil {
		return err
	}
	branches := []string{fmt.Sprintf("SELECT %s, NULL::VARCHAR AS info_key, NULL::INTEGER AS alt_index FROM %s.variants WHERE false", consequenceSite, d.In)}
	for _, a := range annotations {
		branches = append(branches, d.consequencesOf(a))
	}
	d.addView("consequences", strings.Join(branches, "\nUNION ALL BY NAME\n"), "variants")
	return nil
}

func (d *definer) annotations(ctx context.Context, bucket blob.Bucket) (all []*annotation, err error) {
	byHeader, byLayout := map[string][]*annotation{}, map[string]*annotation{}
	for _, source := range d.state.Sources {
		if _, read := byHeader[source.Header.Path]; !read {
			text, err := source.Header.Read(ctx, bucket)
			if err != nil {
				return nil, err
			}
			byHeader[source.Header.Path] = nil
			for _, a := range declaredAnnotations(string(text)) {
				layout := a.key + "|" + strings.Join(a.subfields, "|")
				if byLayout[layout] == nil {
					byLayout[layout], all = a, append(all, a)
				}
				byHeader[source.Header.Path] = append(byHeader[source.Header.Path], byLayout[layout])
			}
		}
		for _, a := range byHeader[source.Header.Path] {
			a.sources = append(a.sources, strconv.Itoa(int(source.ID)))
		}
	}
	return all, nil
}

func declaredAnnotations(header string) (found []*annotation) {
	keys := []string{"CSQ", "vep", "ANN"}
	for line := range strings.Lines(header) {
		if rest, isInfo := strings.CutPrefix(line, "##INFO="); isInfo && strings.Contains(rest, "|") {
			attributes := vcf.Attributes(rest)
			at, subfields := slices.Index(keys, attributes["ID"]), vcf.Subfields(attributes["Description"])
			if at >= 0 && subfields != nil {
				found, keys = append(found, &annotation{key: keys[at], subfields: subfields}), slices.Delete(keys, at, at+1)
			}
		}
	}
	return found
}

// declaredParts returns the expression for those of an entry's written parts that the header declares.
// Release 4 of gnomAD writes SIFT and PolyPhen, empty, between SOURCE and DOMAINS, but does not declare them.
func (a *annotation) declaredParts() string {
	before := slices.Index(a.subfields, "DOMAINS")
	if a.key != "vep" || before < 1 || a.subfields[before-1] != "SOURCE" {
		return "written"
	}
	return fmt.Sprintf("CASE WHEN len(written) = %d THEN written[:%d] || written[%d:] ELSE written END", len(a.subfields)+2, before, before+3)
}

// altIndex returns the expression for the ALT that an entry is about, and one for the claims that it uses:
// the distinct pairs of Allele and ALLELE_NUM in the record's entries.
func (a *annotation) altIndex() (index, claims string) {
	name, number := slices.Index(a.subfields, "Allele")+1, slices.Index(a.subfields, "ALLELE_NUM")+1
	byName := fmt.Sprintf("vcf2pq_annotated(parts[%d], ref, alt, %t)", name, slices.Contains(a.subfields, "Consequence"))
	byNumber := fmt.Sprintf("try_cast(parts[%d] AS INTEGER)", number)
	switch {
	case name > 0 && number > 0:
		return fmt.Sprintf("vcf2pq_numbered(parts[%d], %s, %s, ref, alt, claims)", name, byNumber, byName),
			fmt.Sprintf("list_distinct([(split_part(e, '|', %d), try_cast(split_part(e, '|', %d) AS INTEGER)) FOR e IN entries])", name, number)
	case name > 0:
		return byName, "NULL"
	case number > 0:
		return byNumber, "NULL"
	}
	return "NULL", "NULL"
}

func (d *definer) consequencesOf(a *annotation) string {
	// A value is in one of the key's columns, or else in info_extra.
	texts := []string{fmt.Sprintf("info_extra[%s]", literal(a.key))}
	for _, i := range d.state.Schema.Keyed(schema.Variants)[a.key] {
		if c := d.state.Schema[schema.Variants][i]; c.Type == columnar.String && c.Shape == columnar.List {
			texts = slices.Insert(texts, 0, fmt.Sprintf("array_to_string(%s, ',')", identifier(c.Name)))
		} else if c.Type == columnar.String {
			texts = slices.Insert(texts, 0, identifier(c.Name))
		}
	}
	altIndex, claims := a.altIndex()
	columns := []string{consequenceSite, literal(a.key) + " AS info_key", altIndex + "::INTEGER AS alt_index"}
	taken := takenNames(append(strings.Split(consequenceSite, ", "), "info_key", "alt_index", "parts", "written", "claims")...)
	for i, subfield := range a.subfields {
		name := strings.TrimPrefix(schema.ColumnName(schema.Variants, strings.ReplaceAll(subfield, " ", "")), "info_")
		if name != "" {
			columns = append(columns, fmt.Sprintf("nullif(parts[%d], '') AS %s", i+1, identifier(taken.take(name))))
		}
	}
	return fmt.Sprintf(`SELECT %s
FROM (
  SELECT * EXCLUDE (entry), split(entry, '|') AS written, %s AS parts
  FROM (
    SELECT * EXCLUDE (entries), %s AS claims, unnest(entries) AS entry
    FROM (SELECT %s, vcf2pq_entries(coalesce(%s)) AS entries FROM %s.variants WHERE source_id IN (%s))
  )
  WHERE entry NOT IN ('', '.')
)`, strings.Join(columns, ",\n  "), a.declaredParts(), claims, consequenceSite, strings.Join(texts, ", "), d.In, strings.Join(a.sources, ", "))
}
