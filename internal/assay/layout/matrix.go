package layout

import (
	"slices"
	"strings"
)

// matrix has features down and samples across, as tximport, DESeq2 and most pipelines write them.
var matrix = layout{name: "matrix", flags: []string{featureFlag}, recognise: isMatrix, plan: planMatrix}

var (
	geneKeys = strings.Fields("geneid gene genes ensemblgeneid ensemblid ensembl transcriptid transcript tx txname targetid featureid feature " +
		"probeid probe genename genesymbol symbol name")
	annotationKeys = append(strings.Fields("description biotype genebiotype genetype entrezid entrezgeneid chr chrom chromosome start end strand length"), geneKeys...)
)

func isMatrix(d *draft) bool {
	h := d.headerByShape()
	free := h.free()
	if len(free) < 2 || h.find(sampleKeys...) != none || h.find(valueKeys...) != none || h.find(dateKeys...) != none ||
		slices.ContainsFunc(d.options.columnFlags(), func(flag string) bool { return flag != featureFlag }) {
		return false
	}
	first := free[0]
	if h.keys[first] == "" || h.keys[first] == "name" {
		// Row names may as well be samples, so every other column must look the part.
		return !slices.ContainsFunc(free[1:], func(column int) bool { return !h.measured(column) && !slices.Contains(annotationKeys, h.keys[column]) })
	}
	return (slices.Contains(geneKeys, h.keys[first]) || d.options.FeatureColumn != "") && len(h.sampleColumns()) > 0
}

func planMatrix(d *draft) (*plan, error) {
	h := d.headerByShape()
	free := h.free()
	if len(free) < 2 {
		return nil, d.missingHeader("of a feature column and samples")
	}
	feature := free[0]
	switch {
	case d.options.FeatureColumn != "":
		feature = h.named(featureFlag, d.options.FeatureColumn)
	case h.keys[feature] == "" && slices.Contains(geneKeys, h.keys[free[1]]) && h.measured(feature):
		feature = free[1] // the first column only numbers the rows
	case h.keys[feature] != "" && !slices.Contains(geneKeys, h.keys[feature]) && h.keys[feature] != "id" && isNumber(h.headings[free[1]]):
		h.fail(h.headings[feature], "this row looks like counts, not headings; add a header, or name this column with %s", featureFlag)
	}
	p := &plan{header: h, feature: h.down(h.take(feature)), machineWritten: true}
	p.values = slices.DeleteFunc(h.sampleColumns(), func(column int) bool { return column < feature })
	p.id = h.sampleHeadings(p.values)
	return p, nil
}

// sampleColumns lists the free columns of a matrix that are not annotation, by their headings or for want of any number.
func (h *header) sampleColumns() []int {
	return slices.DeleteFunc(h.free(), func(column int) bool {
		return slices.Contains(annotationKeys, h.keys[column]) || !h.measured(column) && !slices.ContainsFunc(h.cells(column), isNumber)
	})
}

// sampleHeadings takes columns that are each headed by a different sample.
func (h *header) sampleHeadings(columns []int) field {
	f := h.headingsOf(columns)
	if len(columns) == 0 {
		h.fail("", "no column holds a sample's numbers; check --layout")
	}
	if name, ok := firstRepeat(f.across); ok {
		h.fail(name, "two columns have this heading; rename or remove one")
	}
	return f
}

func firstRepeat(names []string) (string, bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[name] {
			return name, true
		}
		seen[name] = true
	}
	return "", false
}
