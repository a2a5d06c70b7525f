package layout

// libre is LibreView's export for FreeStyle Libre. The wearer's name and birth date stand above the header.
var libre = layout{name: "libre", recognise: func(d *draft) bool { return libreHeader(d) != nil }, plan: planLibre, naming: NamesPerson}

var libreMeasures = []measureName{
	{"historicglucose*", "glucose"},
	{"scanglucose*", "glucose_scan"},
	{"stripglucose*", "glucose_strip"},
	{"ketone*", "ketone"},
	{"rapidactinginsulin*", "insulin_rapid"},
	{"longactinginsulin*", "insulin_long"},
	{"mealinsulin*", "insulin_meal"},
	{"correctioninsulin*", "insulin_correction"},
	{"userchangeinsulin*", "insulin_user_change"},
	{"carbohydratesgrams", "carbohydrates"},
	{"carbohydratesservings", "carbohydrate_servings"},
}

func libreHeader(d *draft) *header { return d.headerWith("recordtype", "historicglucose*") }

func planLibre(d *draft) (*plan, error) {
	h := libreHeader(d)
	if h == nil || h.find("devicetimestamp", "metertimestamp", "time") == none {
		return nil, d.missingHeader("Device Timestamp, Record Type and Historic Glucose")
	}
	event := []byte("event")
	return h.planEvents(h.find("devicetimestamp", "metertimestamp", "time"), libreMeasures, &events{
		skip: func([][]byte) bool { return false },
		feature: func(_ [][]byte, m *measure) []byte {
			if m == nil {
				return event
			}
			return m.feature
		},
	}), nil
}
