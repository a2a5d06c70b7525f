package regionquery

import (
	"cmp"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/interval"
	"github.com/vcf2pq/vcf2pq/internal/scan"
)

// regionSet is intervals by contig, as they were given. It holds no pointer per interval,
// so that a million of them cost the garbage collector nothing.
type regionSet struct {
	contigs []*contigRegions // as first seen
	byName  map[string]*contigRegions
	last    *contigRegions
}

type contigRegions struct {
	name      string
	intervals []scan.Interval
	// names has the intervals' names end to end, and nameEnds the end of each. Intervals past its end have none.
	names    []byte
	nameEnds []int
	// alleles has, by the index of its interval, the allele that a region names.
	alleles map[int]alleleName
}

// addRegion adds a region. One that names an allele, and has no name of its own, is called as it is typed.
func (s *regionSet) addRegion(r Region) {
	if !r.namesAllele() {
		s.add(r.interval())
		return
	}
	r.Name = cmp.Or(r.Name, r.alleleText())
	if s.add(r.interval()); s.last.alleles == nil {
		s.last.alleles = map[int]alleleName{}
	}
	s.last.alleles[len(s.last.intervals)-1] = r.alleleName()
}

func (s *regionSet) add(next interval.Interval) {
	if s.last == nil || s.last.name != next.Contig {
		if s.byName == nil {
			s.byName = map[string]*contigRegions{}
		}
		if s.last = s.byName[next.Contig]; s.last == nil {
			s.last = &contigRegions{name: strings.Clone(next.Contig)}
			s.byName[s.last.name], s.contigs = s.last, append(s.contigs, s.last)
		}
	}
	c := s.last
	if next.Name != "" {
		for len(c.nameEnds) < len(c.intervals) {
			c.nameEnds = append(c.nameEnds, len(c.names))
		}
		c.names = append(c.names, next.Name...)
		c.nameEnds = append(c.nameEnds, len(c.names))
	}
	c.intervals = append(c.intervals, scan.Interval{Start: next.Start, End: next.End})
}

// nameOf returns the name of an interval, which is empty if it has none.
func (c *contigRegions) nameOf(i int) []byte {
	switch {
	case i >= len(c.nameEnds):
		return nil
	case i == 0:
		return c.names[:c.nameEnds[0]]
	}
	return c.names[c.nameEnds[i-1]:c.nameEnds[i]]
}
