package allele

import (
	"iter"
	"math"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Found is an allele with the records that list it.
type Found struct {
	Allele
	// Listings is in key order. A record that lists the allele twice is there twice.
	Listings []Listing
	// First is the first listing whose record passes.
	First Listing
}

// Listing is a place in a record's ALT. Numbers start at 1, as in a genotype.
type Listing struct {
	Record, Number int32
}

// Sweeper walks chunks allele by allele. Each goroutine needs its own.
type Sweeper struct {
	Verdicts
	// Disagreements counts the calls that differ, in their copies of an allele, from another call of the same sample.
	Disagreements int64

	samples int
	chunk   *Chunk
	// blocks has the blocks that began at or before the current position, and variants that position's other records.
	blocks, variants []int32
	found            []Found
	wanted           []int
	byKey            map[string]int
	key              []byte
	numbers          []int16
	byGenotype       []weight
	// inOrder says whether the list of samples that starts at checked ascends.
	checked *int32
	inOrder bool
}

// NewSweeper returns a sweeper for the given number of chosen samples.
// With missingToRef, a sample without information is still [Unknown], but counts as 0/0.
func NewSweeper(samples int, missingToRef bool) *Sweeper {
	s := &Sweeper{samples: samples, byKey: map[string]int{}}
	s.init(missingToRef)
	return s
}

// Alleles yields the wanted alleles of one of a chunk's pieces. Each is valid until the next is yielded,
// and its Ref and Alt for as long as the chunk.
func (s *Sweeper) Alleles(c *Chunk, piece columnar.Span) iter.Seq[*Found] {
	return func(yield func(*Found) bool) {
		b := c.Batch
		s.chunk, s.blocks = c, s.blocks[:0]
		s.forgetBatch()
		start := b.Pos(int(c.Order[piece.Start]))
		for _, record := range c.Order[:piece.Start] {
			if b.End(int(record)) >= start && IsBlock(b, int(record)) {
				s.blocks = append(s.blocks, record)
			}
		}
		for order := c.Order[piece.Start:piece.End]; len(order) > 0; {
			s.variants = s.variants[:0]
			for pos := b.Pos(int(order[0])); len(order) > 0 && b.Pos(int(order[0])) == pos; order = order[1:] {
				if IsBlock(b, int(order[0])) {
					s.blocks = append(s.blocks, order[0])
				} else {
					s.variants = append(s.variants, order[0])
				}
			}
			s.collect()
			for _, i := range s.wanted {
				if !yield(&s.found[i]) {
					return
				}
			}
		}
	}
}

// collect finds the alleles of the current position.
func (s *Sweeper) collect() {
	if len(s.byKey) > 0 {
		clear(s.byKey)
	}
	s.found, s.wanted = s.found[:0], s.wanted[:0]
	for _, record := range s.variants {
		for number, a := range Listed(s.chunk.Batch, int(record)) {
			at := s.place(a)
			f, listing := &s.found[at], Listing{record, number}
			if f.Listings = append(f.Listings, listing); f.First.Number == 0 && s.chunk.Wants(listing) {
				f.First, s.wanted = listing, append(s.wanted, at)
			}
		}
	}
}

// searched is how many alleles of a position are found by comparing. Those after them go in a map.
const searched = 16

// place returns the index of an allele in found, adding it if it is new.
func (s *Sweeper) place(a Allele) int {
	n := len(s.found)
	for i := range min(n, searched) {
		if s.found[i].Equal(&a) {
			return i
		}
	}
	if n >= searched {
		s.key = a.AppendKey(s.key[:0])
		if i, known := s.byKey[string(s.key)]; known {
			return i
		}
		s.byKey[string(s.key)] = n
	}
	s.found = slices.Grow(s.found, 1)[:n+1]
	s.found[n] = Found{Allele: a, Listings: s.found[n].Listings[:0]}
	return n
}

// Decisions has an entry for each chosen sample.
type Decisions struct {
	// Codes has the index of each sample's verdict.
	Codes []int32
	// Records and Calls, unless they are nil, have the record and call that gave the verdict, or -1.
	Records, Calls []int32
}

// Decide fills d for the allele that was last yielded.
func (s *Sweeper) Decide(f *Found, d Decisions) {
	if record, table, sole := s.sole(f); sole && d.Calls == nil {
		s.translate(d.Codes, record, table)
		return
	}
	clear(d.Codes)
	columnar.Fill(d.Records, -1)
	columnar.Fill(d.Calls, -1)
	b, settled := s.chunk.Batch, Symbolic(f.Alt)
	for listings := f.Listings; len(listings) > 0; {
		record := listings[0].Record
		for s.numbers = s.numbers[:0]; len(listings) > 0 && listings[0].Record == record; listings = listings[1:] {
			s.addNumber(int(listings[0].Number))
		}
		s.weigh(record, s.table(b, lists, s.numbers), d)
		settled = settled || len(s.chunk.Records[record].Samples) == s.samples
	}
	if settled {
		return
	}
	// Blocks and other records are weighed together, in key order, since either may give a no-call.
	s.blocks = slices.DeleteFunc(s.blocks, func(record int32) bool { return b.End(int(record)) < f.Pos })
	blocks, listings, covering := s.blocks, f.Listings, s.table(b, covers, nil)
	for _, record := range s.variants {
		if len(listings) > 0 && listings[0].Record == record {
			for len(listings) > 0 && listings[0].Record == record {
				listings = listings[1:]
			}
			continue
		}
		for ; len(blocks) > 0 && s.before(blocks[0], record); blocks = blocks[1:] {
			s.weigh(blocks[0], covering, d)
		}
		if s.findUnspecified(record) {
			s.weigh(record, s.table(b, beside, s.numbers), d)
		}
	}
	for _, record := range blocks {
		s.weigh(record, covering, d)
	}
}

// translate sets each sample's entry to what a table has for its genotype in a record that has every sample.
func (s *Sweeper) translate(dst []int32, record int32, table []int32) {
	codes, samples := s.codesOf(record), s.chunk.Records[record].Samples
	// The records of a source share their list of samples, so its order is checked once.
	if len(samples) > 0 && &samples[0] != s.checked {
		s.checked, s.inOrder = &samples[0], slices.IsSorted(samples)
	}
	if !s.inOrder {
		for i, sample := range samples {
			dst[sample] = table[codes[i]]
		}
		return
	}
	for run := range slices.Chunk(codes[:len(samples)], stride) {
		to := dst[:len(run)]
		if dst = dst[len(run):]; columnar.Uniform(run) {
			columnar.Fill(to, table[run[0]])
			continue
		}
		for i, code := range run {
			to[i] = table[code]
		}
	}
}

// before reports whether one record precedes another in the chunk's Order, which runs to the end of the batch
// and then on from its start.
func (s *Sweeper) before(a, b int32) bool {
	first := s.chunk.Order[0]
	return uint32(a-first) < uint32(b-first)
}

// sole returns the one record that lists the allele, with its table, if that record has every sample.
func (s *Sweeper) sole(f *Found) (record int32, table []int32, ok bool) {
	listing := f.Listings[0]
	if len(f.Listings) > 1 || len(s.chunk.Records[listing.Record].Samples) < s.samples {
		return 0, nil, false
	}
	s.numbers = s.numbers[:0]
	s.addNumber(int(listing.Number))
	return listing.Record, s.table(s.chunk.Batch, lists, s.numbers), true
}

// addNumber adds an ALT number to numbers, unless no genotype can name it.
func (s *Sweeper) addNumber(number int) {
	if number <= math.MaxInt16 {
		s.numbers = append(s.numbers, int16(number))
	}
}

// findUnspecified sets numbers to those of a record's <*> and <NON_REF>, and reports whether it has a sequence allele.
func (s *Sweeper) findUnspecified(record int32) (sequence bool) {
	alts := &s.chunk.Batch.Variants[schema.Alt]
	s.numbers = s.numbers[:0]
	for i, x := range alts.List(int(record)) {
		if alt := alts.Text(x); schema.Unspecified(alt) {
			s.addNumber(i + 1)
		} else if x != columnar.Null && !Symbolic(alt) {
			sequence = true
		}
	}
	return sequence
}

func (s *Sweeper) codesOf(record int32) []int32 {
	calls := s.chunk.Batch.CallSpan(int(record))
	return s.chunk.Batch.Codes[calls.Start:calls.End]
}

// weigh lets a record's calls speak for the samples that have nothing better.
func (s *Sweeper) weigh(record int32, table []int32, d Decisions) {
	first := s.chunk.Batch.CallSpan(int(record)).Start
	codes := s.chunk.Batch.Codes[first:]
	for i, sample := range s.chunk.Records[record].Samples {
		code, old := table[codes[i]], d.Codes[sample]
		if old != 0 {
			if v, w := &s.All[code], &s.All[old]; v.Count != w.Count && v.Listed && v.Status == Called && w.Status == Called {
				s.Disagreements++
			}
			if s.ranks[code] <= s.ranks[old] {
				continue
			}
		}
		if d.Codes[sample] = code; d.Calls != nil {
			d.Records[sample], d.Calls[sample] = record, int32(first+i)
		}
	}
}
