package layout

import "slices"

// sampleSheet has one row for each sample, and stays wide.
var sampleSheet = layout{name: "samples", flags: []string{sampleFlag}, recognise: isSampleSheet, plan: planSampleSheet}

func isSampleSheet(d *draft) bool {
	h := d.headerByShape()
	if d.options.SampleColumn != "" || h.find(sampleKeys...) != none {
		return true
	}
	// Under row names, a mix of text and numbers could as well be an annotated matrix.
	return h.rowNames() != none && !slices.ContainsFunc(h.free()[1:], h.measured)
}

func planSampleSheet(d *draft) (*plan, error) {
	h := d.headerByShape()
	if column := h.rowNames(); column != none && d.options.SampleColumn == "" && h.find(sampleKeys...) == none {
		return &plan{header: h, id: h.down(h.take(column))}, nil
	}
	return &plan{header: h, id: h.down(h.required(sampleFlag, sampleKeys...))}, nil
}

// rowNames returns the first column if it has no heading and does more than number the rows, or else none.
func (h *header) rowNames() int {
	free := h.free()
	if len(free) == 0 || h.headings[free[0]] != "" {
		return none
	}
	if first := h.cells(free[0])[0]; first == "0" || first == "1" {
		return none
	}
	return free[0]
}
