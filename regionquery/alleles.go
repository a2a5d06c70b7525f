package regionquery

import (
	"context"
	"slices"
)

// PerAllele is the part of a [Query] that asks about single alleles across all samples, by the rules
// in docs/alleles.md. At most one of Split, Matrix, Freq and Summary may be set.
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

	// Join adds assays' values to each call, or to each row of Split. See docs/joins.md.
	Join []Assay
	// Summary gives one row per allele, feature of Join and genotype, with the spread of the samples' values.
	Summary bool
	// Plot, if set, implies Summary and is given its box plot once all rows are out.
	Plot func(svg []byte) error
	// By, if it has a Name, groups Freq by the one column of a sample sheet that it names.
	By Assay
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

// perAllele reports whether the query has any of PerAllele, or a region that names an allele.
func (q *query) perAllele() bool { return q.splits() || len(q.Join) > 0 }

// splits reports whether the query's result is made of single alleles.
func (q *query) splits() bool {
	return q.Split || q.Matrix || q.Freq || q.summarizes() || q.By.Name != "" || q.Unknown != LeaveUnknown || len(q.Annotate) > 0 ||
		slices.ContainsFunc(q.Regions, Region.namesAllele)
}

func (q *query) summarizes() bool { return q.Summary || q.Plot != nil }

func (r Region) namesAllele() bool { return r.Ref != "" || r.Alt != "" }

func (q *query) checkPerAllele() error {
	shapes := slices.DeleteFunc([]bool{q.Split, q.Matrix, q.Freq, q.summarizes()}, func(set bool) bool { return !set })
	switch joins := len(q.Join) > 0; {
	case len(shapes) > 1:
		return invalid("choose one of --split, --matrix, --freq, and --summary or --plot")
	case q.Matrix && q.DropGenotypes:
		return invalid("--matrix is made of genotypes, which -G drops")
	case q.Unknown == CalledOnly && !q.Freq:
		return invalid("--called-only goes with --freq")
	case q.By.Name != "" && (!q.Freq || len(q.By.Features) != 1):
		return invalid("--by goes with --freq, and takes a sample sheet and one column, as in --freq --by panel:population")
	case q.summarizes() && !joins:
		return invalid("--summary and --plot describe an assay: name it with --join")
	case joins && (q.Matrix || q.Freq || q.DropGenotypes):
		return invalid("--join needs a row for each sample, so it cannot go with --matrix, --freq or -G; for frequencies by group, use --freq --by")
	}
	return nil
}

// result returns the rows that the query asks for.
func (q *query) result(ctx context.Context) (r result, err error) {
	if err := q.checkPerAllele(); err != nil {
		return r, err
	}
	joins := len(q.Join) > 0 && !q.summarizes()
	if joins {
		q.takeAssayColumns()
	}
	if q.splits() {
		r, err = q.alleleResult(ctx, joins)
	} else {
		if joins {
			q.Columns = append(slices.Clip(q.columnNames()), "sample_id")
		}
		r, err = q.plainResult(ctx)
	}
	if err != nil || !joins {
		return r, err
	}
	return q.joinAssays(ctx, r)
}
