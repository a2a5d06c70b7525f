package layout

import (
	"cmp"
	"regexp"
	"strings"
)

// featureCounts is a matrix with six columns of annotation, whose samples are headed by their alignment files.
var featureCounts = layout{
	name:      "featurecounts",
	recognise: func(d *draft) bool { return featureCountsHeader(d) != nil },
	plan:      planFeatureCounts,
}

func featureCountsHeader(d *draft) *header {
	return d.headerWith("geneid", "chr", "start", "end", "strand", "length")
}

func planFeatureCounts(d *draft) (*plan, error) {
	h := featureCountsHeader(d)
	if h == nil {
		return nil, d.missingHeader("Geneid, Chr, Start, End, Strand and Length")
	}
	p := &plan{header: h, feature: h.down(h.take(h.find("geneid"))), machineWritten: true}
	p.values = h.sampleColumns()
	files := h.sampleHeadings(p.values)
	p.id = field{line: h.line, across: alignmentSamples(files.across)}
	p.unit = constant(cmp.Or(d.options.Unit, "count"), len(p.values))
	p.others = []field{files.asText("alignment_file"), h.down(h.take(h.find("chr"))).asText("Chr")}
	return p, nil
}

// alignmentSuffix matches an extension, and what STAR, samtools and Picard habitually put before it.
var alignmentSuffix = regexp.MustCompile(`(?i)([._]?Aligned(\.sortedByCoord)?\.out|[._](sorted|markdup|dedup))*\.(bam|sam|cram)$`)

// alignmentSamples names samples by the last part of their paths that tells them all apart: the file, or else a folder.
func alignmentSamples(paths []string) []string {
	for up := 1; ; up++ {
		var names []string
		for _, path := range paths {
			parts := strings.FieldsFunc(alignmentSuffix.ReplaceAllString(path, ""), func(c rune) bool { return c == '/' || c == '\\' })
			if len(parts) < up {
				return paths
			}
			names = append(names, parts[len(parts)-up])
		}
		if _, repeated := firstRepeat(names); !repeated {
			return names
		}
	}
}
