package regionquery

import (
	"context"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/partition"
)

// Where is the part of a [Query] that says where to look. A record that any of its regions, files or genes matches is wanted.
// If all are nil, that is the whole store; an empty list matches nothing.
type Where struct {
	// Regions may come in any order and may overlap.
	Regions []Region
	// RegionFiles has results of [Store.ReadRegions]. Their contigs that the store lacks are only warned of.
	RegionFiles []*RegionFile
	// Genes has symbols or IDs in the store's gene models, which vcf2pq genes loads.
	Genes []string
	// Flank widens each gene by this many bases on both sides.
	Flank int64
	// Label adds the column label, which has the name of the region, interval or gene that a row matches.
	// A record then comes once for each that it matches.
	Label bool
	// ByPos makes a record match only if its POS is in a region.
	ByPos bool

	// given has the intervals of all those by the index of the store's contig. It is nil for the whole store.
	given map[int][]*contigRegions
}

// gatherRegions sets given.
func (q *query) gatherRegions(ctx context.Context) error {
	if q.Flank < 0 || q.Flank > 0 && q.Genes == nil {
		return invalid("--flank widens genes: give it a length that is not negative, with --gene")
	}
	if q.Regions == nil && q.RegionFiles == nil && q.Genes == nil {
		return nil
	}
	var listed regionSet
	for _, r := range q.Regions {
		if r.Start < 0 || r.last() < r.Start {
			return invalid("region %s:%d-%d ends before it starts, or starts below 0", r.Contig, r.Start, r.End)
		}
		listed.addRegion(r)
	}
	for _, contig := range listed.contigs {
		if len(q.store.spellingsOf(contig.name)) == 0 {
			return q.store.unknownContig(contig.name)
		}
	}
	if err := q.addGenes(ctx, &listed); err != nil {
		return err
	}
	all := listed.contigs
	for _, file := range q.RegionFiles {
		if err := file.check(q); err != nil {
			return err
		}
		all = append(all, file.regions.contigs...)
	}
	q.given = map[int][]*contigRegions{}
	for _, contig := range all {
		for _, i := range q.store.spellingsOf(contig.name) {
			q.given[i] = append(q.given[i], contig)
		}
	}
	return nil
}

// chooseTargets turns the regions into the plan's targets.
func (q *query) chooseTargets(ctx context.Context) error {
	if err := q.gatherRegions(ctx); err != nil {
		return err
	}
	snapshot := q.store.snapshot
	intervals := map[int][]scan.Interval{}
	for i, lists := range q.given {
		for _, list := range lists {
			intervals[i] = append(intervals[i], list.intervals...)
		}
	}
	for i := 0; q.given == nil && i < len(snapshot.Contigs); i++ {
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
