package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vcf2pq/vcf2pq/internal/disk"
)

// ErrNoChange, returned by the function given to Commit, ends the commit without an error and without a change.
var ErrNoChange = errors.New("no change")

// Commit waits for its turn, lets change edit the newest state, and publishes the result. Files that the
// result names anew must be staged; those that it no longer names are retired.
//
// After an error or a crash, readers see the old state. The exceptions say so: a failure of the very
// last sync, and one to delete the old files of a purge.
func (t *Transaction) Commit(ctx context.Context, change func(*State) error) error {
	lock, err := disk.WaitLock(ctx, t.store.commitLock())
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := t.store.recover(ctx); err != nil {
		return err
	}
	state, err := readState(ctx, t.Bucket)
	if err != nil {
		return err
	}
	oldPaths := state.Paths()
	old := &State{Catalog: Catalog{Schema: state.Schema, Sources: slices.Clone(state.Sources)}, Details: Details{Origins: slices.Clone(state.Origins)}}
	if err := change(state); errors.Is(err, ErrNoChange) {
		return t.tidied(t.store.sweepRetired(t.Purge))
	} else if err != nil {
		return err
	}
	if err := t.stageState(ctx, old, state); err != nil {
		return err
	}
	j := journal{Generation: state.Manifest.Generation, Purge: t.Purge}
	paths := state.Paths()
	j.Added, j.Dropped = missingFrom(oldPaths, paths), missingFrom(paths, oldPaths)
	if err := t.prepare(ctx, &j); err != nil {
		return err
	}
	if t.Restore {
		if err := t.restore(missingFrom(nil, paths), oldPaths); err != nil {
			return err
		}
	}
	// Whether it fails or not, the journal says what is left to do. If that fails too, the next writer does it.
	if err := t.publish(&j); err != nil {
		_ = t.store.recover(context.WithoutCancel(ctx))
		return err
	}
	return t.tidied(t.store.finish(&j))
}

// tidied returns what a failure to delete replaced files means for the transaction: nothing, unless it purges.
func (t *Transaction) tidied(err error) error {
	if err == nil || !t.Purge {
		return nil
	}
	return fmt.Errorf("the tables are changed, but old copies remain: delete them with vcf2pq remove %s --purge: %w", t.store, err)
}

// restore moves in each of the named files that is both staged and committed.
func (t *Transaction) restore(names []string, committed map[string]bool) error {
	names = slices.DeleteFunc(names, func(name string) bool { return !committed[name] || !exists(t.Path(name)) })
	var staged, changed []string
	for _, name := range names {
		staged = append(staged, t.Path(name))
	}
	if err := syncAll(staged); err != nil {
		return err
	}
	for _, dir := range foldersOf(names) {
		changed = append(changed, t.store.path(dir))
		if err := disk.MkdirAll(t.store.path(dir)); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := disk.Rename(t.Path(name), t.store.path(name)); err != nil {
			return err
		}
	}
	return syncAll(changed)
}

// missingFrom returns the members of set that other lacks, sorted.
func missingFrom(other, set map[string]bool) (names []string) {
	for name := range set {
		if !other[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// stageState stages the small tables, the catalog, the details and the manifest of the new state.
func (t *Transaction) stageState(ctx context.Context, old, state *State) (err error) {
	if err := t.stageTables(ctx, old, state); err != nil {
		return err
	}
	m, name := &state.Manifest, t.NewName()
	m.Format, m.Version, m.Generation = formatName, Version, m.Generation+1
	if m.Catalog, err = t.WriteFile("meta/catalog-"+name+".bin", state.encode(state.Parts)); err != nil {
		return err
	}
	details, err := json.Marshal(&state.Details)
	if err != nil {
		return err
	}
	if m.Details, err = t.WriteFile("meta/details-"+name+".json", details); err != nil {
		return err
	}
	manifest, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	_, err = t.WriteFile(manifestPath, append(manifest, '\n'))
	return err
}

const journalPath = "journal"

// prepare syncs all that is staged. It is the last step that can be cancelled.
func (t *Transaction) prepare(ctx context.Context, j *journal) error {
	text, err := json.Marshal(j)
	if err != nil {
		return err
	}
	if _, err := t.WriteFile(journalPath, text); err != nil {
		return err
	}
	staged := []string{t.Path(journalPath), t.Path(manifestPath)}
	for _, name := range j.Added {
		staged = append(staged, t.Path(name))
	}
	if err := syncAll(staged); err != nil {
		return err
	}
	return context.Cause(ctx)
}

func syncAll(paths []string) error {
	var syncing errgroup.Group
	syncing.SetLimit(32) // the device takes them together
	for _, path := range paths {
		syncing.Go(func() error { return disk.Sync(path) })
	}
	return syncing.Wait()
}

// publish moves files in and out of the store, and then replaces the manifest.
func (t *Transaction) publish(j *journal) error {
	f := t.store
	if err := disk.MkdirAll(f.work("retired")); err != nil {
		return err
	}
	if err := disk.Rename(t.Path(journalPath), f.journal()); err != nil {
		return err
	}
	if err := disk.Sync(f.work()); err != nil {
		return err
	}
	for _, dir := range foldersOf(j.Added) {
		if err := disk.MkdirAll(f.path(dir)); err != nil {
			return err
		}
	}
	// Engines that glob the tables can see a mix from here to the end of the next loop, so these do nothing but rename.
	for _, name := range j.Added {
		if err := disk.Rename(t.Path(name), f.path(name)); err != nil {
			return err
		}
	}
	for _, name := range j.Dropped {
		// A file that was lost is no reason to refuse the commit that replaces it.
		if err := disk.Rename(f.path(name), f.retired(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	changed := []string{f.work("retired"), string(f)}
	for _, dir := range foldersOf(slices.Concat(j.Added, j.Dropped)) {
		changed = append(changed, f.path(dir))
	}
	for _, dir := range t.made {
		changed = append(changed, filepath.Dir(dir))
	}
	if err := syncAll(slices.DeleteFunc(changed, func(dir string) bool { return !exists(dir) })); err != nil {
		return err
	}
	if err := disk.Rename(t.Path(manifestPath), f.path(manifestPath)); err != nil {
		return err
	}
	if err := disk.Sync(string(f)); err != nil {
		return fmt.Errorf("the change is committed, but may not survive a power cut: %w", err)
	}
	return nil
}

// foldersOf returns the folders of files with all their parents, each child before its parent.
func foldersOf(names []string) (dirs []string) {
	for _, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	slices.Sort(dirs)
	slices.Reverse(dirs)
	return slices.Compact(dirs)
}
