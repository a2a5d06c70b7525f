package ingest

import (
	"maps"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/store"
)

// This file decides which names stand for the samples that a purge removes, and in which files.

// alias is the name of a sample in a file, which is known by the SHA-256 that it was ingested with.
type alias struct {
	name, file string
}

// learn notes which of the samples a state has, in any form, and what its files call them.
func (r *removal) learn(state *store.State) {
	for _, id := range state.AllSamples() {
		r.found[id] = true
	}
	for _, o := range state.Origins {
		for id, name := range o.Options.Names {
			if r.samples[id] {
				r.aliases[alias{name, o.IngestedSHA256()}] = true
			}
		}
		for id, removed := range o.Removed {
			if r.found[id] = true; r.samples[id] && removed.Name != "" {
				r.aliases[alias{removed.Name, o.IngestedSHA256()}] = true
			}
		}
	}
}

// purgeNames is the names that a purge looks for.
type purgeNames struct {
	ids     map[string]bool
	aliases map[alias]bool
	// all has the IDs and the names in files, and kept has those of the samples that stay.
	all, kept map[string]bool
	others    []string // see redactor
}

// names returns them for a state whose tables have lost the samples.
func (r *removal) names(state *store.State) *purgeNames {
	n := &purgeNames{ids: r.samples, aliases: r.aliases, all: maps.Clone(r.samples), kept: setOf(state.AllSamples())}
	for a := range r.aliases {
		n.all[a.name] = true
	}
	for _, o := range state.Origins {
		for _, name := range o.Options.Names {
			n.kept[name] = true
		}
	}
	for name := range n.all {
		for other := range n.kept {
			if other != name && strings.Contains(other, name) {
				n.others = append(n.others, other)
			}
		}
	}
	return n
}

// anywhere reports whether a name stands for one of the samples in any file. One that is not distinctive,
// or that another sample has too, counts only in the file that it came from.
func (n *purgeNames) anywhere(name string) bool {
	return n.all[name] && distinctive(name) && !n.kept[name]
}

// heads reports whether a name, at the head of a column that a source never stored, is one of the samples.
func (n *purgeNames) heads(name string, o *store.Origin) bool {
	return n.ids[name] || n.anywhere(name) || n.aliases[alias{name, o.IngestedSHA256()}]
}

// redactorOf returns the redactor for a source of variants whose file loses the given columns.
func (n *purgeNames) redactorOf(o *store.Origin, columns map[int]string) redactor {
	own, theirs := setOf(slices.Collect(maps.Values(columns))), setOf(slices.Collect(maps.Values(o.Options.Names)))
	r := redactor{others: n.others}
	for name := range n.all {
		if own[name] || n.ids[name] && !theirs[name] && !placeholder(name, 1) || n.anywhere(name) {
			r.names = append(r.names, name)
		}
	}
	return r
}
