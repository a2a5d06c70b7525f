package layout

import (
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
)

// panel is a table of lab results: long, with a row for each analyte, or wide, with a row for each draw.
var panel = layout{
	name:      "panel",
	flags:     []string{sampleFlag, timeFlag, featureFlag, valueFlag, unitFlag},
	recognise: isPanel,
	plan:      planPanel,
}

// drawKeys head columns of a wide panel that hold numbers, but describe the draw.
var drawKeys = strings.Fields("age sex gender visit timepoint time day week batch plate well run replicate site index row")

// isPanel tells a wide panel from a sample sheet by its dates.
func isPanel(d *draft) bool {
	if slices.ContainsFunc(d.options.columnFlags(), func(flag string) bool { return flag != sampleFlag }) {
		return true
	}
	h := d.headerByShape()
	if h.optional(sampleFlag, sampleKeys...) == none && d.options.Sample == "" {
		return false
	}
	return h.isLong() || !h.drawTime().absent() && len(h.analytes()) > 0
}

func (h *header) isLong() bool {
	o := h.options
	return o.FeatureColumn != "" || h.find(featureKeys...) != none && (len(o.ValueColumns) == 1 || len(o.ValueColumns) == 0 && h.find(valueKeys...) != none)
}

func planPanel(d *draft) (*plan, error) {
	h := d.headerByShape()
	p := &plan{header: h}
	if d.options.Sample != "" {
		p.id = h.down(h.optional(sampleFlag, sampleKeys...))
	} else {
		p.id = h.down(h.required(sampleFlag, sampleKeys...))
	}
	p.time = h.drawTime()
	if h.isLong() {
		p.feature, p.values, p.unit = h.down(h.required(featureFlag, featureKeys...)), h.value(valueKeys...), h.down(h.optional(unitFlag, unitKeys...))
		if h.err != nil {
			return nil, h.err
		}
		_, unit := cutUnit(h.headings[p.values[0]])
		p.unit = p.unit.or(unit, 1)
		return p, nil
	}

	p.unit = h.down(h.optional(unitFlag))
	for _, name := range d.options.ValueColumns {
		p.values = append(p.values, h.named(valueFlag, name))
	}
	if len(p.values) == 0 {
		if p.values = h.analytes(); len(p.values) == 0 {
			h.fail("", "no column holds numbers; give %s one of %s", valueFlag, h.choices())
		}
	}
	if h.err != nil {
		return nil, h.err
	}
	p.feature = h.headingsOf(p.values)
	if name, ok := firstRepeat(p.feature.across); ok {
		h.fail(name, "two columns have this heading; rename or remove one")
	}
	units := make([]string, len(p.values))
	for i, heading := range p.feature.across {
		p.feature.across[i], units[i] = cutUnit(heading)
	}
	if _, ok := firstRepeat(p.feature.across); ok {
		p.feature = h.headingsOf(p.values) // only the brackets tell "Glucose (fasting)" from "Glucose (2 h)"
	}
	if p.unit.absent() {
		p.unit = field{across: units}
	}
	return p, nil
}

// drawTime takes the column of dates, and joins to it a column called "time" that holds the time of day.
func (h *header) drawTime() field {
	date, clock := h.optional(timeFlag, dateKeys...), h.find("time")
	if clock == none || len(h.cells(clock)) == 0 {
		return h.down(date)
	}
	first := h.cells(clock)[0]
	switch {
	case date == none && isDate(first):
		return h.down(h.take(clock))
	case date == none || !isDate("2000-01-01 "+first):
		return h.down(date)
	}
	h.take(clock)
	return field{name: h.label(date), column: max(date, clock), cell: func(row [][]byte) []byte {
		if sheet.IsMissing(row[date]) || sheet.IsMissing(row[clock]) {
			return row[date]
		}
		// A workbook's dates come with a time of midnight.
		return []byte(strings.TrimSuffix(string(row[date]), " 00:00:00") + " " + string(row[clock]))
	}}
}

// analytes lists the columns of a wide panel that hold measurements.
func (h *header) analytes() []int {
	return slices.DeleteFunc(h.free(), func(column int) bool {
		name, unit := cutUnit(h.headings[column])
		if name == "" || identifierHeading.MatchString(name) || slices.Contains(drawKeys, key(name)) || slices.Contains(sampleKeys, key(name)) {
			return true
		}
		isCode := func(cell string) bool { return sheet.NumberForm([]byte(cell)) == sheet.Code }
		cells := h.cells(column)
		return !strings.ContainsAny(unit, "/%") && (!h.measured(column) || slices.ContainsFunc(cells, isCode)) || slices.ContainsFunc(cells, isDate)
	})
}
