package regionquery

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// window is some alleles of one contig, with what the scan needs to know of them.
type window struct {
	*alleleScan
	sweeper *allele.Sweeper
	chunk   *sharedChunk
	alleles []windowAllele
	// decisions has each allele's entries for all samples, one allele after another.
	decisions allele.Decisions
	// altNumbers has, for each of those, the allele's number in the record that decided, or 0.
	altNumbers []int32
	// tallies has each allele's tally, or its tallies for all groups.
	tallies []allele.Tally
	// annotated has the chunk's annotations, by annotator.
	annotated []annotations

	byRecord []int32
}

type windowAllele struct {
	allele.Allele
	first allele.Listing
	// named is the first record that lists the allele and has an ID, or -1.
	named int32
}

func (w *window) chrom() []byte { return w.spelling(w.chunk.Batch.Chrom(0)) }

// codesOf returns the index of each sample's verdict on an allele.
func (w *window) codesOf(i int) []int32 {
	return w.decisions.Codes[i*len(w.samples) : (i+1)*len(w.samples)]
}

func (w *window) fill(chunk *sharedChunk, piece columnar.Span) (err error) {
	w.chunk, w.alleles, w.tallies = chunk, w.alleles[:0], w.tallies[:0]
	if w.needs.verdicts {
		// Most records list one allele, and growing by steps would touch several times the memory.
		w.decisions.Codes = slices.Grow(w.decisions.Codes[:0], min((piece.End-piece.Start)*len(w.samples), windowCells))
	}
	wanted := w.wanted.on(string(chunk.Batch.Chrom(0)))
	for f := range w.sweeper.Alleles(&chunk.Chunk, piece) {
		if wanted(&f.Allele) && w.keeps(&f.Allele) && (!w.decides() || w.decide(f)) {
			w.alleles = append(w.alleles, windowAllele{f.Allele, f.First, w.namer(f)})
		}
	}
	w.disagreements.Add(w.sweeper.Disagreements)
	if w.sweeper.Disagreements = 0; len(w.alleles) > 0 {
		w.annotated, err = chunk.annotations()
	}
	return err
}

func (w *window) namer(f *allele.Found) int32 {
	ids := &w.chunk.Batch.Variants[schema.ID]
	for _, listing := range f.Listings {
		if w.chunk.Wants(listing) && ids.At(int(listing.Record)) != columnar.Null {
			return listing.Record
		}
	}
	return -1
}

// decide adds what the scan needs of the next allele, and reports whether the allele is kept.
func (w *window) decide(f *allele.Found) bool {
	needs, start := &w.needs, 0
	if needs.verdicts {
		start = len(w.alleles) * len(w.samples)
	}
	next := func(all *[]int32) []int32 {
		*all = slices.Grow((*all)[:start], len(w.samples))[:start+len(w.samples)]
		return (*all)[start:]
	}
	d := allele.Decisions{Codes: next(&w.decisions.Codes)}
	if needs.origins {
		d.Records, d.Calls = next(&w.decisions.Records), next(&w.decisions.Calls)
	}
	var total allele.Tally
	if !needs.verdicts && needs.groups == nil {
		total = w.sweeper.Tally(f, d.Codes)
	} else if w.sweeper.Decide(f, d); w.carriers || needs.tallies && needs.groups == nil {
		total = w.sweeper.Sum(d.Codes)
	}
	switch {
	case w.carriers && total.Count == 0:
		return false
	case needs.groups != nil:
		at := len(w.tallies)
		w.tallies = slices.Grow(w.tallies, needs.groupCount)[:at+needs.groupCount]
		w.sweeper.SumGroups(d.Codes, needs.groups, w.tallies[at:])
	case needs.tallies:
		w.tallies = append(w.tallies, total)
	}
	if needs.origins {
		w.findNumbers(f, d.Records, next(&w.altNumbers))
	}
	return true
}

// findNumbers sets the allele's number in each of the records.
func (w *window) findNumbers(f *allele.Found, records, numbers []int32) {
	if n := w.chunk.Batch.Records + 1; len(w.byRecord) < n {
		w.byRecord = make([]int32, n)
	}
	for _, listing := range slices.Backward(f.Listings) {
		w.byRecord[listing.Record+1] = listing.Number
	}
	for i, record := range records {
		numbers[i] = w.byRecord[record+1]
	}
	for _, listing := range f.Listings {
		w.byRecord[listing.Record+1] = 0
	}
}
