package allele

import "github.com/vcf2pq/vcf2pq/internal/columnar"

// Tally sums the verdicts of some samples on one allele.
type Tally struct {
	// Count is the copies of the allele, and Called all called copies.
	Count, Called int64
	// Unknown is the number of samples without information.
	Unknown int64
}

// Tally sums all samples' verdicts on the allele that was last yielded. It may overwrite scratch, which has
// an entry for each sample.
func (s *Sweeper) Tally(f *Found, scratch []int32) Tally {
	record, table, sole := s.sole(f)
	if !sole || len(table) > s.samples {
		s.Decide(f, Decisions{Codes: scratch})
		return s.Sum(scratch)
	}
	s.byGenotype = s.byGenotype[:0]
	for _, code := range table {
		s.byGenotype = append(s.byGenotype, s.weights[code])
	}
	return weighAll(s.codesOf(record), s.byGenotype)
}

// Sum tallies verdicts.
func (v *Verdicts) Sum(codes []int32) Tally { return weighAll(codes, v.weights) }

// weight is a verdict as one number, of which those of a stride can be added: whether it is unknown,
// and then its count and its called copies in weightBits each.
type weight uint64

const stride, weightBits = columnar.Stride, 24

func (v Verdict) weight() weight {
	w := weight(v.Count)<<weightBits | weight(v.Called)
	if v.Status == Unknown {
		w |= 1 << (2 * weightBits)
	}
	return w
}

func (t *Tally) add(w weight) {
	const mask = 1<<weightBits - 1
	t.Unknown, t.Count, t.Called = t.Unknown+int64(w>>(2*weightBits)), t.Count+int64(w>>weightBits&mask), t.Called+int64(w&mask)
}

func weighAll(codes []int32, weights []weight) (t Tally) {
	for len(codes) > 0 {
		n, sum := min(len(codes), stride), weight(0)
		if columnar.Uniform(codes) {
			sum = stride * weights[codes[0]]
		} else {
			for _, code := range codes[:n] {
				sum += weights[code]
			}
		}
		t.add(sum)
		codes = codes[n:]
	}
	return t
}

// SumGroups tallies each sample's verdict in its group.
func (v *Verdicts) SumGroups(codes, groups []int32, tallies []Tally) {
	clear(tallies)
	for sample, code := range codes {
		tallies[groups[sample]].add(v.weights[code])
	}
}
