package build

import (
	"context"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/assay/layout"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// Sorter turns sources into sorted runs. It holds batches as they were read until memory is full, and writes them in
// order; a run goes on for as long as one load follows on from the last. The caller must Close it.
type Sorter struct {
	builder *Builder
	// Schema holds the rows of every source so far.
	Schema Schema

	grids []*grid
	keys  map[string]int32 // numbers the features, or a sheet's samples, as first seen
	bytes int64

	run     *output
	lastKey string
	runs    []store.Attachment
}

// NewSorter returns a sorter whose runs have at least the given columns.
func (b *Builder) NewSorter(schema Schema) *Sorter {
	return &Sorter{builder: b, Schema: schema, keys: map[string]int32{}}
}

// maxPasses is the number of times that a file can be read for less than the cost of merging its runs.
const maxPasses = 8

// budget leaves room for the garbage collector, the readers and the encoders.
func (s *Sorter) budget() int64 { return s.builder.Memory / 3 }

// Add reads a source of the schema's form. It returns what the user should know of where its columns went.
func (s *Sorter) Add(ctx context.Context, t *layout.Table, source int32) (notes []string, err error) {
	columns := columnsOfTable(t)
	var places []int
	s.Schema, places = s.Schema.bind(columns)
	spans := cutFeatures(t, s.budget())
	for _, span := range spans {
		if len(spans) > 1 {
			if err := s.flush(ctx); err != nil {
				return nil, err
			}
		}
		err := t.Read(ctx, span, func(batch *layout.Batch) error {
			if s.bytes >= s.budget() {
				if err := s.flush(ctx); err != nil {
					return err
				}
			}
			s.hold(newGrid(batch, source, columns, places))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return s.Schema.siblings(columns, places), nil
}

// cutFeatures returns spans that each fit the budget, if a few do, so that the table becomes a single run.
func cutFeatures(t *layout.Table, budget int64) []layout.Span {
	spans := []layout.Span{{}}
	most := int64(float64(budget) * 0.9 / (t.BytesPerValue() + 2*segmentBytes/float64(max(t.Width, 1))))
	rows := int64(0)
	for _, feature := range t.Features {
		if rows > 0 && rows+feature.Rows > most {
			spans[len(spans)-1].To = feature.Name
			spans, rows = append(spans, layout.Span{From: feature.Name}), 0
		}
		rows += feature.Rows
	}
	if len(spans) > maxPasses {
		return []layout.Span{{}}
	}
	return spans
}

func (s *Sorter) hold(g *grid) {
	const mapEntryBytes = 64
	names := g.Feature.Strings
	if s.Schema.Wide {
		names = g.Sample.Strings
	}
	g.keys = make([]int32, len(names))
	for i, name := range names {
		key, known := s.keys[name]
		if !known {
			key = int32(len(s.keys))
			s.keys[name], s.bytes = key, s.bytes+mapEntryBytes
		}
		g.keys[i] = key
	}
	s.grids, s.bytes = append(s.grids, g), s.bytes+g.Bytes()+segmentBytes*int64(len(names))
}

// order returns the held segments by key and then as read, and the least and greatest key.
func (s *Sorter) order() (segments []segment, first, last string) {
	type entry struct {
		name string
		key  int32
	}
	entries := make([]entry, len(s.keys))
	for name, key := range s.keys {
		entries[key] = entry{name, key}
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	next := make([]int, len(entries))
	for _, g := range s.grids {
		for _, key := range g.keys {
			next[key]++
		}
	}
	total := 0
	for _, e := range entries {
		next[e.key], total = total, total+next[e.key]
	}
	segments = make([]segment, total)
	for i, g := range s.grids {
		for index, key := range g.keys {
			segments[next[key]] = segment{int32(i), int32(index)}
			next[key]++
		}
	}
	return segments, entries[0].name, entries[len(entries)-1].name
}

// flush writes what is held.
func (s *Sorter) flush(ctx context.Context) error {
	if len(s.grids) == 0 {
		return nil
	}
	segments, first, last := s.order()
	held := load{grids: s.grids, schema: s.Schema}
	s.grids, s.keys, s.bytes = nil, map[string]int32{}, 0
	if s.run != nil && (first < s.lastKey || !slices.Equal(s.run.columns, s.Schema.columns())) {
		if err := s.endRun(); err != nil {
			return err
		}
	}
	if s.lastKey = last; s.run == nil {
		s.run = s.builder.create(s.Schema, "")
	}
	return writePieces(ctx, s.builder, s.run, s.builder.Threads, held.addPage, func(_ context.Context, emit func(segment, int) error) error {
		for _, segment := range segments {
			if err := emit(segment, held.grids[segment.grid].length); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sorter) endRun() error {
	if s.run == nil {
		return nil
	}
	run, err := s.run.end(nil)
	s.run, s.runs = nil, append(s.runs, run)
	return err
}

// Runs writes out what is held, and returns the runs made since the last call, in the order of their rows' sources.
func (s *Sorter) Runs(ctx context.Context) ([]*assay.File, error) {
	if err := s.flush(ctx); err != nil {
		return nil, err
	}
	if err := s.endRun(); err != nil {
		return nil, err
	}
	runs := s.runs
	s.runs = nil
	return assay.OpenFiles(ctx, s.builder.Staging, runs...)
}

// Adopt widens the schema for a file that is sorted already.
func (s *Sorter) Adopt(f *assay.File) { s.Schema, _ = s.Schema.bind(columnsOfFile(f)) }

// Close gives up a run that an error left unfinished.
func (s *Sorter) Close() {
	if s.run != nil {
		_ = s.run.file.Close()
	}
}

// load is what a sorter held at one time.
type load struct {
	grids  []*grid
	schema Schema
}

func (l *load) addPage(w *worker, e *columnar.Encoder, column int, segments []segment) error {
	switch {
	case !l.schema.Wide && column == assay.Value:
		l.addValues(w, e, segments)
	case !l.schema.Wide && column == assay.ValueText:
		l.addTexts(w, e, segments)
	case slices.ContainsFunc(segments, func(s segment) bool { return l.grids[s.grid].column(column).varies }):
		l.addCoded(w, e, column, segments)
	default:
		for _, s := range segments {
			g := l.grids[s.grid]
			w.repeat(g.column(column).at(&w.entries, int(s.index), l.schema.Columns[column].Type), g.length)
		}
		w.addRepeats(e)
	}
	return nil
}
