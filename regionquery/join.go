package regionquery

import (
	"context"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/join"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// Assay names an assay of the store, and some of its features or of a sample sheet's columns. None means all.
type Assay struct {
	Name     string
	Features []string

	// others names columns of the measurements that are joined besides the usual five.
	others []string
}

// takeAssayColumns moves each of the query's Columns that is written ASSAY/COLUMN to the assay that it names.
func (q *query) takeAssayColumns() {
	q.Join = slices.Clone(q.Join)
	q.Columns = slices.DeleteFunc(slices.Clone(q.Columns), func(name string) bool {
		for i, a := range q.Join {
			if column, found := strings.CutPrefix(name, a.Name+"/"); found {
				q.Join[i].others = append(a.others, column)
				return true
			}
		}
		return false
	})
}

// loadAssays reads what the assays have for the query's samples.
func (q *query) loadAssays(ctx context.Context, requests []Assay) (loaded []*join.Rows, err error) {
	details, err := q.store.snapshot.Details(ctx)
	if err != nil {
		return nil, err
	}
	samples := q.sampleIDs()
	for _, request := range requests {
		a, err := assay.Open(ctx, q.plan.Bucket, &details, request.Name)
		if err != nil {
			return nil, err
		}
		rows, err := join.Load(ctx, a, request.Features, request.others, samples)
		if err != nil {
			return nil, err
		}
		q.warnOfAssay(rows)
		loaded = append(loaded, rows)
	}
	return loaded, nil
}

func (q *query) warnOfAssay(rows *join.Rows) {
	d := rows.Doubts()
	effects := [3]string{"each of their calls has a row for each", "they are in value_text, and value is missing", "see the unit column"}
	if q.summarizes() {
		effects = [3]string{"each sample counts once, with its mean", "the statistics leave them out, and with_text counts their samples", "each unit is summarised apart"}
	}
	if d.Absent > 0 {
		q.warn("%s has nothing for %d of the %d chosen samples", rows.Assay, d.Absent, len(rows.BySample))
	}
	if d.Repeated > 0 {
		q.warn("%s has repeated measurements of a feature for %d of the %d chosen samples: %s", rows.Assay, d.Repeated, len(rows.BySample), effects[0])
	}
	if d.Texts > 0 {
		q.warn("%s has values that are not numbers (%d), such as %q: %s", rows.Assay, d.Texts, d.Text, effects[1])
	}
	if d.Mixed != "" {
		q.warn("%s has %q in different units, such as %q and %q: %s", rows.Assay, d.Mixed, d.Units[0], d.Units[1], effects[2])
	}
}

// joinAssays returns a result whose last column is sample_id, with the columns of the query's assays in its place.
func (q *query) joinAssays(ctx context.Context, calls result) (result, error) {
	loaded, err := q.loadAssays(ctx, q.Join)
	if err != nil {
		return result{}, err
	}
	long := slices.DeleteFunc(slices.Clone(loaded), func(rows *join.Rows) bool { return rows.Wide })
	if len(long) > 1 {
		return result{}, invalid("joining both %s and %s would pair every measurement of one with every one of the other: "+
			"join one at a time, or use --summary", long[0].Assay, long[1].Assay)
	}
	own := len(calls.columns) - 1
	columns, samples := slices.Clone(calls.columns[:own]), q.sampleIDs()
	var others []table.Keyed
	for _, rows := range append(slices.DeleteFunc(loaded, func(rows *join.Rows) bool { return !rows.Wide }), long...) {
		keyed := table.Keyed{Vectors: rows.Vectors, Rows: make(map[string][]int32, len(samples))}
		for sample, id := range samples {
			keyed.Rows[id] = rows.BySample[sample]
		}
		others = append(others, keyed)
		for _, c := range rows.Columns {
			if slices.ContainsFunc(columns, func(other table.Column) bool { return other.Name == c.Name }) {
				c.Name = rows.Assay + "_" + c.Name
			}
			columns = append(columns, table.Column{Column: c})
		}
	}
	send := func(ctx context.Context, w table.Writer) error { return calls.send(ctx, table.Join(w, others)) }
	return result{columns, send}, distinctNames(columns, own)
}
