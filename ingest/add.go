package ingest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/schema"
)

// add puts sorted sources into the newest state, which may have moved on since they were staged.
func (j *job) add(ctx context.Context, state *store.State, sources []*source, report *Report) error {
	registry := newContigRegistry(state.Contigs)
	wide, older := state.Schema, len(state.Parts)
	var fresh []stagedRun
	added, given := false, map[int32]bool{} // given has the sources of this command's files, new or not
	for _, s := range sources {
		given[s.ID], given[findDuplicate(state, s)] = true, true
	}
	for _, s := range sources {
		duplicate := findDuplicate(state, s)
		if duplicate == 0 && s.duplicateOf != 0 {
			return s.explain(fmt.Errorf("it was source %d, which has just been removed: run this again", s.duplicateOf))
		}
		if duplicate != 0 {
			report.Sources = append(report.Sources, SourceReport{Name: s.name, ID: duplicate, Duplicate: true})
			report.Notes = append(report.Notes, j.duplicateNotes(state.Origin(duplicate))...)
			continue
		}
		renames, err := j.admit(ctx, state, registry, s, given, report)
		if err != nil {
			return s.explain(err)
		}
		wide, added = wide.Union(s.schema), true
		for _, run := range s.runs {
			fresh = append(fresh, stagedRun{run, renames[run.Parts[0].Partition]})
			wide = wide.Union(run.Schema)
		}
		o := &s.origin
		report.Sources = append(report.Sources, SourceReport{
			Name: s.name, ID: s.ID, Samples: s.Samples.Count(), Records: o.Records, Calls: o.Calls, Bytes: o.Size, Findings: o.Findings,
		})
	}
	if !added {
		return store.ErrNoChange
	}
	state.Contigs = registry.contigs
	report.Notes = append(report.Notes, schemaNotes(state.Schema, wide, older)...)
	if err := j.widen(ctx, state, wide); err != nil {
		return err
	}
	older = len(state.Parts)
	if err := j.addRuns(ctx, state, fresh); err != nil {
		return err
	}
	report.TableBytes, report.Fragmented = partBytes(state.Parts[older:]), fragmented(state.Parts)
	return nil
}

// admit checks a source against the state and records it there, but for its parts.
func (j *job) admit(ctx context.Context, state *store.State, registry *contigRegistry, s *source, given map[int32]bool, report *Report) (map[string]string, error) {
	if err := registry.check(s); err != nil {
		return nil, err
	}
	if clashes := findClashes(state, s); len(clashes) > 0 && !j.options.SameSample {
		if !j.options.Replace {
			return nil, refusal(state, clashes)
		}
		doomed := map[int32]map[string]bool{}
		for _, c := range clashes {
			if given[c.source] {
				return nil, fmt.Errorf("the sample %q is also in %s: --replace does not choose between the files of one command",
					c.sample, state.Origin(c.source).FileName)
			}
			if doomed[c.source] == nil {
				doomed[c.source] = map[string]bool{}
				report.Notes = append(report.Notes, fmt.Sprintf("%s replaces the calls of its samples in %s, on every contig", s.name, sourceName(state.Origin(c.source))))
			}
			doomed[c.source][c.sample] = true
		}
		if err := j.drop(ctx, state, doomed); err != nil {
			return nil, err
		}
	}
	renames, err := registry.add(s, j.partitionOf)
	state.Add(s.Source, &s.origin)
	return renames, err
}

// widen gives the state a schema that can hold its rows, and conforms its parts to it.
func (j *job) widen(ctx context.Context, state *store.State, wide *schema.Schema) error {
	old := state.Schema
	if old.Equal(wide) {
		return nil
	}
	state.Schema = wide
	return j.replaceParts(ctx, state, func(ctx context.Context, p part.Part) ([]part.Part, error) {
		if !slices.ContainsFunc(p.Tables(), func(t schema.Table) bool { return !slices.Equal(old[t], wide[t]) }) {
			return []part.Part{p}, nil
		}
		out := j.out
		out.TargetSize = 0 // the part stays one part
		run, err := out.Conform(ctx, []part.Run{{Schema: old, Parts: []part.Part{p}}}, wide, "")
		return run.Parts, err
	})
}

// stagedRun is a new run, with the store's name for its contig if that differs.
type stagedRun struct {
	part.Run
	rename string
}

// addRuns appends new runs to the state's parts, in its schema.
func (j *job) addRuns(ctx context.Context, state *store.State, runs []stagedRun) error {
	err := j.inParallel(ctx, len(runs), func(ctx context.Context, i int) (err error) {
		if r := &runs[i]; r.rename != "" || !r.Schema.Equal(state.Schema) {
			r.Run, err = j.out.Conform(ctx, []part.Run{r.Run}, state.Schema, r.rename)
		}
		return err
	})
	for _, r := range runs {
		state.Parts = append(state.Parts, r.Parts...)
	}
	return err
}

// schemaNotes says what a user would not expect of a change of schema in a store with the given number of parts.
func schemaNotes(old, wide *schema.Schema, parts int) (notes []string) {
	var changes []string
	for t, columns := range wide {
		table, keyed := schema.Table(t), wide.Keyed(schema.Table(t))
		for i, c := range columns {
			switch {
			case i < len(old[t]) && c.Type != old[t][i].Type:
				changes = append(changes, c.Name+" becomes "+c.TypeName())
			case i < len(old[t]):
			case keyed[c.Key][0] != i:
				first := columns[keyed[c.Key][0]]
				notes = append(notes, fmt.Sprintf("%s/%s is %s here, and %s is %s: these values are in the column %s",
					table.Section(), c.Key, c.TypeName(), first.Name, first.TypeName(), c.Name))
			case c.Name != schema.ColumnName(table, c.Key):
				notes = append(notes, fmt.Sprintf("%s/%s is in the column %s, since another has its name", table.Section(), c.Key, c.Name))
			}
		}
		if added := len(columns) - len(old[t]); added > 0 {
			changes = append(changes, fmt.Sprintf("%s gains %d of its %d columns", table, added, len(columns)-1)) // the map is two leaves
		}
	}
	if len(changes) > 0 && parts > 0 {
		notes = append(notes, "older parts are rewritten, because "+strings.Join(changes, ", "))
	}
	return notes
}

// fragmented reports whether a lookup somewhere must read so many parts that compaction would pay.
func fragmented(parts []part.Part) bool {
	const deepest = 8
	type edge struct{ pos, step int64 }
	edges := map[string][]edge{}
	for _, p := range parts {
		if p.FirstContig == p.LastContig {
			edges[p.Partition] = append(edges[p.Partition], edge{2 * p.MinPos, 1}, edge{2*p.MaxPos + 1, -1})
		}
	}
	for _, list := range edges {
		slices.SortFunc(list, func(a, b edge) int { return int(a.pos - b.pos) })
		depth := int64(0)
		for _, e := range list {
			if depth += e.step; depth >= deepest {
				return true
			}
		}
	}
	return false
}
