package layout

import "regexp"

// events turns the log of a device, which has a column for each kind of measurement and fills few in any row,
// into one row for each filled cell. A row with none is kept as an event without a value.
type events struct {
	measures []measure
	// skip reports whether a row is about the wearer or the device, and not an event.
	skip func(row [][]byte) bool
	// feature names a measurement, or with a nil measure an event without a value.
	feature func(row [][]byte, m *measure) []byte
}

// measure is a column of a log.
type measure struct {
	column                 int
	feature, unit, heading []byte
}

// The cells that each writes after those of the file.
const (
	eventFeature = iota
	eventValue
	eventUnit
	eventHeading
	eventCells
)

// each fills in the last cells of row for one measurement after another, and calls visit for each.
func (e *events) each(row [][]byte, visit func() error) error {
	added, found := row[len(row)-eventCells:], false
	clear(added)
	for i := range e.measures {
		m := &e.measures[i]
		if len(row[m.column]) == 0 {
			continue
		}
		found = true
		added[eventFeature], added[eventValue], added[eventUnit], added[eventHeading] = e.feature(row, m), row[m.column], m.unit, m.heading
		if err := visit(); err != nil {
			return err
		}
	}
	if found {
		return nil
	}
	added[eventFeature] = e.feature(row, nil)
	return visit()
}

// measureName pairs the key of a heading with the feature that its column holds.
type measureName struct{ key, feature string }

var (
	concentration      = regexp.MustCompile(`(?i)mg/dL|mmol/L`)
	concentrationUnits = map[string]string{"mgdl": "mg/dL", "mmoll": "mmol/L"}
)

// planEvents plans a log whose times are in the given column. Measures that the file lacks are passed over.
func (h *header) planEvents(time int, names []measureName, e *events) *plan {
	for _, name := range names {
		column := h.take(h.find(name.key))
		if column == none {
			continue
		}
		heading := h.headings[column]
		_, unit := cutUnit(heading)
		if written := concentration.FindString(heading); written != "" {
			unit = concentrationUnits[key(written)]
		}
		e.measures = append(e.measures, measure{column: column, feature: []byte(name.feature), unit: []byte(unit), heading: []byte(heading)})
	}
	added := len(h.headings)
	return &plan{
		header:  h,
		time:    h.down(h.take(time)),
		feature: h.down(added + eventFeature),
		values:  []int{added + eventValue},
		unit:    h.down(added + eventUnit),
		events:  e,
	}
}
