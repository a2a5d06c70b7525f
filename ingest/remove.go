package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/suggest"
)

// RemoveOptions says what to take out of a store.
type RemoveOptions struct {
	Resources
	// Sources has the IDs of sources of any kind.
	Sources []int32
	// Samples has sample IDs, which go from every source. A source that loses its last sample goes too.
	Samples []string
	// Purge leaves no copy in the store. Archived files lose the samples' columns and the header lines that name
	// them, and replaced files are deleted at once, so that a lookup in flight may fail. It also serves for samples
	// that were removed earlier. With no source and no sample it only deletes replaced files.
	Purge bool
}

// Remove takes sources and samples out of every table. INFO values, such as AC and AN, stay as they are.
func Remove(ctx context.Context, dir string, options RemoveOptions) (*Change, error) {
	if len(options.Sources) == 0 && len(options.Samples) == 0 && !options.Purge {
		return nil, OptionError{errors.New("say what to remove, with --source ID or --sample NAME")}
	}
	m, err := beginMaintenance(ctx, dir, Options{Resources: options.Resources})
	if err != nil {
		return nil, err
	}
	defer m.tx.Close()
	m.tx.Purge = options.Purge
	r := removal{maintenance: m, sources: setOf(options.Sources), samples: setOf(options.Samples), purge: options.Purge}
	return m.commit(ctx, func(state *store.State) error {
		if len(r.sources) == 0 && len(r.samples) == 0 {
			return store.ErrNoChange
		}
		if err := checkSources(state, options.Sources); err != nil {
			return err
		}
		return r.run(ctx, state)
	})
}

func setOf[T comparable](list []T) map[T]bool {
	set := make(map[T]bool, len(list))
	for _, member := range list {
		set[member] = true
	}
	return set
}

func checkSources(state *store.State, ids []int32) error {
	for _, id := range ids {
		if state.Origin(id) == nil {
			return fmt.Errorf("the store has no source %d: vcf2pq info lists them", id)
		}
	}
	return nil
}

type removal struct {
	*maintenance
	sources map[int32]bool
	samples map[string]bool
	purge   bool
	found   map[string]bool // the samples that the store had in any form
	aliases map[alias]bool
}

func (r *removal) run(ctx context.Context, state *store.State) error {
	before := slices.Clone(state.Origins)
	known := state.AllSamples()
	if r.found, r.aliases = setOf(known), map[alias]bool{}; r.purge {
		// A sample that went with its source is still in the replaced files, which a purge deletes.
		r.learn(state)
		if slices.ContainsFunc(slices.Collect(maps.Keys(r.samples)), func(id string) bool { return !r.found[id] }) {
			for former := range r.tx.FormerStates() {
				r.learn(former)
			}
		}
	}
	doomed := r.doomed(state)
	if !r.purge {
		if err := r.checkFound(before, known); err != nil {
			return err
		}
	}
	if err := r.drop(ctx, state, doomed); err != nil {
		return err
	}
	notes, err := r.dropAssays(ctx, state, r.sources, r.samples, r.purge)
	if err != nil {
		return err
	}
	r.note(notes...)
	forgetSources(state, func(id int32) bool { return r.sources[id] })
	if r.purge && len(r.samples) > 0 {
		if err := r.purgeVariants(ctx, state); err != nil {
			return err
		}
		if err := r.checkFound(before, known); err != nil {
			return err
		}
		if err := r.purgeSheets(ctx, state); err != nil {
			return err
		}
	}
	r.explain(before, state, doomed)
	if len(state.Origins) == len(before) {
		return nil
	}
	return r.forgetContigs(ctx, state)
}

// doomed returns what drop must take out of the sources of variants.
func (r *removal) doomed(state *store.State) map[int32]map[string]bool {
	doomed := map[int32]map[string]bool{}
	for _, s := range state.Sources {
		if r.sources[s.ID] {
			doomed[s.ID] = nil
		} else if slices.ContainsFunc(s.Samples.IDs(), func(id string) bool { return r.samples[id] }) {
			doomed[s.ID] = r.samples
		}
	}
	return doomed
}

// checkFound refuses a sample that the store does not have, which is most likely a slip.
func (r *removal) checkFound(origins []*store.Origin, known []string) error {
	for _, id := range slices.Sorted(maps.Keys(r.samples)) {
		if r.found[id] {
			continue
		}
		for _, o := range origins {
			if _, removed := o.Removed[id]; removed {
				return fmt.Errorf("the sample %q is out of the tables already: add --purge to take it out of the archive too", id)
			}
		}
		return fmt.Errorf("the store has no sample %q: %s", id, suggest.Hint(id, known, "region STORE -l lists the samples"))
	}
	return nil
}

// explain says what went, and what of it remains.
func (r *removal) explain(before []*store.Origin, state *store.State, doomed map[int32]map[string]bool) {
	for _, old := range before {
		o, name := state.Origin(old.ID), sourceName(old)
		switch {
		case o == nil && old.Archive == "":
			r.note(fmt.Sprintf("%s is gone; its original, %s, is not the store's to delete", name, old.Reference))
		case o == nil:
			r.note(name + " is gone, with its archived copy")
		case doomed[o.ID] != nil:
			r.note(name + " keeps its records, and their INFO as it was: counts such as AC, AN and AF are not recomputed")
			if !r.purge {
				r.note(stillHeld(o, r.samples))
			}
		}
		if o == nil && !r.purge {
			r.noteForgotten(old)
		}
	}
	if !r.purge {
		r.noteReplaced()
	}
}

// noteForgotten gives the names in a file that go with its source, since a later purge needs them.
func (r *removal) noteForgotten(old *store.Origin) {
	for _, id := range slices.Sorted(maps.Keys(r.samples)) {
		if name := old.Options.NameInFile(id); name != id && distinctive(name) {
			r.note(fmt.Sprintf("%s was %s in that file, which the store now forgets: if other files hold or name it, purge that name too", id, name))
		}
	}
}

// stillHeld says that a source's file has those of the samples that were removed from its tables.
func stillHeld(o *store.Origin, samples map[string]bool) string {
	ids := slices.DeleteFunc(slices.Sorted(maps.Keys(o.Removed)), func(id string) bool { return !samples[id] })
	names := strings.Join(ids[:min(len(ids), 5)], ", ")
	if len(ids) > 5 {
		names += fmt.Sprintf(" and %d more", len(ids)-5)
	}
	if o.Archive == "" {
		return fmt.Sprintf("the original, %s, still holds %s", o.Reference, names)
	}
	return fmt.Sprintf("the archive still holds %s, in %s: run this again with --purge to leave no copy", names, o.Archive)
}

// forgetSources takes sources out of the state, with their attachments. Their rows are the caller's concern.
func forgetSources(state *store.State, gone func(id int32) bool) {
	state.Sources = slices.DeleteFunc(state.Sources, func(s store.Source) bool { return gone(s.ID) })
	state.Origins = slices.DeleteFunc(state.Origins, func(o *store.Origin) bool { return gone(o.ID) })
	state.Attachments = slices.DeleteFunc(state.Attachments, func(a store.Attachment) bool { return slices.ContainsFunc(a.Sources, gone) })
}
