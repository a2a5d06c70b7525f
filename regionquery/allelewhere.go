package regionquery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/partition"
	"github.com/vcf2pq/vcf2pq/schema"
)

// wantedAlleles says which alleles lie in the query's regions.
type wantedAlleles struct {
	// intervals has, by contig, the regions that name no allele, and named the others.
	intervals map[string][]scan.Interval
	named     map[alleleName]*atomic.Bool // whether it was found
	byPos     bool
}

type alleleName struct {
	contig   string // its partition.Key
	pos      int64
	ref, alt string
}

func (r Region) alleleName() alleleName {
	a := allele.Split(r.Start, r.Start, []byte(r.Ref), []byte(r.Alt))
	return alleleName{partition.Key(r.Contig), a.Pos, string(a.Ref), string(a.Alt)}
}

func (r Region) alleleText() string {
	return fmt.Sprintf("%s:%d:%s:%s", r.Contig, r.Start, r.Ref, r.Alt)
}

// searchAllSources lets a named allele be found in the sources that have none of the chosen samples,
// since "does this person have it" must have an answer where only others do. It returns those, whose calls are not read.
func (q *query) searchAllSources() (others map[int32]bool, err error) {
	if q.Samples == nil || !slices.ContainsFunc(q.Regions, Region.namesAllele) {
		return nil, nil
	}
	others, none := map[int32]bool{}, store.NewSamples(nil)
	q.sources, err = q.store.sources(q.Sources)
	for _, source := range q.sources {
		if q.chosen[source.ID] == nil {
			others[source.ID] = true
			q.chosen[source.ID] = &chosenCalls{Calls: scan.Calls{Stored: source.Samples.Count(), Chosen: []int32{}}, samples: none}
		}
	}
	return others, err
}

// unnamed returns the numbers of a record's ALTs that no region names.
func (w *wantedAlleles) unnamed(b *batch.Batch, record int) (numbers []int32) {
	key := partition.Key(string(b.Chrom(record)))
	for number, a := range allele.Listed(b, record) {
		if w.named[alleleName{key, a.Pos, string(a.Ref), string(a.Alt)}] == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (q *query) wantedAlleles(ctx context.Context) (w wantedAlleles, err error) {
	w = wantedAlleles{intervals: map[string][]scan.Interval{}, named: map[alleleName]*atomic.Bool{}, byPos: q.ByPos}
	for _, r := range q.Regions {
		if r.namesAllele() {
			w.named[r.alleleName()] = new(atomic.Bool)
		}
	}
	targets := q.plan.Targets
	if len(w.named) > 0 {
		rest := *q
		rest.Regions, rest.Warn, rest.plan.Targets = slices.DeleteFunc(slices.Clone(q.Regions), Region.namesAllele), nil, nil
		err = rest.chooseTargets(ctx)
		targets = rest.plan.Targets
	}
	for _, t := range targets {
		w.intervals[t.Contig] = t.Intervals
	}
	return w, err
}

// on returns the test for the alleles of one contig.
func (w *wantedAlleles) on(contig string) func(*allele.Allele) bool {
	intervals, key := w.intervals[contig], partition.Key(contig)
	return func(a *allele.Allele) bool {
		if len(w.named) > 0 {
			if found := w.named[alleleName{key, a.Pos, string(a.Ref), string(a.Alt)}]; found != nil {
				found.Store(true)
				return true
			}
		}
		if w.byPos {
			return overlaps(intervals, a.Pos, a.Pos)
		}
		return overlaps(intervals, a.Pos, a.End)
	}
}

// overlaps reports whether any of the bases from start to end is in a result of scan.Union.
func overlaps(intervals []scan.Interval, start, end int64) bool {
	i := sort.Search(len(intervals), func(i int) bool { return intervals[i].End >= start })
	return i < len(intervals) && intervals[i].Start <= end
}

func (w *wantedAlleles) warnOfAbsent(q *query) {
	absent := slices.DeleteFunc(slices.Clone(q.Regions), func(r Region) bool { return !r.namesAllele() || w.named[r.alleleName()].Load() })
	if len(absent) == 0 {
		return
	}
	if r := absent[0]; len(absent) == 1 {
		q.warn("no chosen record lists %s", r.alleleText())
	} else {
		q.warn("no chosen record lists %s, or %d more of the alleles", r.alleleText(), len(absent)-1)
	}
}

// sievedPositions is how many records may pass a sieve for their positions alone to be read.
const sievedPositions = 1 << 12

// widenTargets adds to the targets the positions of variants that reach into them from before,
// since the records that decide such an allele are those at its start. If few records pass the plan's sieve,
// the targets become just their positions.
func (s *alleleScan) widenTargets(ctx context.Context) error {
	if s.plan.Sieve != nil {
		positions, err := s.variantPositions(ctx, s.plan.Targets, sievedPositions)
		if !errors.Is(err, errEnough) {
			s.retarget(func(t scan.Target) []scan.Interval { return positions[t.Contig] })
			return err
		}
	}
	var starts []scan.Target
	for _, t := range s.plan.Targets {
		t.Intervals = nil
		for _, interval := range s.wanted.intervals[t.Contig] {
			if interval.Start > 0 && !s.ByPos {
				t.Intervals = append(t.Intervals, scan.Interval{Start: interval.Start, End: interval.Start})
			}
		}
		if t.Intervals != nil {
			starts = append(starts, t)
		}
	}
	positions, err := s.variantPositions(ctx, starts, -1)
	s.retarget(func(t scan.Target) []scan.Interval { return slices.Concat(t.Intervals, positions[t.Contig]) })
	return err
}

func (s *alleleScan) retarget(intervals func(scan.Target) []scan.Interval) {
	var targets []scan.Target
	for _, t := range s.plan.Targets {
		if t.Intervals = scan.Union(intervals(t)); len(t.Intervals) > 0 {
			targets = append(targets, t)
		}
	}
	s.plan.Targets = targets
}

// variantPositions returns, by contig, the positions of the records in the targets that are not blocks.
// Past a limit that is not negative, it returns errEnough.
func (s *alleleScan) variantPositions(ctx context.Context, targets []scan.Target, limit int) (map[string][]scan.Interval, error) {
	plan := s.plan
	plan.Targets, plan.Columns = targets, part.Columns{schema.Variants: {schema.RefBlock}}
	positions, total := map[string][]scan.Interval{}, 0
	err := eachBatch(ctx, &plan, func(b *batch.Batch) error {
		list := positions[string(b.Chrom(0))]
		for record := range b.Records {
			if pos := b.Pos(record); !allele.IsBlock(b, record) && (len(list) == 0 || list[len(list)-1].Start != pos) {
				list, total = append(list, scan.Interval{Start: pos, End: pos}), total+1
			}
		}
		if positions[string(b.Chrom(0))] = list; limit >= 0 && total > limit {
			return errEnough
		}
		return nil
	})
	return positions, err
}
