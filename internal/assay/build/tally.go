package build

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/assay"
)

// Repeat is a sample with more than one row of some feature, so that a join repeats each of its calls.
type Repeat struct {
	Sample string
	// Feature is the first of those with the most rows.
	Feature string
	Rows    int64
}

// FindRepeats lists the samples that have repeated measurements in some files of an assay, by ID.
func FindRepeats(ctx context.Context, inputs []Input) ([]Repeat, error) {
	type tally struct {
		Repeat
		feature, rows int64 // the number of the last feature that it had, and its rows of that
	}
	var (
		tallies  = map[string]*tally{}
		feature  []byte
		features int64
	)
	err := walk(ctx, NewSchema(false), inputs, func(key []byte, p piece) error {
		if !bytes.Equal(key, feature) {
			feature, features = key, features+1
		}
		for row := p.start; row < p.end; row++ {
			sample := p.vectors[assay.SampleID].TextAt(int(row))
			t := tallies[string(sample)]
			if t == nil {
				t = &tally{Repeat: Repeat{Sample: string(sample), Rows: 1}}
				tallies[t.Sample] = t
			}
			if t.feature != features {
				t.feature, t.rows = features, 0
			}
			if t.rows++; t.rows > t.Rows {
				if t.Rows = t.rows; t.Feature != string(key) {
					t.Feature = string(key)
				}
			}
		}
		return nil
	})
	var repeats []Repeat
	for _, sample := range slices.Sorted(maps.Keys(tallies)) {
		if t := tallies[sample]; t.Rows > 1 && sample != "" {
			repeats = append(repeats, t.Repeat)
		}
	}
	return repeats, err
}

// Content is what a source has in a file.
type Content struct {
	Rows    int64
	Samples map[string]int64 // rows by sample_id; NULL is left out
}

// Survey decodes every value of a file, checks its order, and returns what each source has in it.
// The rows of a sample sheet count as those of source 0.
func Survey(ctx context.Context, f *assay.File) (map[int32]*Content, error) {
	schema, contents := SchemaOf(f), map[int32]*Content{}
	err := walk(ctx, schema, []Input{{File: f}}, func(key []byte, p piece) error {
		if schema.Wide && len(key) > 0 && (p.joins || p.end-p.start > 1) {
			return f.Damaged("a sample has several rows")
		}
		for row := int(p.start); row < int(p.end); row++ {
			source := int32(0)
			if !schema.Wide {
				source = int32(p.vectors[assay.SourceID].At(row).Int())
			}
			c := contents[source]
			if c == nil {
				c = &Content{Samples: map[string]int64{}}
				contents[source] = c
			}
			if c.Rows++; len(p.vectors[assay.SampleID].TextAt(row)) > 0 {
				c.Samples[string(p.vectors[assay.SampleID].TextAt(row))]++
			}
		}
		return nil
	})
	return contents, err
}
