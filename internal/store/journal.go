package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/disk"
)

// GracePeriod is how long a replaced file is kept for lookups in flight. The first writer after that deletes it.
const GracePeriod = time.Hour

// journal is a commit in progress. It is on disk from before the first file moves until after the last has.
type journal struct {
	// Generation is the manifest's once the commit has happened.
	Generation int64    `json:"generation"`
	Added      []string `json:"added"`
	Dropped    []string `json:"dropped"`
	Purge      bool     `json:"purge"`
}

// Interrupted reports whether a commit to a local store has begun and not ended.
func Interrupted(dir string) bool { return exists(folder(dir).journal()) }

// recoverIfIdle is recover, unless another writer is committing, and so has done it.
func (f folder) recoverIfIdle(ctx context.Context) error {
	if !exists(f.journal()) {
		return nil
	}
	lock, err := disk.TryLock(f.commitLock())
	if lock == nil {
		return err
	}
	defer lock.Release()
	return f.recover(ctx)
}

// recover finishes a journal's commit if the manifest was replaced, and else undoes it.
// It can itself be interrupted at any point. The caller holds the commit lock.
func (f folder) recover(ctx context.Context) error {
	text, err := os.ReadFile(f.journal())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var j journal
	if err := json.Unmarshal(text, &j); err != nil || slices.ContainsFunc(slices.Concat(j.Added, j.Dropped), func(name string) bool { return !fs.ValidPath(name) }) {
		return fmt.Errorf("%s is damaged: delete it, then run vcf2pq verify", f.journal())
	}
	bucket := Local(string(f))
	defer func() { _ = bucket.Close() }()
	manifest, err := readManifest(ctx, bucket)
	switch {
	case err != nil && !errors.Is(err, ErrNotAStore):
		return err
	case manifest.Generation == j.Generation-1:
		return f.undo(&j)
	case manifest.Generation == j.Generation:
		// The manifest must be on the device before the files of the old one are let go.
		if err := disk.Sync(string(f)); err != nil {
			return err
		}
		return f.finish(&j)
	}
	return disk.Remove(f.journal()) // it came with a copy of another generation
}

func (f folder) undo(j *journal) error {
	for _, name := range j.Dropped {
		if exists(f.retired(name)) && !exists(f.path(name)) {
			if err := disk.Rename(f.retired(name), f.path(name)); err != nil {
				return err
			}
		}
	}
	for _, name := range j.Added {
		if err := disk.Remove(f.path(name)); err != nil {
			return err
		}
	}
	for _, dir := range foldersOf(slices.Concat(j.Added, j.Dropped)) {
		if err := disk.Sync(f.path(dir)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return f.closeJournal(j.Added)
}

func (f folder) finish(j *journal) error {
	for _, name := range j.Dropped {
		if err := disk.Touch(f.retired(name)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	if err := f.sweepRetired(j.Purge); err != nil {
		return err
	}
	return f.closeJournal(j.Dropped)
}

// sweepRetired deletes the replaced files whose grace period is over, or all of them.
func (f folder) sweepRetired(all bool) error {
	entries, err := os.ReadDir(f.work("retired"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if info, err := entry.Info(); all || err == nil && time.Since(info.ModTime()) > GracePeriod {
			if err := disk.Remove(f.work("retired", entry.Name())); err != nil {
				return err
			}
		}
	}
	if all && len(entries) > 0 {
		return disk.Sync(f.work("retired"))
	}
	return nil
}

// closeJournal removes the folders that the files' going left empty, and then the journal.
func (f folder) closeJournal(gone []string) error {
	for _, dir := range foldersOf(gone) {
		if entries, err := os.ReadDir(f.path(dir)); err == nil && len(entries) == 0 {
			if err := disk.Remove(f.path(dir)); err != nil {
				return err
			}
		}
	}
	return disk.Remove(f.journal())
}
