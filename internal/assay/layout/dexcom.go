package layout

import (
	"cmp"
	"slices"
	"strings"
)

// dexcom is the export of Dexcom Clarity. Undated rows at its top hold the wearer's name and birth date,
// the devices, and alert thresholds, which sit in the glucose column but are not readings.
var dexcom = layout{name: "dexcom", recognise: func(d *draft) bool { return dexcomHeader(d) != nil }, plan: planDexcom, naming: NamesPerson}

var (
	dexcomMeasures = []measureName{{"glucosevalue*", "glucose"}, {"insulinvalue*", "insulin"}, {"carbvalue*", "carbohydrates"}}
	dexcomPersonal = strings.Fields("firstname lastname patientidentifier dateofbirth")
	dexcomSettings = strings.Fields("device alert")
)

func dexcomHeader(d *draft) *header { return d.headerWith("timestamp*", "eventtype", "glucosevalue*") }

// translatedDexcom returns the line of a header that has Clarity's shape but not its words, or 0:
// the second heading spells out a time, and the first row has no time but a cell where Patient Info stands.
func (d *draft) translatedDexcom() int {
	const time, patientInfo = 1, 4
	for i, next := range d.file.Head[1:] {
		row := d.file.Head[i]
		if len(row.Cells) > patientInfo && strings.HasSuffix(strings.ToLower(row.Cells[time]), ":mm:ss)") &&
			len(next.Cells) > patientInfo && next.Cells[time] == "" && next.Cells[patientInfo] != "" && dexcomHeader(d) == nil {
			return row.Line
		}
	}
	return 0
}

func planDexcom(d *draft) (*plan, error) {
	h := dexcomHeader(d)
	if h == nil {
		return nil, d.missingHeader("Timestamp, Event Type and Glucose Value")
	}
	time, event, personal := h.find("timestamp*"), h.find("eventtype"), h.take(h.find("patientinfo"))
	p := h.planEvents(time, dexcomMeasures, &events{
		skip: func(row [][]byte) bool {
			kind := key(string(row[event]))
			return slices.Contains(dexcomPersonal, kind) ||
				len(row[time]) == 0 && (slices.Contains(dexcomSettings, kind) || personal != none && len(row[personal]) > 0)
		},
		feature: func(row [][]byte, m *measure) []byte {
			reading := key(string(row[event])) == "egv"
			switch {
			case m != nil && (reading || string(m.feature) != "glucose"):
				return m.feature
			case reading:
				return []byte("glucose")
			}
			kind := cmp.Or(key(string(row[event])), "event")
			if m != nil {
				kind = "glucose_" + kind // a finger-stick calibration is not the sensor's reading
			}
			return []byte(kind)
		},
	})
	if strings.HasSuffix(h.keys[0], "index") {
		// Some exports wrap this heading in the remains of a byte-order mark.
		index := h.down(h.take(0))
		index.name = "Index"
		p.others = []field{index}
	}
	return p, nil
}
