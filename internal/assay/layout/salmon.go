package layout

import (
	"path"
	"regexp"
	"unicode/utf8"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
)

// salmon is one sample's quant.sf, named by its folder.
var salmon = layout{
	name:      "salmon",
	flags:     []string{valueFlag},
	recognise: func(d *draft) bool { return salmonHeader(d) != nil },
	plan:      planSalmon,
	naming:    NamesSample,
}

func salmonHeader(d *draft) *header {
	return d.headerWith("name", "effectivelength", "tpm", "numreads")
}

func planSalmon(d *draft) (*plan, error) {
	h := salmonHeader(d)
	if h == nil {
		return nil, d.missingHeader("Name, EffectiveLength, TPM and NumReads")
	}
	p := &plan{header: h, feature: h.down(h.take(h.find("name"))), values: h.value("tpm"), machineWritten: true}
	if h.err != nil {
		return nil, h.err
	}
	p.unit = constant(map[string]string{"tpm": "TPM", "numreads": "count"}[h.keys[p.values[0]]], 1)
	sample := quantSample(path.Base(d.name))
	if folder := path.Base(path.Dir(d.name)); sample == "" && folder != "." && folder != "/" {
		sample = folder
	}
	if !utf8.ValidString(sample) {
		return nil, d.file.Errorf(sheet.Place{Text: sample}, "the sample's name is not UTF-8; rename the file or its folder")
	} else if sample != "" {
		p.id = constant(sample, 1)
	}
	return p, nil
}

var quantSuffix = regexp.MustCompile(`(?i)([._-]?quant)?(\.genes)?\.(sf|tsv|txt|csv|xlsx)(\.gz)?$`)

// quantSample returns the sample in a name such as "S1.quant.sf", and "" for salmon's own "quant.sf".
func quantSample(file string) string {
	return quantSuffix.ReplaceAllString(file, "")
}
