package join

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/summary"
)

// Doubts is what someone who reads joined rows could overlook.
type Doubts struct {
	// Absent counts the samples that have no row, and Repeated those that have several of one feature.
	Absent, Repeated int
	// Texts counts the measurements that are not numbers, of which Text is one.
	Texts int
	Text  string
	// Mixed is a feature that comes in two Units, if there is one.
	Mixed string
	Units [2]string
}

// Doubts looks through the rows.
func (r *Rows) Doubts() (d Doubts) {
	units := make([]*string, len(r.features))
	for _, rows := range r.BySample {
		if len(rows) == 0 {
			d.Absent++
		}
		repeats := false
		for i := 0; i < len(rows) && !r.Wide; i++ {
			row, number := int(rows[i]), r.featureOf[rows[i]]
			repeats = repeats || i > 0 && number == r.featureOf[rows[i-1]]
			if !r.measured(row) {
				continue
			}
			if _, numeric := r.number(value, row); !numeric {
				if d.Texts++; d.Text == "" {
					d.Text = string(r.Vectors[valueText].TextAt(row))
				}
			}
			if own := r.Vectors[unit].TextAt(row); units[number] == nil {
				units[number] = new(string(own))
			} else if d.Mixed == "" && *units[number] != string(own) {
				d.Mixed, d.Units = r.features[number], [2]string{*units[number], string(own)}
			}
		}
		if repeats {
			d.Repeated++
		}
	}
	return d
}

// measured reports whether a row has a result of any kind.
func (r *Rows) measured(row int) bool {
	return r.Vectors[value].At(row) != columnar.Null || r.Vectors[valueText].At(row) != columnar.Null
}

// number returns a row's value in a numeric column, if it is finite.
func (r *Rows) number(column, row int) (float64, bool) {
	x := r.Vectors[column].At(row)
	f := x.Number(r.Columns[column].Type)
	return f, x != columnar.Null && !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Series returns each feature, or each numeric column of a sample sheet, with one value for each sample:
// the mean of its numbers. A feature that comes in several units is a series for each.
func (r *Rows) Series() (all []summary.Series, err error) {
	if r.Wide {
		all, err = r.sheetSeries()
	} else {
		all = r.featureSeries()
	}
	for _, s := range all {
		slices.SortStableFunc(s.Points, func(a, b summary.Point) int { return cmp.Compare(a.Value, b.Value) })
	}
	return all, err
}

func (r *Rows) sheetSeries() (all []summary.Series, err error) {
	for i, c := range r.Columns {
		if c.Type < columnar.Int16 || c.Type > columnar.Double {
			if r.named {
				return nil, fmt.Errorf("the column %s of %s does not hold numbers, so it has no mean: for frequencies by it, use --freq --by %[2]s:%[1]s", c.Name, r.Assay)
			}
			continue
		}
		s := summary.Series{Feature: c.Name}
		for sample, rows := range r.BySample {
			for _, row := range rows {
				if x, numeric := r.number(i, int(row)); numeric {
					s.Points = append(s.Points, summary.Point{Sample: int32(sample), Value: x})
				}
			}
		}
		all = append(all, s)
	}
	if len(all) == 0 {
		return nil, fmt.Errorf("the sample sheet %s has no column of numbers", r.Assay)
	}
	return all, nil
}

// gathering is a series that is being made, sample by sample.
type gathering struct {
	summary.Series
	numbers int // that the last point is the mean of
}

func (r *Rows) featureSeries() (all []summary.Series) {
	byFeature := make([][]*gathering, len(r.features))
	for sample, rows := range r.BySample {
		var moment moment
		for _, row := range rows {
			if !r.measured(int(row)) || moment.isCopy(r, row) {
				continue
			}
			kin, own := &byFeature[r.featureOf[row]], r.Vectors[unit].TextAt(int(row))
			at := slices.IndexFunc(*kin, func(g *gathering) bool { return g.Unit == string(own) })
			if at < 0 {
				at, *kin = len(*kin), append(*kin, &gathering{Series: summary.Series{Feature: r.features[r.featureOf[row]], Unit: string(own)}})
			}
			x, numeric := r.number(value, int(row))
			(*kin)[at].add(int32(sample), x, numeric)
		}
	}
	for i, kin := range byFeature {
		if len(kin) == 0 {
			all = append(all, summary.Series{Feature: r.features[i]})
		}
		slices.SortFunc(kin, func(a, b *gathering) int { return cmp.Compare(a.Unit, b.Unit) })
		for _, g := range kin {
			all = append(all, g.Series)
		}
	}
	return all
}

// moment has one sample's rows of one feature and time.
type moment struct {
	first int32
	rows  int
	// sources has the source that first gave each result, once there are two rows.
	sources map[result]int32
}

type result struct {
	value columnar.Value
	unit  string
}

// isCopy takes a sample's rows in order, and reports whether another source has given the same result for the same time,
// as exports of overlapping periods do. Equal rows of one source are replicates.
func (m *moment) isCopy(r *Rows, row int32) bool {
	times := &r.Vectors[timestamp]
	if at := times.At(int(row)); m.rows == 0 || at == columnar.Null || at != times.At(int(m.first)) || r.featureOf[row] != r.featureOf[m.first] {
		m.first, m.rows = row, 1
		return false
	}
	resultOf := func(row int32) result {
		return result{r.Vectors[value].At(int(row)), string(r.Vectors[unit].TextAt(int(row)))}
	}
	if m.rows++; m.rows == 2 {
		m.sources = map[result]int32{resultOf(m.first): r.sourceOf[m.first]}
	}
	source, seen := m.sources[resultOf(row)]
	if !seen {
		m.sources[resultOf(row)] = r.sourceOf[row]
	}
	return seen && source != r.sourceOf[row]
}

func (g *gathering) add(sample int32, x float64, numeric bool) {
	switch points := len(g.Points); {
	case !numeric:
		if n := len(g.WithText); n == 0 || g.WithText[n-1] != sample {
			g.WithText = append(g.WithText, sample)
		}
	case points == 0 || g.Points[points-1].Sample != sample:
		g.Points, g.numbers = append(g.Points, summary.Point{Sample: sample, Value: x}), 1
	default:
		g.numbers++
		g.Points[points-1].Value += (x - g.Points[points-1].Value) / float64(g.numbers)
	}
}

// Groups sorts the samples by their values in a sample sheet's first loaded column. It returns each sample's group,
// and a row of the column for each group, ascending. Samples without a value are a last group, whose row is -1.
func (r *Rows) Groups() (groups, rows []int32) {
	v, t := &r.Vectors[0], r.Columns[0].Type
	compare := func(a, b int32) int {
		switch x, y := v.At(int(a)), v.At(int(b)); {
		case a < 0 || b < 0:
			return cmp.Compare(uint32(a), uint32(b))
		case t == columnar.String:
			return slices.Compare(v.Text(x), v.Text(y))
		case t == columnar.Double:
			return cmp.Compare(x.Double(), y.Double())
		default:
			return cmp.Compare(x.Int(), y.Int())
		}
	}
	groups = make([]int32, len(r.BySample))
	for sample, own := range r.BySample {
		if groups[sample] = -1; len(own) > 0 && v.At(int(own[0])) != columnar.Null {
			groups[sample] = own[0]
		}
	}
	rows = slices.CompactFunc(slices.SortedFunc(slices.Values(groups), compare), func(a, b int32) bool { return compare(a, b) == 0 })
	for sample, row := range groups {
		at, _ := slices.BinarySearchFunc(rows, row, compare)
		groups[sample] = int32(at)
	}
	return groups, rows
}
