package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// RebuildOptions controls a rebuild. The zero value is the default.
type RebuildOptions struct {
	Resources
	// Layout defaults to the store's own.
	Layout
	// Originals names files that stand in for lost archived copies and for references that have moved.
	// Each is matched to its sources by SHA-256, and becomes their archived copy or reference.
	Originals []string
	// Without lists sources to give up, since their files are gone.
	Without []int32
	// NoSignRequest reads s3 URLs without credentials.
	NoSignRequest bool
	// Progress is as in [Options].
	Progress func(done, total int64)
}

// Rebuild makes every table, index and header file again from the archived copies and referenced originals,
// with the same source IDs, columns, renames and removals. It reads none of the old ones, so they may be lost
// or damaged. A store that was compacted is compacted again. Other writers wait until it ends.
func Rebuild(ctx context.Context, dir string, options RebuildOptions) (*Change, error) {
	m, err := beginMaintenance(ctx, dir, Options{
		Resources: options.Resources, Layout: options.Layout, NoSignRequest: options.NoSignRequest, Progress: options.Progress,
	})
	if err != nil {
		return nil, err
	}
	defer m.tx.Close()
	m.tx.Restore, m.tx.RewriteTables = true, true
	return m.commit(ctx, func(state *store.State) (err error) {
		if m.job, err = newJob(m.staging, state, m.options); err != nil {
			return err
		}
		if err := checkSources(state, options.Without); err != nil {
			return err
		}
		forgetSources(state, func(id int32) bool { return slices.Contains(options.Without, id) })
		for _, path := range options.Originals {
			if err := m.adopt(ctx, state, Input{Path: path}); err != nil {
				return fmt.Errorf("%s: %w", Input{Path: path}.name(), err)
			}
		}
		if err := m.checkArchives(ctx, state); err != nil {
			return err
		}
		if err := m.rebuildVariants(ctx, state); err != nil {
			return err
		}
		if err := m.rebuildAssays(ctx, state); err != nil {
			return err
		}
		m.noteReplaced()
		return m.rebuildGenes(ctx, state)
	})
}

// adopt makes a file the archived copy or reference of every source that was made from its bytes.
func (m *maintenance) adopt(ctx context.Context, state *store.State, in Input) error {
	sum, _, err := in.digest(ctx, m.options.NoSignRequest)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(state.Origins, func(o *store.Origin) bool { return o.SHA256 == sum }) {
		if slices.ContainsFunc(state.Origins, func(o *store.Origin) bool { return o.DerivedFrom == sum }) {
			return errors.New("it has samples that were purged, so it cannot stand in for the derived copy")
		}
		return errors.New("no source of the store has its SHA-256: give the very file that was ingested, compressed as it was")
	}
	for i, old := range state.Origins {
		if old.SHA256 != sum {
			continue
		}
		o := *old
		if o.Archive == "" {
			o.Reference, err = in.reference()
		} else {
			_, _, err = in.copyTo(ctx, m.staging.Create(o.Archive), m.options.NoSignRequest)
		}
		if state.Origins[i] = &o; err != nil {
			return err
		}
		m.note(fmt.Sprintf("%s is the file of source %d", in.name(), o.ID))
	}
	return nil
}

// checkArchives names every source whose file is lost or changed, before any time is spent on the others.
func (j *job) checkArchives(ctx context.Context, state *store.State) error {
	problems := make([]error, len(state.Origins))
	if err := j.inParallel(ctx, len(problems), func(ctx context.Context, i int) error {
		o := state.Origins[i]
		problems[i] = checkArchived(ctx, j.archivedFile(o), o, j.options.NoSignRequest)
		return nil
	}); err != nil {
		return err
	}
	if err := errors.Join(problems...); err != nil {
		return fmt.Errorf("%w\nNo rebuild can make those sources again, and nothing was changed. Choose one:\n"+
			"  vcf2pq rebuild STORE FILE...       to give the files that were ingested\n"+
			"  vcf2pq rebuild STORE --without ID  to give a source up", err)
	}
	return nil
}

func (j *job) rebuildVariants(ctx context.Context, state *store.State) error {
	inputs := make([]Input, len(state.Sources))
	for i, old := range state.Sources {
		inputs[i].Path = j.archivedFile(state.Origin(old.ID))
	}
	sources, err := j.convertEach(ctx, inputs, func(ctx context.Context, i int) (*source, error) {
		return j.reopen(ctx, inputs[i], state.Sources[i], state.Origin(state.Sources[i].ID))
	})
	if err == nil {
		err = j.sortAll(ctx, sources)
	}
	if err != nil {
		return err
	}
	var runs []stagedRun
	for i, s := range sources {
		if o := state.Origin(s.ID); s.origin.SHA256 != o.SHA256 {
			return explainArchived(o, errOtherBytes)
		}
		renames := map[string]string{}
		for stored, own := range s.Spellings {
			renames[j.partitionOf(own, 0)] = stored
		}
		for _, run := range s.runs {
			runs = append(runs, stagedRun{run, renames[run.Parts[0].Partition]})
		}
		state.Sources[i].Header = s.Header
	}
	compacted := slices.ContainsFunc(state.Parts, func(p part.Part) bool {
		return len(p.Sources) > 1 || p.Sources.Any(func(id int32) bool { return id != p.Sources[0][0] })
	})
	state.Schema, state.Parts = j.schema, nil
	if err := j.addRuns(ctx, state, runs); err != nil {
		return err
	}
	j.recordLayout(state)
	if compacted {
		if err := j.compactParts(ctx, state, false); err != nil {
			return err
		}
	}
	return j.forgetContigs(ctx, state)
}

// reopen is open for a source that the store has, by its recorded options.
func (j *job) reopen(ctx context.Context, in Input, old store.Source, o *store.Origin) (*source, error) {
	s := &source{name: sourceName(o), Source: old, origin: *o}
	s.origin.Records, s.origin.Ranges = 0, nil
	raw, err := in.open(ctx, j.options.NoSignRequest)
	if err != nil {
		return s, err
	}
	if err = j.start(ctx, s, raw, nil); err == nil {
		h := s.reader.Header
		h.Text = cutRanges(h.Text, o.HeaderCuts)
		err = j.plan(s)
	}
	if err != nil {
		s.close()
	}
	return s, err
}
