package interval

import (
	"cmp"
	"math"
	"slices"
)

// Entry is an interval of one contig, with a number of the caller's.
type Entry struct {
	Start, End int64
	Number     int
}

// Tree finds the entries that overlap a span. It is a sorted list read as a binary tree, whose root is its middle.
// It is safe for concurrent use.
type Tree struct {
	entries []Entry
	reach   []int64 // the furthest end in each entry's subtree
}

// NewTree returns a tree of the entries, which it sorts and keeps.
func NewTree(entries []Entry) *Tree {
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End), cmp.Compare(a.Number, b.Number))
	})
	t := &Tree{entries, make([]int64, len(entries))}
	t.measure(0, len(entries))
	return t
}

func (t *Tree) measure(low, high int) int64 {
	if low == high {
		return math.MinInt64
	}
	root := (low + high) / 2
	t.reach[root] = max(t.entries[root].End, t.measure(low, root), t.measure(root+1, high))
	return t.reach[root]
}

// AppendOverlaps appends the entries that share a base with start to end, by start, then end, then number.
func (t *Tree) AppendOverlaps(dst []Entry, start, end int64) []Entry {
	return t.search(dst, 0, len(t.entries), start, end)
}

func (t *Tree) search(dst []Entry, low, high int, start, end int64) []Entry {
	for low < high {
		root := (low + high) / 2
		if t.reach[root] < start || t.entries[low].Start > end {
			break
		}
		dst = t.search(dst, low, root, start, end)
		if e := t.entries[root]; e.Start <= end && e.End >= start {
			dst = append(dst, e)
		}
		low = root + 1
	}
	return dst
}
