package ingest

import (
	"context"
	"hash/maphash"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// compareStudy makes the assays and gene models again in a temporary folder, and compares them with the store's.
// Their files and archived copies must have passed their checksums.
func (v *verifier) compareStudy(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "vcf2pq-verify-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	staging, _, err := store.Scratch(ctx, v.dir, scratch)
	if err != nil {
		return err
	}
	defer func() { _ = staging.Close() }()
	j, err := newJob(staging, v.state, v.options)
	if err != nil {
		return err
	}
	for _, name := range assay.Names(&v.state.Details) {
		v.reportTable(j.compareAssay(ctx, v.state, name, v.seed))
	}
	v.reportTable(j.compareGenes(ctx, v.state))
	return context.Cause(ctx)
}

func (j *job) compareGenes(ctx context.Context, state *store.State) error {
	at := slices.IndexFunc(state.Attachments, func(a store.Attachment) bool { return a.Kind == store.KindGenes })
	if at < 0 {
		return nil
	}
	again := &store.State{Details: store.Details{Origins: state.Origins}}
	if err := j.rebuildGenes(ctx, again); err != nil {
		return err
	}
	if stored := state.Attachments[at]; !slices.ContainsFunc(again.Attachments, func(a store.Attachment) bool { return a.Size == stored.Size && a.Sum == stored.Sum }) {
		return damaged(stored.Path, "the gene models differ from those of their archived file")
	}
	return nil
}

func (j *job) compareAssay(ctx context.Context, state *store.State, name string, seed maphash.Seed) error {
	sources, err := recordedAssaySources(state, name)
	if err != nil {
		return err
	}
	again, err := j.convertAssay(ctx, state, sources, "")
	if err != nil {
		return err
	}
	want, err := j.digestAssay(ctx, seed, again)
	if err != nil {
		return err
	}
	got, err := j.digestAssay(ctx, seed, assay.Attachments(&state.Details, name)...)
	if err == nil && got != want {
		return damaged("assays/"+name, "its values differ from those of its archived files")
	}
	return err
}

// siblingSuffix ends the name of a sibling column, which depends on the sources that an assay once had.
var siblingSuffix = regexp.MustCompile(`(_[0-9]+)+$`)

// digestAssay sums a hash of each row. It depends neither on the order of rows and columns,
// nor on columns that are all NULL, nor on whether integers were promoted.
func (j *job) digestAssay(ctx context.Context, seed maphash.Seed, attachments ...store.Attachment) (sum uint64, err error) {
	files, err := assay.OpenFiles(ctx, j.staging, attachments...)
	if err != nil {
		return 0, err
	}
	a, g := assay.Assay{Columns: files[0].Columns, Files: files}, digester{seed: seed}
	columns, names := make([]int, len(a.Columns)), make([]uint64, len(a.Columns))
	for i, c := range a.Columns {
		columns[i], names[i] = i, maphash.String(seed, siblingSuffix.ReplaceAllString(strings.ToLower(c.Name), ""))
	}
	err = a.Read(ctx, nil, columns, func(vectors []columnar.Vector, rows int) error {
		for row := range rows {
			var cells uint64
			for i := range vectors {
				t, x := a.Columns[i].Type, vectors[i].At(row)
				if x == columnar.Null {
					continue
				} else if t == columnar.Int64 {
					t, x = columnar.Double, columnar.DoubleValue(float64(x.Int()))
				}
				cells += mix(names[i], g.value(t, &vectors[i], x))
			}
			sum += mix(cells, 1)
		}
		return nil
	})
	return sum, err
}
