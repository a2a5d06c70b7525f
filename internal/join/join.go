// Package join holds the rows of an assay for some samples, ready to be joined to their calls or summarised.
package join

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
)

// MaxRows is the most rows of an assay that are held.
const MaxRows = 5_000_000

// The indexes in [Rows] of the columns of measurements.
const (
	feature = iota
	value
	valueText
	unit
	timestamp
)

// Rows is the rows that an assay has for some samples.
type Rows struct {
	Assay string
	// Wide says that the rows are a sample sheet's. Otherwise the columns are feature, value, value_text, unit and timestamp,
	// and then any others that were asked for.
	Wide    bool
	Columns []columnar.Column
	Vectors []columnar.Vector
	// BySample lists each sample's rows, by feature and time.
	BySample [][]int32

	// features has the features that were asked for, or else those that the samples have, sorted.
	features []string
	// featureOf has each row's index in features.
	featureOf []int32
	// sourceOf has each measurement's source_id.
	sourceOf []int32
	named    bool
}

// Load reads the named features, or a sample sheet's named columns, of the given samples. No names means all.
// Others names more columns to read.
func Load(ctx context.Context, a *assay.Assay, names, others, samples []string) (*Rows, error) {
	r := &Rows{Assay: a.Name, Wide: a.Wide, BySample: make([][]int32, len(samples)), named: len(names) > 0}
	columns := []int{feature: assay.Feature, value: assay.Value, valueText: assay.ValueText, unit: assay.Unit, timestamp: assay.Timestamp}
	if a.Wide {
		if columns, others = nil, slices.Concat(names, others); len(others) == 0 {
			others = columnNames(a)
		}
	} else {
		for _, name := range names {
			if !slices.Contains(r.features, name) {
				r.features = append(r.features, name)
			}
		}
	}
	for _, name := range others {
		i := a.Column(name)
		if i <= assay.SampleID {
			all := columnNames(a)
			return nil, fmt.Errorf("%s has no column %q to add: %s", a.Name, name, suggest.Hint(name, all, examples(all)))
		}
		if !slices.Contains(columns, i) {
			columns = append(columns, i)
		}
	}
	for _, i := range columns {
		r.Columns = append(r.Columns, a.Columns[i])
	}
	r.Vectors = make([]columnar.Vector, len(columns))
	l := loader{Rows: r, samples: indexOf(samples), numbers: indexOf(r.features), seen: make([]bool, len(r.features))}
	if !a.Wide {
		columns = append(columns, assay.SourceID)
	}
	if err := a.Read(ctx, r.features, append(columns, assay.SampleID), l.add); err != nil {
		return nil, err
	}
	if i := slices.Index(l.seen, false); i >= 0 {
		all, err := a.Features(ctx)
		if err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("the assay %s has no feature %q: %s", a.Name, r.features[i], suggest.Hint(r.features[i], all, examples(all)))
	}
	if l.rows == 0 {
		return nil, l.noOverlap(samples)
	}
	r.sort()
	return r, nil
}

func indexOf(names []string) map[string]int32 {
	index := make(map[string]int32, len(names))
	for i, name := range names {
		index[name] = int32(i)
	}
	return index
}

func examples(names []string) string {
	if most := 16; len(names) > most {
		return fmt.Sprintf("it has %q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("it has %q", names)
}

// columnNames lists an assay's columns but sample_id.
func columnNames(a *assay.Assay) (names []string) {
	for _, c := range a.Columns[1:] {
		names = append(names, c.Name)
	}
	return names
}

type loader struct {
	*Rows
	samples, numbers map[string]int32
	seen             []bool // by feature that was asked for
	rows             int
	stranger         string // an ID of the assay that is not among the samples
}

// add takes a page's vectors: those of Columns, source_id if they are measurements, and sample_id.
func (l *loader) add(vectors []columnar.Vector, rows int) error {
	ids := &vectors[len(vectors)-1]
	for row := range rows {
		var number int32
		if !l.Wide && l.named {
			number = l.numbers[string(vectors[feature].TextAt(row))]
			l.seen[number] = true
		}
		sample, chosen := l.samples[string(ids.TextAt(row))]
		if !chosen {
			if l.stranger == "" {
				l.stranger = string(ids.TextAt(row))
			}
			continue
		}
		if l.rows == MaxRows {
			return fmt.Errorf("the limit is %d measurements of the chosen samples: name fewer features, as in %s:FEATURE,FEATURE, or use vcf2pq sql", MaxRows, l.Assay)
		}
		if !l.Wide && !l.named {
			number = l.number(vectors[feature].TextAt(row))
		}
		for i, c := range l.Columns {
			l.Vectors[i].CopyRows(c, l.rows, &vectors[i], columnar.Span{Start: row, End: row + 1})
		}
		l.BySample[sample], l.featureOf = append(l.BySample[sample], int32(l.rows)), append(l.featureOf, number)
		if !l.Wide {
			l.sourceOf = append(l.sourceOf, int32(vectors[len(l.Columns)].At(row).Int()))
		}
		l.rows++
	}
	return nil
}

func (l *loader) number(name []byte) int32 {
	number, known := l.numbers[string(name)]
	if !known {
		number = int32(len(l.features))
		l.features, l.numbers[string(name)] = append(l.features, string(name)), number
	}
	return number
}

func (l *loader) noOverlap(samples []string) error {
	if len(samples) == 0 {
		return fmt.Errorf("the chosen sources have no samples to join %s to", l.Assay)
	}
	return fmt.Errorf("%s has none of this for the chosen samples: it has IDs such as %q, and they are such as %q (vcf2pq assay add --sample-map maps IDs)",
		l.Assay, l.stranger, samples[0])
}

// sort puts features that were not asked for by name in order, and then each sample's rows.
func (r *Rows) sort() {
	if r.Wide {
		return
	}
	if !r.named {
		asSeen := slices.Clone(r.features)
		slices.Sort(r.features)
		sorted, renumbered := indexOf(r.features), make([]int32, len(asSeen))
		for i, name := range asSeen {
			renumbered[i] = sorted[name]
		}
		for row, number := range r.featureOf {
			r.featureOf[row] = renumbered[number]
		}
	}
	times := &r.Vectors[timestamp]
	for _, rows := range r.BySample {
		slices.SortFunc(rows, func(a, b int32) int {
			return cmp.Or(cmp.Compare(r.featureOf[a], r.featureOf[b]), cmp.Compare(times.At(int(a)).Int(), times.At(int(b)).Int()), cmp.Compare(a, b))
		})
	}
}
