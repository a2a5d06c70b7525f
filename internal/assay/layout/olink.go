package layout

// olink is the long NPX export, one row for each sample and assay, as text or Parquet.
var olink = layout{
	name:      "olink",
	flags:     []string{sampleFlag, timeFlag, featureFlag, valueFlag},
	recognise: func(d *draft) bool { return olinkHeader(d) != nil },
	plan:      planOlink,
}

func olinkHeader(d *draft) *header { return d.headerWith("sampleid", "olinkid", "npx") }

func planOlink(d *draft) (*plan, error) {
	h := olinkHeader(d)
	if h == nil {
		return nil, d.missingHeader("SampleID, OlinkID and NPX")
	}
	p := &plan{
		header:  h,
		id:      h.down(h.required(sampleFlag, "sampleid")),
		time:    h.down(h.optional(timeFlag)),
		feature: h.down(h.required(featureFlag, "assay", "olinkid")),
		values:  h.value("npx"),
	}
	if h.err != nil {
		return nil, h.err
	}
	p.unit = constant("NPX", 1)
	if value := p.values[0]; h.keys[value] != "npx" {
		p.unit = constant(h.label(value), 1)
	}
	return p, nil
}
