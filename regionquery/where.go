package regionquery

import (
	"context"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/partition"
)

// Where is the part of a [Query] that says where to look.
type Where struct {
	// Regions may come in any order and may overlap. Nil means the whole store, and an empty list nothing.
	Regions []Region
	// ByPos makes a record match only if its POS is in a region.
	ByPos bool
}

// chooseTargets turns the regions into the plan's targets.
func (q *query) chooseTargets(ctx context.Context) error {
	snapshot := q.store.snapshot
	intervals := map[int][]scan.Interval{}
	for _, r := range q.Regions {
		contigs := q.store.spellingsOf(r.Contig)
		if len(contigs) == 0 {
			return q.store.unknownContig(r.Contig)
		}
		if r.Start < 0 || r.last() < r.Start {
			return invalid("region %s:%d-%d ends before it starts, or starts below 0", r.Contig, r.Start, r.End)
		}
		for _, i := range contigs {
			intervals[i] = append(intervals[i], scan.Interval{Start: r.Start, End: r.last()})
		}
	}
	for i := 0; q.Regions == nil && i < len(snapshot.Contigs); i++ {
		intervals[i] = []scan.Interval{scan.Whole}
	}
	q.plan.ByPos = q.ByPos
	for _, i := range slices.Sorted(maps.Keys(intervals)) {
		if contig := snapshot.Contigs[i]; contig.Used {
			parts, err := snapshot.Parts(contig.Partition)
			if err != nil {
				return err
			}
			q.plan.Targets = append(q.plan.Targets, scan.Target{Contig: contig.Name, Intervals: scan.Union(intervals[i]), Parts: parts})
		}
	}
	if len(q.Sources) == 1 && len(q.sources) == 1 && len(q.plan.Targets) > 1 {
		return q.orderAsSource(ctx)
	}
	return nil
}

// orderAsSource puts the targets in the order of the only source's header, which may not be the store's.
func (q *query) orderAsSource(ctx context.Context) error {
	text, err := q.sources[0].Header.Read(ctx, q.plan.Bucket)
	if err != nil {
		return err
	}
	header, err := vcf.ParseHeader(text)
	if err != nil {
		return err
	}
	fromEnd := map[string]int{} // so that undeclared contigs, at 0, come last
	for i, contig := range header.Contigs {
		fromEnd[partition.Key(contig.Name)] = len(header.Contigs) - i
	}
	slices.SortStableFunc(q.plan.Targets, func(a, b scan.Target) int {
		return fromEnd[partition.Key(b.Contig)] - fromEnd[partition.Key(a.Contig)]
	})
	return nil
}
