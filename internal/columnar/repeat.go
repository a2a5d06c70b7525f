package columnar

import (
	"slices"
	"unsafe"
)

// This file has the shortcuts for pages whose rows repeat a few values.
// Each writes the rows that Add would write for the expanded vector.

// minRepeats is the mean number of copies per row below which expanding gives the smaller page.
const minRepeats = 8

// AddRepeated appends a page in which row i of v is repeated up to row ends[i]. Each is there at least once.
func (e *Encoder) AddRepeated(v *Vector, ends []int32) {
	e.endCycle()
	w, c := e.w, e.column
	rows := int(ends[len(ends)-1])
	w.split(c, v, len(ends))
	hasNulls := c.Shape == Scalar && len(w.values) < w.slots
	if e.direct || rows < minRepeats*len(ends) || hasNulls || len(w.values) == 0 {
		w.mapped = resize(w.mapped, rows)
		start := int32(0)
		for i, end := range ends {
			for ; start < end; start++ {
				w.mapped[start] = int32(i)
			}
		}
		e.addGathered(v, w.mapped)
		return
	}
	page := Page{Rows: int32(rows), Bounds: e.index(v, w.values)}
	slots := rows
	if c.Shape == Scalar {
		if c.Type != Flag {
			w.beginLevels(1).repeat(1, rows)
			w.endLevels()
		}
		e.beginIndices()
		start := int32(0)
		for i, end := range ends {
			w.runs.repeat(w.indices[i], int(end-start))
			start = end
		}
	} else {
		slots, page.Nulls = e.repeatLists(ends)
	}
	e.addPage(page, slots, e.endIndices())
}

// repeatLists writes the levels and indices of repeated lists, and returns the slots and NULLs.
func (e *Encoder) repeatLists(ends []int32) (slots int, nulls int32) {
	w, full := e.w, e.column.presentLevel()
	eachRow := func(write func(slots Span, times int)) {
		row, start := Span{}, int32(0)
		for _, end := range ends {
			for row.Start, row.End = row.End, row.End+1; row.End < w.slots && w.repetition[row.End] != 0; {
				row.End++
			}
			write(row, int(end-start))
			start = end
		}
	}
	w.beginLevels(1)
	eachRow(func(s Span, times int) { w.runs.cycle(w.repetition[s.Start:s.End], times) })
	w.endLevels()
	w.beginLevels(2)
	eachRow(func(s Span, times int) { w.runs.cycle(w.definition[s.Start:s.End], times) })
	w.endLevels()
	e.beginIndices()
	indices := w.indices
	eachRow(func(s Span, times int) {
		n := 0
		for _, level := range w.definition[s.Start:s.End] {
			n += int(BoolValue(level == full))
		}
		w.runs.cycle(indices[:n], times)
		indices = indices[n:]
		slots += (s.End - s.Start) * times
		nulls += int32((s.End - s.Start - n) * times)
	})
	return slots, nulls
}

// AddCoded appends a page whose rows are the rows of v that codes name.
// The first entries rows of v must each be named at least once.
func (e *Encoder) AddCoded(v *Vector, entries int, codes []int32) {
	e.endCycle()
	w, c := e.w, e.column
	if !slices.ContainsFunc(v.Values, func(x Value) bool { return x != Null }) && c.Shape == Scalar || len(v.Values) == 0 {
		e.Add(&Vector{}, len(codes))
		return
	}
	if e.direct || c.Shape != Scalar || c.Type == Flag {
		e.addGathered(v, codes)
		return
	}
	w.split(c, v, entries)
	page := Page{Rows: int32(len(codes)), Bounds: e.index(v, w.values)}
	w.mapped = resize(w.mapped, len(codes))
	table, kept := w.indices, len(codes)
	w.beginLevels(1)
	if len(w.values) == entries {
		w.runs.repeat(1, len(codes))
	} else {
		translate(w.mapped, w.definition, codes)
		w.runs.write(w.mapped)
		w.table = resize(w.table, entries)
		next := 0
		for i, level := range w.definition {
			w.table[i] = w.indices[min(next, len(w.indices)-1)]
			next += int(level)
		}
		table, kept = w.table, 0
		for i, level := range w.mapped {
			w.mapped[kept] = codes[i]
			kept += int(level)
		}
		page.Nulls, codes = int32(len(codes)-kept), w.mapped[:kept]
	}
	w.endLevels()
	if e.beginIndices(); Constant(w.indices) {
		w.runs.repeat(w.indices[0], kept)
	} else {
		translate(w.mapped, table, codes)
		w.runs.write(w.mapped[:kept])
	}
	e.addPage(page, int(page.Rows), e.endIndices())
}

// translate sets dst, which may be codes, to the table's entry for each code.
func translate(dst, table, codes []int32) {
	const step = 16
	var zeros [step]int32 // what a run of code 0, usually the commonest, becomes
	Fill(zeros[:], table[0])
	for len(codes) >= step && len(dst) >= step {
		from, to := (*[step]int32)(codes), (*[step]int32)(dst)
		if w := (*[step / 2]uint64)(unsafe.Pointer(from)); w[0]|w[1]|w[2]|w[3]|w[4]|w[5]|w[6]|w[7] == 0 {
			*to = zeros
		} else {
			for i := 0; i < step; i += 4 {
				to[i], to[i+1], to[i+2], to[i+3] = table[from[i]], table[from[i+1]], table[from[i+2]], table[from[i+3]]
			}
		}
		dst, codes = dst[step:], codes[step:]
	}
	for i, code := range codes {
		dst[i] = table[code]
	}
}

func (e *Encoder) addGathered(v *Vector, rows []int32) {
	e.repeats = e.column.Type == String
	e.w.expanded.gather(e.column, v, rows)
	e.Add(&e.w.expanded, len(rows))
}
