// Package suggest finds the names that someone may have meant.
package suggest

import (
	"cmp"
	"slices"
	"strings"
)

// Near returns up to three candidates that are a few edits from name, ignoring case, the nearest first.
// If any differ only in case, it returns just those.
func Near(name string, candidates []string) []string {
	type match struct {
		name     string
		distance int
	}
	const longest = 200
	var matches []match
	lower, limit := strings.ToLower(name), min(1+len(name)/4, 3)
	for _, candidate := range candidates {
		if gap := len(candidate) - len(name); max(gap, -gap) <= limit && len(name) <= longest {
			if d := distance(lower, strings.ToLower(candidate)); d <= limit && d < len(name) {
				matches = append(matches, match{candidate, d})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var near []string
	for _, m := range matches {
		if len(near) == 3 || m.distance > 0 && matches[0].distance == 0 {
			break
		}
		if !slices.Contains(near, m.name) {
			near = append(near, m.name)
		}
	}
	return near
}

// Hint returns "did you mean ...?" if there are near names, and else the fallback.
func Hint(name string, candidates []string, fallback string) string {
	if near := Near(name, candidates); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return fallback
}

// distance is the number of bytes to insert, delete or replace to make b of a.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
