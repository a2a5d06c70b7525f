package allele

// Tally sums the verdicts of some samples on one allele.
type Tally struct {
	// Count is the copies of the allele, and Called all called copies.
	Count, Called int64
	// Unknown is the number of samples without information.
	Unknown int64
}

func (t *Tally) add(v *Verdict, samples int) {
	t.Count, t.Called = t.Count+int64(v.Count*samples), t.Called+int64(v.Called*samples)
	if v.Status == Unknown {
		t.Unknown += int64(samples)
	}
}

// Tally sums all samples' verdicts on the allele that was last yielded. It may overwrite scratch, which has
// an entry for each sample.
func (s *Sweeper) Tally(f *Found, scratch []int32) (t Tally) {
	record, table, sole := s.sole(f)
	if !sole {
		s.Decide(f, Decisions{Codes: scratch})
		return s.Sum(scratch)
	}
	// Most of a cohort has the same genotype, so its calls are taken in runs.
	for codes := s.codesOf(record); len(codes) > 0; {
		n := runLength(codes)
		t.add(&s.All[table[codes[0]]], n)
		codes = codes[n:]
	}
	return t
}

// Sum tallies verdicts.
func (v *Verdicts) Sum(codes []int32) (t Tally) {
	for len(codes) > 0 {
		n := runLength(codes)
		t.add(&v.All[codes[0]], n)
		codes = codes[n:]
	}
	return t
}

// SumGroups tallies each sample's verdict in its group.
func (v *Verdicts) SumGroups(codes, groups []int32, tallies []Tally) {
	clear(tallies)
	for sample, code := range codes {
		tallies[groups[sample]].add(&v.All[code], 1)
	}
}

func runLength(codes []int32) int {
	for i, code := range codes {
		if code != codes[0] {
			return i
		}
	}
	return len(codes)
}
