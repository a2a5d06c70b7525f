package synth

import "slices"

func writeJoint(out *text, file fileSpec) {
	out.header(header{
		lines: callerFilters, info: slices.Concat(countFields, callerFields), format: callFields, samples: file.samples,
	})
	r := newRandom(file.seed, "joint", 0)
	tree := newAncestry(r, file.samples)
	coverage := make([]float64, file.samples)
	for i := range coverage {
		coverage[i] = max(r.normal(meanDepth, 3), 15)
	}
	copies := make([]int, file.samples)
	var calls text
	pos := regionStart
	for left := file.records; left > 0 && out.err == nil; left-- {
		gap := r.gap(80)
		pos += gap
		tree.advance(gap)
		clear(copies)
		for _, h := range tree.mutate() {
			copies[h/2]++
		}
		a := annotation{
			site:           r.site(contigs[0].Name, pos, siteMix{known: 0.8, indel: 0.12}),
			altCounts:      []int{0},
			excessHet:      3 * r.ExpFloat64(),
			mappingQuality: r.mappingQuality(),
		}
		mappability := max(r.normal(1, 0.08), 0.5) * a.mappingQuality / 60
		calls.buf = calls.buf[:0]
		for i, n := range copies {
			if n == 0 && r.chance(0.005) {
				calls.str("\t./.:0,0:0:.:0,0,0")
				continue
			}
			depth := r.depth(coverage[i] * mappability)
			var c call
			if n == 0 {
				c = r.referenceCall(depth)
			} else {
				c = r.variantCall(n-1, 1, 2, depth)
				a.altCounts[0] += n
				a.qual += c.siteQuality()
				a.carrierDepth += depth
				a.heterozygous = a.heterozygous || n == 1
			}
			a.calledAlleles += 2
			a.depth += depth
			calls.char('\t').call(&c)
		}
		out.annotation(r, &a)
		out.buf = append(out.buf, calls.buf...)
		out.endLine()
	}
}
