package filter

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// indexes is the elements or samples that a subscript chooses. Nil is all of them.
type indexes []indexRange

type indexRange struct {
	first, last int
}

const openEnd = math.MaxInt32

// parseIndexes reads a subscript such as 0, *, 1- or 0,2-4.
func parseIndexes(text string) (chosen indexes, ok bool) {
	if text == "" || text == "*" {
		return nil, true
	}
	for part := range strings.SplitSeq(text, ",") {
		from, to, ranged := strings.Cut(part, "-")
		first, err := strconv.ParseUint(from, 10, 30)
		last := first
		if err == nil && to != "" {
			last, err = strconv.ParseUint(to, 10, 30)
		} else if ranged {
			last = openEnd
		}
		if err != nil || last < first {
			return nil, false
		}
		chosen = append(chosen, indexRange{int(first), int(last)})
	}
	return chosen, true
}

func (x indexes) has(i int) bool {
	for _, r := range x {
		if r.first <= i && i <= r.last {
			return true
		}
	}
	return x == nil
}

func (x indexes) single() bool { return len(x) == 1 && x[0].first == x[0].last }

// needed returns how long a list must be to have every index that is written out.
func (x indexes) needed() (n int) {
	for _, r := range x {
		if r.last != openEnd {
			n = max(n, r.last+1)
		}
		n = max(n, r.first+1)
	}
	return n
}

// sampleChoice is the samples that the subscripts of a condition choose, by number or by name.
// A nil choice is all of them.
type sampleChoice struct {
	numbers indexes
	names   []*textSet
}

func (c *sampleChoice) has(i int, id string) bool {
	return c.numbers != nil && c.numbers.has(i) || slices.ContainsFunc(c.names, func(s *textSet) bool { return s.has([]byte(id)) })
}

func (c *sampleChoice) union(other *sampleChoice) *sampleChoice {
	if c == nil || other == nil {
		return nil
	}
	return &sampleChoice{slices.Concat(c.numbers, other.numbers), slices.Concat(c.names, other.names)}
}
