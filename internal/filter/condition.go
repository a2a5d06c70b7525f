package filter

import (
	"cmp"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/part"
)

// Condition gives a verdict on each record and, if it looks at calls, another on each call.
// It is one test, or an operator with its operands. It is never changed once it is made.
type Condition struct {
	join        operator
	left, right *Condition

	// perCall says that it looks at calls, and samples at which.
	perCall bool
	samples *sampleChoice
	// chosenOnly says that it must not see the samples that a query leaves out.
	chosenOnly bool
	columns    part.Columns

	// test sets pass for each call if perCall is set, and else for each record.
	test func(e *Evaluator, b *batch.Batch, pass []bool)
	// mayPass, if set, reports false for a block in which nothing passes the test.
	mayPass func(*part.Block) bool
}

func joined(op operator, left, right *Condition) *Condition {
	c := &Condition{join: op, left: left, right: right, perCall: left.perCall || right.perCall, columns: left.columns.Union(right.columns)}
	switch {
	case !right.perCall:
		c.samples = left.samples
	case !left.perCall:
		c.samples = right.samples
	default:
		c.samples = left.samples.union(right.samples)
	}
	return c
}

// Exclude returns the opposite of a condition, as -e asks: it passes the records that c fails,
// and the calls that c fails.
func Exclude(c *Condition) *Condition {
	return &Condition{join: not, left: c, perCall: c.perCall, samples: c.samples, columns: c.columns}
}

// necessary returns a condition that needs no calls and passes every record that c does, or nil if there is none.
func (c *Condition) necessary() *Condition {
	switch {
	case !c.perCall:
		return c
	case c.join == noOperator || c.join == not:
		return nil
	}
	left, right := c.left.necessary(), c.right.necessary()
	switch {
	case left != nil && right != nil:
		return joined(c.join, left, right)
	case !c.join.needsBoth():
		return nil
	}
	return cmp.Or(left, right)
}

// pruner returns a test that reports false for a block in which nothing passes, or nil if bounds cannot tell.
func (c *Condition) pruner() func(*part.Block) bool {
	if c.join == noOperator || c.join == not {
		return c.mayPass
	}
	left, right := c.left.pruner(), c.right.pruner()
	switch {
	case c.join.needsBoth():
		return Both(left, right)
	case left == nil || right == nil:
		return nil
	}
	return func(b *part.Block) bool { return left(b) || right(b) }
}

// Both returns a test of blocks that wants two others to pass. Nil stands for one that always does.
func Both(first, second func(*part.Block) bool) func(*part.Block) bool {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(b *part.Block) bool { return first(b) && second(b) }
}

// samplesNeeded returns how many samples there must be for each number in a subscript to name one.
func (c *Condition) samplesNeeded() int {
	switch {
	case c == nil:
		return 0
	case c.join == noOperator && c.samples != nil:
		return c.samples.numbers.needed()
	}
	return max(c.left.samplesNeeded(), c.right.samplesNeeded())
}

// Filter is conditions that must all hold.
type Filter []*Condition

// Columns returns what a batch must have for the filter.
func (f Filter) Columns() (columns part.Columns) {
	for _, c := range f {
		columns = columns.Union(c.columns)
	}
	return columns
}

// PerCall reports whether the filter looks at calls.
func (f Filter) PerCall() bool {
	return slices.ContainsFunc(f, func(c *Condition) bool { return c.perCall })
}

// SamplesNeeded returns how many samples there must be for each number in a subscript to name one.
func (f Filter) SamplesNeeded() (n int) {
	for _, c := range f {
		n = max(n, c.samplesNeeded())
	}
	return n
}

// MayMatch returns a test that reports false for a block in which nothing passes, or nil if bounds cannot tell.
func (f Filter) MayMatch() (mayMatch func(*part.Block) bool) {
	for _, c := range f {
		mayMatch = Both(mayMatch, c.pruner())
	}
	return mayMatch
}

// SplitAtCalls returns a filter that needs no calls, and what is left to apply to the records that pass it.
func (f Filter) SplitAtCalls() (first, rest Filter) {
	for _, c := range f {
		if necessary := c.necessary(); necessary != nil {
			first = append(first, necessary)
		}
		if c.perCall {
			rest = append(rest, c)
		}
	}
	return first, rest
}

// SplitAtSubset returns what bcftools view applies before it drops samples, and what after.
func (f Filter) SplitAtSubset() (before, after Filter) {
	for _, c := range f {
		if c.chosenOnly {
			after = append(after, c)
		} else {
			before = append(before, c)
		}
	}
	return before, after
}
