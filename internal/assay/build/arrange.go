package build

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/vcf2pq/vcf2pq/internal/assay/layout"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// arrange puts the rows of each long grid in the order of the segments, and renumbers those. It uses up the grids' keys.
//
// A page takes a few cells from every grid. In a grid that is in order those are neighbours, where they would each
// miss the cache; and one column of one grid is small enough to be put in order within it.
func arrange(grids []*grid, segments []segment, threads int) {
	rows := make([][]int32, len(grids)) // for each long grid, its rows in order
	for i, g := range grids {
		if g.Width == 1 && !g.byColumn() {
			rows[i], g.keys = g.keys[:0], nil
		}
	}
	for i, s := range segments {
		if list := rows[s.grid]; list != nil {
			segments[i].index, rows[s.grid] = int32(len(list)), append(list, s.index)
		}
	}
	var running errgroup.Group
	for first := range threads {
		running.Go(func() error {
			var spare columnar.Vector
			for i := first; i < len(grids); i += threads {
				if rows[i] != nil {
					grids[i].reorder(rows[i], &spare)
				}
			}
			return nil
		})
	}
	_ = running.Wait() // none fails
}

func (g *grid) reorder(rows []int32, spare *columnar.Vector) {
	permute(g.Values, rows, spare)
	if len(g.Texts) > 0 {
		places := make([]int, len(rows))
		for place, row := range rows {
			places[row] = place
		}
		for i := range g.Texts {
			g.Texts[i].Index = places[g.Texts[i].Index]
		}
		slices.SortFunc(g.Texts, func(a, b layout.Text) int { return a.Index - b.Index })
	}
	for _, v := range append([]layout.Vector{g.Sample, g.Time, g.Feature, g.Unit}, g.Others...) {
		if !v.Across && !columnar.Constant(v.Values) {
			permute(v.Values, rows, spare)
			repack(&v.Vector, spare)
		}
	}
}

func permute(values []columnar.Value, rows []int32, spare *columnar.Vector) {
	spare.Values = append(spare.Values[:0], values...)
	from := spare.Values
	for i, row := range rows {
		values[i] = from[row]
	}
}

// repack lays a vector's strings out in the order of its values, in place, unless they repeat so much that they would not fit.
func repack(v, spare *columnar.Vector) {
	if len(v.Data) < len(v.Values) {
		return
	}
	spare.Reset()
	for _, x := range v.Values {
		if x != columnar.Null {
			x = spare.KeepRepeated(v.Text(x))
		}
		spare.Values = append(spare.Values, x)
	}
	if len(spare.Data) <= len(v.Data) {
		copy(v.Values, spare.Values)
		copy(v.Data, spare.Data)
	}
}
