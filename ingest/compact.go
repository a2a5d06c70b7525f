package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/schema"
)

// CompactOptions controls a compaction. The zero value is the default.
type CompactOptions struct {
	Resources
	// Layout defaults to the store's own. One that differs from it has every part rewritten.
	Layout
	// Progress, if set, is called one call at a time with the bytes of parts merged so far, and their total.
	Progress func(done, total int64)
}

// Compact merges the parts of each partition into few sorted ones, and the files of each small table and assay into one.
// It leaves alone what would not gain. No query's result changes, and other writers wait only for its commit.
func Compact(ctx context.Context, dir string, options CompactOptions) (*Change, error) {
	m, err := beginMaintenance(ctx, dir, Options{Resources: options.Resources, Layout: options.Layout, Progress: options.Progress})
	if err != nil {
		return nil, err
	}
	defer m.tx.Close()
	all := slices.ContainsFunc(m.base.Origins, func(o *store.Origin) bool {
		return o.Kind == store.KindVariants && options.over(recordedLayout(o)) != recordedLayout(o)
	})
	merged, err := m.mergeGroups(ctx, m.base, all)
	// A purge deletes parts at once. If that is not why one is gone, the second try says so.
	overtaken := errors.Is(err, fs.ErrNotExist)
	if err != nil && !overtaken {
		return nil, err
	}
	return m.commit(ctx, func(state *store.State) error {
		before := state.Paths()
		if overtaken || !applyGroups(state, merged) || all && state.Manifest != m.base.Manifest {
			if err := m.compactParts(ctx, state, all); err != nil {
				return err
			}
		}
		if all {
			m.recordLayout(state)
		}
		if err := m.compactAssays(ctx, state); err != nil {
			return err
		}
		if m.tx.RewriteTables = state.TablesAreSplit(); !all && !m.tx.RewriteTables && maps.Equal(before, state.Paths()) {
			return store.ErrNoChange
		}
		m.noteReplaced()
		return nil
	})
}

// group is parts that become one run.
type group struct {
	old, merged []part.Part
}

// compactParts merges the state's parts where that gains, or all of them.
func (j *job) compactParts(ctx context.Context, state *store.State, all bool) error {
	groups, err := j.mergeGroups(ctx, state, all)
	if err == nil {
		applyGroups(state, groups)
	}
	return err
}

// mergeGroups stages the merged parts of a state, which it does not change.
func (j *job) mergeGroups(ctx context.Context, state *store.State, all bool) ([]group, error) {
	var groups []group
	j.progress = progress{report: j.options.Progress}
	for _, parts := range groupParts(state.Parts, state.Schema, j.out.TargetSize, all) {
		groups, j.progress.total = append(groups, group{old: parts}), j.progress.total+partBytes(parts)
	}
	// The largest go first, so that the threads end together.
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(partBytes(b.old), partBytes(a.old)) })
	changes := unchanged(state)
	m := merge{schema: state.Schema, samples: func(id int32) *sampleChange { return changes[id] }}
	return groups, j.inParallel(ctx, len(groups), func(ctx context.Context, i int) (err error) {
		g := &groups[i]
		g.merged, err = j.merge(ctx, m, lanesOf(g.old))
		j.progress.add(int(partBytes(g.old)))
		return err
	})
}

func partBytes(parts []part.Part) (n int64) {
	for i := range parts {
		n += parts[i].Bytes[schema.Variants] + parts[i].Bytes[schema.Calls]
	}
	return n
}

// lanesOf deals parts into few sorted runs.
func lanesOf(parts []part.Part) (runs [][]part.Part) {
	pointers := make([]*part.Part, len(parts))
	for i := range parts {
		pointers[i] = &parts[i]
	}
	slices.SortStableFunc(pointers, func(a, b *part.Part) int { return cmp.Compare(a.MinPos, b.MinPos) })
	for _, lane := range scan.Lanes(pointers) {
		var run []part.Part
		for _, p := range lane {
			run = append(run, *p)
		}
		runs = append(runs, run)
	}
	return runs
}

// applyGroups puts merged parts in the place of the old ones, and reports whether it could for every group.
// It cannot where another commit has replaced an old part, as a removal or a new column does.
func applyGroups(state *store.State, groups []group) bool {
	live, whole := map[string]bool{}, true
	for _, p := range state.Parts {
		live[p.Name] = true
	}
	var merged []part.Part
	for _, g := range groups {
		if slices.ContainsFunc(g.old, func(p part.Part) bool { return !live[p.Name] }) {
			whole = false
			continue
		}
		for _, p := range g.old {
			delete(live, p.Name)
		}
		merged = append(merged, g.merged...)
	}
	state.Parts = append(slices.DeleteFunc(state.Parts, func(p part.Part) bool { return !live[p.Name] }), merged...)
	return whole
}
