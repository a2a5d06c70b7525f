package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/vcf2pq/vcf2pq/internal/store"
)

// Change says what a [Compact], [Remove] or [Rebuild] did.
type Change struct {
	// Changed is false if there was nothing to do.
	Changed       bool
	Before, After Totals
	// Notes has what the user should know besides.
	Notes   []string
	Elapsed time.Duration
}

// Totals measures a store.
type Totals struct {
	Sources, Parts int
	Records, Calls int64
	// TableBytes is the size of variants and calls.
	TableBytes int64
}

func totalsOf(state *store.State) Totals {
	t := Totals{Sources: len(state.Origins), Parts: len(state.Parts), TableBytes: partBytes(state.Parts)}
	for _, p := range state.Parts {
		t.Records, t.Calls = t.Records+p.Records, t.Calls+p.Calls
	}
	return t
}

// maintenance is a job on a store that exists already.
type maintenance struct {
	*job
	tx     *store.Transaction
	dir    string
	began  time.Time
	change Change
}

// beginMaintenance starts a job that writes parts as the store's are written, but for what the options set.
// The caller must close its transaction.
func beginMaintenance(ctx context.Context, dir string, options Options) (*maintenance, error) {
	m := &maintenance{dir: dir, began: time.Now()}
	err := (&Options{Resources: options.Resources}).check()
	if err != nil {
		return nil, err
	}
	if m.tx, err = store.Begin(ctx, dir, store.Intent{}); err != nil {
		return nil, err
	}
	options.Layout = options.over(layoutOf(m.tx.Base))
	if m.job, err = newJob(m.tx.Staging, m.tx.Base, options); err != nil {
		m.tx.Close()
		return nil, err
	}
	return m, nil
}

// commit lets edit change the newest state, and reports the result. Edit may return store.ErrNoChange.
func (m *maintenance) commit(ctx context.Context, edit func(*store.State) error) (*Change, error) {
	c := &m.change
	if err := m.tx.Commit(ctx, func(state *store.State) error {
		c.Before = totalsOf(state)
		err := edit(state)
		c.After, c.Changed = totalsOf(state), err == nil
		return err
	}); err != nil {
		return nil, err
	}
	c.Elapsed = time.Since(m.began)
	return c, nil
}

func (m *maintenance) note(notes ...string) { m.change.Notes = append(m.change.Notes, notes...) }

// noteReplaced explains why the store's folder has not shrunk.
func (m *maintenance) noteReplaced() {
	m.note(fmt.Sprintf("replaced files stay in %s for an hour or more: vcf2pq remove %s --purge deletes them now", store.WorkFolder, shellWord(m.dir)))
}

// shellWord spells text as one word of a command that a message suggests.
func shellWord(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-+./:=@", r)
	}) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// sourceName names a source in a message.
func sourceName(o *store.Origin) string { return fmt.Sprintf("source %d (%s)", o.ID, o.FileName) }

// layoutOf returns a store's layout, which is that of its newest source of variants.
func layoutOf(state *store.State) Layout {
	for _, o := range slices.Backward(state.Origins) {
		if o.Kind == store.KindVariants {
			return recordedLayout(o)
		}
	}
	return Layout{}
}

func recordedLayout(o *store.Origin) Layout {
	return Layout{Codec: o.Options.Codec, Level: o.Options.Level, TargetSize: o.Options.TargetSize}
}

// over returns l with what it leaves unset taken from base. A level goes with its codec.
func (l Layout) over(base Layout) Layout {
	if l.Codec == "" || l.Codec == base.Codec {
		l.Codec, l.Level = base.Codec, cmp.Or(l.Level, base.Level)
	}
	l.TargetSize = cmp.Or(l.TargetSize, base.TargetSize)
	return l
}

// recordLayout notes that every part has just been written by this job.
func (j *job) recordLayout(state *store.State) {
	for i, old := range state.Origins {
		if old.Kind == store.KindVariants {
			o := *old
			o.Options.Codec, o.Options.Level, o.Options.TargetSize = j.out.Compression.Codec.String(), j.options.Level, j.out.TargetSize
			state.Origins[i] = &o
		}
	}
}
