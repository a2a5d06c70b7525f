package regionquery

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/internal/vcfmerge"
	"github.com/vcf2pq/vcf2pq/schema"
)

// ownFields returns the INFO keys that the lines do not take from their records.
func (v *alleleVCF) ownFields() (fields []schema.Field) {
	add := func(key, number, kind, description string) {
		fields = append(fields, schema.Field{Key: key, Number: number, Type: kind, Description: description})
	}
	if add("END", "1", "Integer", "Last base of a symbolic allele"); v.needs.tallies {
		add("AC", "A", "Integer", "Copies of the allele among the chosen samples")
		add("AN", "1", "Integer", "Called copies among the chosen samples")
	}
	if v.Freq {
		add("AF", "A", "Float", "AC divided by AN")
		add("UNKNOWN", "1", "Integer", "Samples without information")
	}
	kinds := map[columnar.Type]string{columnar.Bool: "Flag", columnar.Double: "Float", columnar.String: "String", columnar.Int32: "Integer", columnar.Int64: "Integer"}
	for _, c := range v.info {
		number := "1"
		if c.Shape == columnar.List {
			number = "."
		} else if c.Type == columnar.Bool {
			number = "0"
		}
		add(c.Name, number, kinds[c.Type], "From another store")
	}
	return fields
}

// header returns the sources' merged header, with the lines' own keys in place of theirs.
func (v *alleleVCF) header(ctx context.Context) (text []byte, err error) {
	merged, _, err := v.mergeHeaders(ctx)
	if err == nil {
		err = v.completeHeader(ctx, v.plan, merged)
	}
	if err != nil {
		return nil, err
	}
	merged.Add("##fileformat=VCFv4.3") // the first that has %3B for a semicolon
	for line := range bytes.Lines(merged.Append(nil, nil)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(string(line)), "="); {
		case !strings.HasPrefix(key, "##"), key == "##FORMAT", key == "##INFO" && v.inherited.replaced[vcf.Attributes(value)["ID"]]:
		default:
			text = append(text, line...)
		}
	}
	for _, f := range v.ownFields() {
		text = fmt.Appendln(text, vcfmerge.FieldLine("INFO", f.Key, f.Number, f.Type, f.Description))
	}
	if !v.withCalls {
		return fmt.Appendln(text, vcf.FixedColumns), nil
	}
	text = fmt.Appendln(text, vcfmerge.FieldLine("FORMAT", "GT", "1", "String", "Genotype, with 0 for any other allele"))
	return fmt.Appendf(text, "%s\tFORMAT\t%s\n", vcf.FixedColumns, strings.Join(v.samples, "\t")), nil
}
