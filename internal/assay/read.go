package assay

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// fetchBytes is about how much Read asks of a bucket at once.
const fetchBytes = 32 << 20

// Read passes the rows of the given features to visit, a page at a time and file after file. Nil features means
// all rows, and a sample sheet takes only that. A feature that the assay lacks has no rows.
// The vectors are those of the columns with the given indexes, and are valid until visit returns.
func (a *Assay) Read(ctx context.Context, features []string, columns []int, visit func(vectors []columnar.Vector, rows int) error) error {
	r := &reading{columns: columns, loaded: columns, vectors: make([]columnar.Vector, len(columns)), visit: visit}
	if features != nil {
		if a.Wide {
			return a.featureless()
		}
		r.features, r.loaded = append([]string{}, features...), append([]int{Feature}, columns...)
		slices.Sort(r.features)
	} else if len(columns) == 0 {
		r.loaded = []int{SampleID}
	}
	var (
		window []pick
		bytes  int64
	)
	for _, f := range a.Files {
		for i, group := range f.Parquet.Groups {
			if features != nil && !r.mayHave(group.Chunks[Feature].Bounds) {
				continue
			}
			if len(window) == 0 || window[len(window)-1].file != f {
				window = append(window, pick{file: f})
			}
			window[len(window)-1].groups = append(window[len(window)-1].groups, i)
			for _, column := range r.loaded {
				bytes += group.Chunks[column].Size
			}
			if bytes >= fetchBytes {
				if err := r.read(ctx, window); err != nil {
					return err
				}
				window, bytes = nil, 0
			}
		}
	}
	return r.read(ctx, window)
}

func (a *Assay) featureless() error {
	return fmt.Errorf("%s is a sample sheet, which has columns and no features", a.Name)
}

// pick is some row groups of a file.
type pick struct {
	file   *File
	groups []int
}

// reading is one call of Read.
type reading struct {
	features        []string // sorted, or nil
	columns, loaded []int
	visit           func([]columnar.Vector, int) error

	decoder columnar.Decoder
	keys    columnar.Vector
	vectors []columnar.Vector
}

func (r *reading) mayHave(b columnar.Bounds) bool {
	at, _ := slices.BinarySearch(r.features, b.MinText)
	return at < len(r.features) && (b.Kind != columnar.Bounded || r.features[at] <= b.MaxText)
}

func (r *reading) read(ctx context.Context, window []pick) error {
	for _, p := range window {
		p.file.announce(p.groups, r.loaded)
	}
	for _, p := range window {
		for _, group := range p.groups {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			g, err := p.file.Load(&r.decoder, group, r.loaded)
			for page := 0; err == nil && page < len(g.Pages); page++ {
				err = r.readPage(g, page)
			}
			if err != nil {
				return err
			}
		}
		p.file.bytes.body = fetched{}
	}
	return nil
}

func (r *reading) readPage(g *Group, page int) error {
	rows := g.Whole(page)
	if r.features != nil {
		if !r.mayHave(g.Pages[page].Bounds) {
			return nil
		}
		if err := g.Read(&r.decoder, &r.keys, Feature, page, rows); err != nil {
			return err
		}
		total := rows[0].End
		rows = nil
		var end int
		for start := 0; start < total; start = end {
			end = RunEnd(&r.keys, start, total)
			if _, wanted := slices.BinarySearch(r.features, string(r.keys.TextAt(start))); wanted {
				rows = columnar.AppendSpan(rows, start, end)
			}
		}
		if rows == nil {
			return nil
		}
	}
	for i, column := range r.columns {
		if err := g.Read(&r.decoder, &r.vectors[i], column, page, rows); err != nil {
			return err
		}
	}
	return r.visit(r.vectors, columnar.SpanTotal(rows))
}

// Features lists the assay's features, sorted. It reads the whole of that column.
func (a *Assay) Features(ctx context.Context) ([]string, error) {
	if a.Wide {
		return nil, a.featureless()
	}
	seen := map[string]bool{}
	err := a.Read(ctx, nil, []int{Feature}, func(vectors []columnar.Vector, rows int) error {
		for row := 0; row < rows; row = RunEnd(&vectors[0], row, rows) {
			seen[string(vectors[0].TextAt(row))] = true
		}
		return nil
	})
	return slices.Sorted(maps.Keys(seen)), err
}
