package layout

import (
	"slices"
	"strings"
	"unicode"
)

// Overlap says how an assay's IDs compare with the samples of a store. Each list is sorted.
type Overlap struct {
	Matched    []string
	Unmatched  []string
	NearMisses []NearMiss // for those of Unmatched that have any
}

// NearMiss is an ID that would join a sample of the store, but for its spelling.
type NearMiss struct {
	ID, Sample string
	Difference string // "case", "spaces" or "leading zeros", or several joined by " and "
}

// respellings are the differences that a near miss may have, each with the function that removes it.
var respellings = []struct {
	name   string
	remove func(string) string
}{
	{"case", strings.ToLower},
	{"spaces", func(id string) string { return strings.Join(strings.Fields(id), "") }},
	{"leading zeros", dropLeadingZeros},
}

// Match compares IDs with a store's samples. Only equal strings match: a near miss is reported, never joined.
func Match(ids, samples []string) Overlap {
	alike := map[string][]string{}
	for _, sample := range distinct(samples) {
		loose := respell(sample, none)
		alike[loose] = append(alike[loose], sample)
	}
	var overlap Overlap
	for _, id := range distinct(ids) {
		candidates := alike[respell(id, none)]
		if slices.Contains(candidates, id) {
			overlap.Matched = append(overlap.Matched, id)
			continue
		}
		overlap.Unmatched = append(overlap.Unmatched, id)
		for _, sample := range candidates {
			var differences []string
			for i, r := range respellings {
				if respell(id, i) != respell(sample, i) {
					differences = append(differences, r.name)
				}
			}
			overlap.NearMisses = append(overlap.NearMisses, NearMiss{ID: id, Sample: sample, Difference: strings.Join(differences, " and ")})
		}
	}
	return overlap
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// respell removes every difference but the one at index except.
func respell(id string, except int) string {
	for i, r := range respellings {
		if i != except {
			id = r.remove(id)
		}
	}
	return id
}

// dropLeadingZeros shortens each run of digits: "S007" becomes "S7".
func dropLeadingZeros(id string) string {
	runes := []rune(id)
	var kept []rune
	for i, c := range runes {
		leading := c == '0' && (len(kept) == 0 || !unicode.IsDigit(kept[len(kept)-1]))
		if !leading || i+1 == len(runes) || !unicode.IsDigit(runes[i+1]) {
			kept = append(kept, c)
		}
	}
	return string(kept)
}
