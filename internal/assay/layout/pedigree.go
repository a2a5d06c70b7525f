package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
)

// pedigree is a PED or FAM file, with or without a header. It stays wide.
var pedigree = layout{name: "ped", recognise: isPedigree, plan: planPedigree}

// The columns of a pedigree, by position.
const (
	pedFamily = iota
	pedSample
	pedFather
	pedMother
	pedSex
	pedPhenotype
	pedColumns
)

var (
	pedHeadings  = []string{"family_id", "sample_id", "father_id", "mother_id", "sex", "phenotype"}
	pedExtension = regexp.MustCompile(`(?i)\.(ped|fam)(\.gz)?$`)
	fatherKey    = regexp.MustCompile(`^(pat|father|dad|pid$)`)
	motherKey    = regexp.MustCompile(`^(mat|mother|mom|mid$)`)
	pedSexes     = strings.Fields("0 1 2 -9")
)

func (h *header) hasPedigreeHeadings() bool {
	return len(h.keys) >= pedColumns && fatherKey.MatchString(h.keys[pedFather]) && motherKey.MatchString(h.keys[pedMother])
}

func isPedigree(d *draft) bool {
	h := d.headerByShape()
	switch {
	case len(h.headings) < pedColumns || len(d.options.columnFlags()) > 0:
		return false
	case h.hasPedigreeHeadings():
		// A sample sheet may list parents too, but not after a family and the sample.
		return !slices.Contains(sampleKeys, h.keys[pedFamily]) && (h.keys[pedSex] == "sex" || h.keys[pedSex] == "gender")
	case pedExtension.MatchString(d.name):
		return true
	}
	rows := append([]sheet.Row{{Cells: h.headings}}, h.rows...)
	return h.keys[pedFamily] != "" && !slices.Contains(geneKeys, h.keys[pedFamily]) &&
		!slices.ContainsFunc(rows, func(row sheet.Row) bool {
			return len(row.Cells) < pedColumns || !slices.Contains(pedSexes, row.Cells[pedSex])
		}) &&
		slices.ContainsFunc(rows, func(row sheet.Row) bool { return row.Cells[pedFather] == "0" && row.Cells[pedMother] == "0" })
}

func planPedigree(d *draft) (*plan, error) {
	h := d.headerByShape()
	if len(h.headings) < pedColumns {
		return nil, d.file.Errorf(sheet.Place{Line: h.line}, "a pedigree has six columns: family, sample, father, mother, sex and phenotype; check --layout")
	}
	if !h.hasPedigreeHeadings() && h.keys[pedSex] != "sex" && h.keys[pedSex] != "gender" {
		headings, titles := slices.Clone(pedHeadings), h.titles
		for _, row := range d.file.Head[titles:] {
			for len(headings) < sheet.Extent(row.Cells) {
				headings = append(headings, (&header{}).label(len(headings)))
			}
		}
		h = d.newHeader(h.line-1, headings, d.file.Head[titles:])
		h.titles = titles
	}
	column := func(i int, unknown ...string) field {
		f := h.down(h.take(i)).converted(func(cell []byte) []byte {
			if slices.Contains(unknown, string(cell)) {
				return nil
			}
			return cell
		})
		f.name = pedHeadings[i]
		return f
	}
	return &plan{
		header: h,
		id:     h.down(h.take(pedSample)),
		others: []field{column(pedFamily), column(pedFather, "0", "-9", "."), column(pedMother, "0", "-9", "."), column(pedSex, "0", "-9"), column(pedPhenotype, "-9")},
	}, nil
}
