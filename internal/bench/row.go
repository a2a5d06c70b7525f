package main

import (
	"fmt"
	"time"
)

// A row is one line of the table.
type row struct {
	name    string
	peer    string // what we are measured against, as the table shows it
	target  target
	slow    bool // left out without --slow
	measure func(*rig) (result, error)
}

// A group lists related rows. It does no work on their behalf: each row makes
// what it needs when it is measured.
type group func(*rig) ([]row, error)

var groups []group

func register(g group) { groups = append(groups, g) }

func selectRows(r *rig) ([]row, error) {
	var selected []row
	for _, g := range groups {
		rows, err := g(r)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			if r.only.MatchString(row.name) && (r.slow || !row.slow) {
				selected = append(selected, row)
			}
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("no row matches %q; --list --slow shows them all", r.only)
	}
	return selected, nil
}

// A result is what a row measured. The peer's cost is zero if it has none.
type result struct{ ours, peer cost }

// A cost has either a time or a size, and perhaps a peak of memory.
type cost struct {
	wall  time.Duration
	bytes int64
	peak  int64 // resident bytes
}

func (c cost) amount() float64 { return float64(c.wall) + float64(c.bytes) }

// A target judges a result by its ratio.
type target struct {
	text  string
	ratio func(result) float64
	met   func(ratio float64) bool
}

// faster is met when the peer takes at least factor times as long.
func faster(factor float64) target {
	return target{
		text:  fmt.Sprintf("%gx as fast", factor),
		ratio: func(r result) float64 { return r.peer.amount() / r.ours.amount() },
		met:   func(ratio float64) bool { return ratio >= factor },
	}
}

// atMost is met when our time or size is at most factor times the peer's.
func atMost(factor float64) target {
	return target{
		text:  fmt.Sprintf("%gx or less", factor),
		ratio: func(r result) float64 { return r.ours.amount() / r.peer.amount() },
		met:   func(ratio float64) bool { return ratio <= factor },
	}
}

// under is met when our size is below a fixed limit.
func under(limit int64) target {
	return target{
		text:  "under " + formatBytes(limit),
		ratio: func(r result) float64 { return r.ours.amount() / float64(limit) },
		met:   func(ratio float64) bool { return ratio < 1 },
	}
}
