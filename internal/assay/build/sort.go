package build

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/assay/layout"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// Sorter turns sources into sorted runs. It holds batches as they were read until memory is full, and writes them in
// order; a run goes on for as long as one load follows on from the last. The caller must Close it.
type Sorter struct {
	builder *Builder
	// Schema holds the rows of every source so far.
	Schema Schema

	grids []*grid
	bytes int64
	// keys numbers the features, or a sheet's samples, and sorted has the numbers in order. They outlast a load,
	// since the next usually has the same names.
	keys   layout.Numbering
	sorted []int32

	run     *output
	lastKey []byte
	runs    []store.Attachment
	// drafting says that the runs will have to be merged, and so are not worth compressing well.
	drafting bool
}

// NewSorter returns a sorter whose runs have at least the given columns.
func (b *Builder) NewSorter(schema Schema) *Sorter { return &Sorter{builder: b, Schema: schema} }

// budget leaves room for the garbage collector, the readers and the encoders.
func (s *Sorter) budget() int64 { return s.builder.Memory / 3 }

// Add reads a source of the schema's form. It returns what the user should know of where its columns went.
func (s *Sorter) Add(ctx context.Context, t *layout.Table, source int32) (notes []string, err error) {
	columns := append(NewSchema(t.Width == 0).Columns, t.Columns...)
	var places []int
	s.Schema, places = s.Schema.bind(columns)
	others := slices.Clone(places[len(places)-len(t.Columns):])
	for i, c := range t.Columns {
		if c.Empty {
			others[i] = -1
		}
	}
	spans := cutFeatures(t, s.budget())
	for i, span := range spans {
		if len(spans) > 1 {
			s.drafting = s.drafting || i == 0 && len(s.grids) > 0
			if err := s.flush(ctx); err != nil {
				return nil, err
			}
		}
		err := t.Read(ctx, span, func(batch *layout.Batch) error {
			if s.bytes+s.keys.Bytes() >= s.budget() {
				s.drafting = true
				if err := s.flush(ctx); err != nil {
					return err
				}
			}
			s.hold(&grid{Batch: batch, source: source, places: others})
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return s.Schema.siblings(columns, places), nil
}

// cutFeatures returns spans that each fit the budget, so that the table becomes a single run;
// or one span, if reading the file once for each would cost more than merging its runs.
func cutFeatures(t *layout.Table, budget int64) []layout.Span {
	mostPasses := 2
	if t.Width > 1 {
		mostPasses = 12 // a value takes few bytes of the file
	}
	spans := []layout.Span{{}}
	most := int64(float64(budget) * 0.8 / (t.BytesPerValue() + segmentBytes/float64(max(t.Width, 1))))
	if t.Rows <= most || t.Rows > most*int64(mostPasses) {
		return spans
	}
	rows := int64(0)
	for _, feature := range slices.SortedFunc(slices.Values(t.Features), func(a, b layout.Count) int { return strings.Compare(a.Name, b.Name) }) {
		if rows > 0 && rows+feature.Rows > most {
			spans[len(spans)-1].To = feature.Name
			spans, rows = append(spans, layout.Span{From: feature.Name}), 0
		}
		rows += feature.Rows
	}
	return spans
}

func (s *Sorter) hold(g *grid) {
	names := &g.Feature
	if s.Schema.Wide {
		names = &g.Sample
	}
	g.keys = make([]int32, len(names.Values))
	for i, name := range names.Values {
		g.keys[i] = int32(s.keys.Number(names.Text(name)))
	}
	s.grids, s.bytes = append(s.grids, g), s.bytes+g.Bytes()+segmentBytes*int64(len(g.keys))
}

// order returns the held segments by key, and then as read.
func (s *Sorter) order() []segment {
	if len(s.sorted) < s.keys.Len() {
		for key := len(s.sorted); key < s.keys.Len(); key++ {
			s.sorted = append(s.sorted, int32(key))
		}
		slices.SortFunc(s.sorted, func(a, b int32) int { return bytes.Compare(s.keys.Name(int(a)), s.keys.Name(int(b))) })
	}
	next := make([]int, len(s.sorted))
	for _, g := range s.grids {
		for _, key := range g.keys {
			next[key]++
		}
	}
	total := 0
	for _, key := range s.sorted {
		next[key], total = total, total+next[key]
	}
	segments := make([]segment, total)
	for i, g := range s.grids {
		for index, key := range g.keys {
			segments[next[key]] = segment{int32(i), int32(index)}
			next[key]++
		}
	}
	return segments
}

// flush writes what is held.
func (s *Sorter) flush(ctx context.Context) error {
	if len(s.grids) == 0 {
		return nil
	}
	segments, grids := s.order(), s.grids
	keyOf := func(at segment) []byte { return s.keys.Name(int(grids[at.grid].keys[at.index])) }
	if s.run != nil && (bytes.Compare(keyOf(segments[0]), s.lastKey) < 0 || !slices.Equal(s.run.columns, s.Schema.columns())) {
		if err := s.endRun(); err != nil {
			return err
		}
		s.drafting = true
	}
	s.grids, s.bytes, s.lastKey = nil, 0, bytes.Clone(keyOf(segments[len(segments)-1]))
	if s.keys.Bytes() > s.budget()/4 {
		s.keys, s.sorted = layout.Numbering{}, nil
	}
	if s.run == nil && s.drafting {
		s.run = s.builder.draft(s.Schema)
	} else if s.run == nil {
		s.run = s.builder.create(s.Schema, "")
	}
	arrange(grids, segments, s.builder.Threads)
	held := newLoad(s.Schema, grids)
	return writePieces(ctx, s.run, s.builder.Threads, held.addPage, func(_ context.Context, emit func(segment, int) error) error {
		for _, segment := range segments {
			if err := emit(segment, held.shapes[segment.grid].length); err != nil {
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
// They become files of the assay only through [Builder.Merge].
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
