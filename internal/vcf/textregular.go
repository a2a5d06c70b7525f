package vcf

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
)

// Most calls of a joint-called cohort are regular: a diploid genotype, then as many small integers as FORMAT's keys
// should have. This file is a shortcut past parseCall that stores runs of them a column at a time.

// regular is the parser's state for one line's regular calls.
type regular struct {
	number.Tokens
	next int // the first token that was not passed yet
	// The marks of a regular call's tokens. The separator of its genotype is masked out.
	marks, masks [2]uint64
	length       int
	counts       []int // of each field after the genotype
	taken        int   // calls
}

const (
	leastRegularSamples = 16
	mostRegularBytes    = 4 << 20 // of a line, whose tokens take seven times as much
	// regularRest is how many lines of a layout do without the shortcut after one on which it did not pay.
	regularRest = 32
)

// beginRegular reports whether the line whose calls are in data[at:end] should be tried for regular ones.
func (p *Parser) beginRegular(l *layout, data []byte, at, end int) bool {
	if len(p.Header.Samples) < leastRegularSamples || l.genotype != 0 || len(l.fields) == 1 || p.Keep != nil || p.slow {
		return false
	}
	if end-at > mostRegularBytes {
		return false
	}
	if l.rest > 0 {
		l.rest--
		return false
	}
	r := &p.regular
	marks, masks := [16]byte{1: ':'}, [16]byte{1: 0xFF}
	r.length, r.counts = 2, r.counts[:0]
	for _, f := range l.fields[1:] {
		count := 1
		if f.list {
			count = max(f.count, p.counts[f.number])
		}
		if f.list && f.number == anyNumber {
			count = p.counts[perAllele] // as AD has, under an old header
		}
		if f.shortcut == inExtra || count == 0 || r.length+count > len(marks) {
			return false
		}
		for range count {
			marks[r.length], masks[r.length], r.length = ',', 0xFF, r.length+1
		}
		marks[r.length-1], r.counts = ':', append(r.counts, count)
	}
	marks[r.length-1] = '\t'
	for i := range r.marks {
		r.marks[i], r.masks[i] = number.Word(marks[:], 8*i), number.Word(masks[:], 8*i)
	}
	r.Cut(data, at+1, end)
	r.next, r.taken = 0, 0
	return true
}

func (p *Parser) endRegular(l *layout) {
	if 2*p.regular.taken < len(p.Header.Samples) {
		l.rest = regularRest
	}
}

// parseRegular stores up to limit regular calls that follow data[at], from the given row on.
// It returns how many, and the end of the last. The last call of a line is never among them.
func (p *Parser) parseRegular(l *layout, row int, data []byte, at, limit int) (calls, end int) {
	r := &p.regular
	for r.next < len(r.Ends) && int(r.Ends[r.next]) <= at {
		r.next++
	}
	calls = p.addRegularGenotypes(data, at, min(limit, (len(r.Ends)-r.next)/r.length))
	if calls == 0 {
		return 0, at
	}
	values, first := r.Values[r.next:r.next+calls*r.length], 2
	for i, f := range l.fields[1:] {
		v, count := f.vector, r.counts[i]
		if f.padTo(row); f.list {
			v.Ends = appendSteps(v.Ends, len(v.Values), count, calls)
		}
		from := len(v.Values)
		v.Values = slices.Grow(v.Values, calls*count)[:from+calls*count]
		for j := range count {
			copyStrided(v.Values[from+j:], count, values[first+j:], r.length)
		}
		if first += count; f.shortcut != asInt {
			(&columnar.Vector{Values: v.Values[from:]}).Promote()
		}
	}
	r.next, r.taken = r.next+calls*r.length, r.taken+calls
	return calls, int(r.Ends[r.next-1])
}

// addRegularGenotypes adds the genotypes of up to limit calls, for as long as they are regular, and returns how many.
func (p *Parser) addRegularGenotypes(data []byte, at, limit int) (n int) {
	r, b := &p.regular, p.Batch
	first, top := len(b.Codes), p.topAllele
	b.Codes = slices.Grow(b.Codes, limit)
	codes := b.Codes[first : first+limit]
	for token := r.next; n < len(codes); n++ {
		word := uint32(number.Word(data, at+1))
		known := &p.genotypes[genotypeSlot(word&0xFFFFFF)]
		// The genotype is known to be one, and its second token to end where it does.
		if (number.Word(r.Marks, token)&r.masks[0]^r.marks[0])|(number.Word(r.Marks, token+8)&r.masks[1]^r.marks[1]) != 0 ||
			known.word|':'<<24 != word || known.word >= 1<<24 || int(r.Ends[token+1]) != at+4 {
			break
		}
		token += r.length
		codes[n], top, at = known.code, max(top, known.top), int(r.Ends[token-1])
	}
	b.Codes, p.topAllele = b.Codes[:first+n], top
	return n
}

func appendSteps(ends []int32, from, step, times int) []int32 {
	ends = slices.Grow(ends, times)
	added := ends[len(ends) : len(ends)+times]
	for i := range added {
		from += step
		added[i] = int32(from)
	}
	return ends[:len(ends)+times]
}

//go:noinline
func copyStrided(dst []columnar.Value, dstStride int, src []uint16, srcStride int) {
	for to, from := uint(0), uint(0); to < uint(len(dst)) && from < uint(len(src)); to, from = to+uint(dstStride), from+uint(srcStride) {
		dst[to] = columnar.Value(src[from])
	}
}
