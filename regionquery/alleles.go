package regionquery

import (
	"context"
	"slices"
)

// PerAllele is the part of a [Query] that asks about single alleles across all samples, by the rules
// in docs/alleles.md. At most one of Split, Matrix and Freq may be set.
type PerAllele struct {
	// Split gives one row per allele and sample. A region that names an allele implies it, as does Annotate.
	Split bool
	// Matrix gives one row per allele, with each sample's copies of it in a column.
	Matrix bool
	// Freq gives one row per allele, with AC, AN, AF and the number of samples that are unknown.
	Freq bool
	// Unknown says how samples without information count.
	Unknown UnknownRule
	// Annotate adds columns from other stores.
	Annotate []Annotation
}

// UnknownRule says how a sample counts for an allele of which its files say nothing.
type UnknownRule int

// The rules.
const (
	// LeaveUnknown leaves it missing. Freq refuses where that would bias a frequency.
	LeaveUnknown UnknownRule = iota
	// CalledOnly leaves it missing, and lets Freq count only the others.
	CalledOnly
	// MissingToRef counts it as 0/0.
	MissingToRef
)

// perAllele reports whether the query's result is made of single alleles.
func (q *query) perAllele() bool {
	return q.Split || q.Matrix || q.Freq || q.Unknown != LeaveUnknown || len(q.Annotate) > 0 ||
		slices.ContainsFunc(q.Regions, Region.namesAllele)
}

func (r Region) namesAllele() bool { return r.Ref != "" || r.Alt != "" }

func (q *query) checkPerAllele() error {
	switch {
	case q.Split && q.Matrix || q.Split && q.Freq || q.Matrix && q.Freq:
		return invalid("choose one of --split, --matrix and --freq")
	case q.Matrix && q.DropGenotypes:
		return invalid("--matrix is made of genotypes, which -G drops")
	case q.Unknown == CalledOnly && !q.Freq:
		return invalid("--called-only goes with --freq")
	}
	return nil
}

// result returns the rows that the query asks for.
func (q *query) result(ctx context.Context) (result, error) {
	if !q.perAllele() {
		return q.plainResult(ctx)
	}
	s, err := q.newAlleleScan(ctx)
	if err != nil {
		return result{}, err
	}
	return s.result(ctx)
}
