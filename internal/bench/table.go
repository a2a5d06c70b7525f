package main

import (
	"fmt"
	"strings"
	"time"
)

const tableHeader = "| job | ours | our peak RSS | peer | peer's | peer's peak RSS | ratio | target | met |\n" +
	"|---|--:|--:|---|--:|--:|--:|---|---|\n"

func resultLine(row row, r result) string {
	ratio, met := "", "no peer"
	if row.peer == "" || r.peer.amount() > 0 {
		x := row.target.ratio(r)
		ratio, met = fmt.Sprintf("%.2fx", x), "**no**"
		if row.target.met(x) {
			met = "yes"
		}
	}
	return tableLine(row.name, formatCost(r.ours), formatBytes(r.ours.peak),
		row.peer, formatCost(r.peer), formatBytes(r.peer.peak), ratio, row.target.text, met)
}

func failedLine(row row) string {
	return tableLine(row.name, "", "", row.peer, "", "", "", row.target.text, "**failed**")
}

func tableLine(cells ...string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return line + "\n"
}

func formatCost(c cost) string {
	switch {
	case c.wall == 0:
		return formatBytes(c.bytes)
	case c.wall < time.Second:
		return fmt.Sprintf("%.1f ms", c.wall.Seconds()*1e3)
	}
	return fmt.Sprintf("%.2f s", c.wall.Seconds())
}

func formatBytes(n int64) string {
	switch {
	case n == 0:
		return ""
	case n < 100e6:
		return fmt.Sprintf("%.1f MB", float64(n)/1e6)
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}
