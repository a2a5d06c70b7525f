// Package layout reads the exports of assays and instruments as measurements by sample.
//
// Every layout is a grid: each row of the file holds Width values, and whatever describes a value
// is written either in its row or above its column.
//
//	gene  S1  S2    feature down,      sample  LDL  HDL    sample down,      sample  test  value    Width 1,
//	TP53  10  12    sample across      S1      3.1  1.2    feature across    S1      LDL   3.1      all down
//
// A [Batch] keeps that shape, so a matrix costs eight bytes a cell and no strings. A sample sheet is a grid of Width 0.
//
// [Open] reads the whole file once, to check it and to settle types, the decimal mark and the order of day and month.
// [Table.Read] then streams it, whole or by ranges of features, as often as needed.
//
// A layout is one file that recognises a header and returns a plan, and one entry in the list below.
package layout

import (
	"context"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
)

type layout struct {
	name      string
	flags     []string // the options naming columns that it heeds
	recognise func(*draft) bool
	plan      func(*draft) (*plan, error)
	naming    Naming
}

// Naming is what the names of a layout's files say.
type Naming int

// A file's name says one of these.
const (
	NamesNothing Naming = iota
	NamesSample         // a copy under another name is another sample
	NamesPerson         // the vendor puts the wearer's name in it, so it must not be recorded
)

// NamingOf returns what a file's name says. For a file that Open would refuse it may be NamesNothing.
func NamingOf(input Input, options Options) Naming {
	_, l, _ := recognise(input, options) // Open reports the error
	return l.naming
}

// layouts is in the order of recognition: the particular before the general.
var layouts = []layout{somaScan, dexcom, libre, olink, salmon, featureCounts, pedigree, matrix, panel, sampleSheet}

// Names lists the values that Options.Layout takes.
func Names() []string {
	var names []string
	for _, l := range layouts {
		names = append(names, l.name)
	}
	slices.Sort(names)
	return names
}

// Table is a file that has been checked from end to end. It holds nothing open, and is safe for concurrent use.
type Table struct {
	Layout   string
	Width    int      // values in each row of a batch; 0 for a sample sheet or pedigree, which stay wide
	Rows     int64    // rows of output: measurements, or samples if Width is 0
	Columns  []Column // describes Batch.Others
	Samples  []Count  // by sample_id, sorted bytewise
	Features []Count  // as first seen; empty if Width is 0
	Unmapped []Count  // IDs that the sample map lacks, sorted bytewise; their rows have a NULL sample_id
	Notes    []string // for the user: rows that are not data, values that are not numbers

	file     *sheet.File
	plan     *plan
	spelling spelling
	fileRows int // rows of batches in a whole pass
}

// Count is a name and how many rows of output have it.
type Count struct {
	Name string
	Rows int64
}

// Open recognises a file's layout and checks every row. A fault in the file is a *sheet.Error.
func Open(ctx context.Context, input Input, options Options) (*Table, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	d, l, err := recognise(input, options)
	if err != nil {
		return nil, err
	}
	p, err := l.plan(d)
	if err != nil {
		return nil, err
	}
	if err := d.complete(p); err != nil {
		return nil, err
	}
	t := &Table{Layout: l.name, Width: len(p.values), file: d.file, plan: p}
	if err := t.survey(ctx, options); err != nil {
		return nil, err
	}
	return t, nil
}

func recognise(input Input, options Options) (*draft, layout, error) {
	file, err := sheet.Open(input.Path, sheet.Options{Name: input.Name, Sheet: options.Sheet, Encoding: options.Encoding, Decimal: options.Decimal})
	if err != nil {
		return nil, layout{}, err
	}
	d := &draft{file: file, name: input.Name, options: options}
	l, err := d.layout()
	return d, l, err
}

func (d *draft) layout() (layout, error) {
	if first := d.file.Head[0]; strings.HasPrefix(first.Cells[0], "##fileformat=VCF") {
		return layout{}, d.file.Errorf(sheet.Place{Line: first.Line}, "this is VCF; add it with vcf2pq ingest")
	}
	if line := d.translatedDexcom(); line > 0 {
		return layout{}, d.file.Errorf(sheet.Place{Line: line}, "this is a Dexcom export in another language, with the wearer's details among its rows; export it in English")
	}
	for _, l := range layouts {
		// No other layout would keep the wearer's name out of the store.
		personal := l.naming == NamesPerson
		switch {
		case l.name == d.options.Layout || d.options.Layout == "" && l.recognise(d):
		case d.options.Layout != "" && personal && l.recognise(d):
			return l, d.file.Errorf(sheet.Place{}, "this is a %s export, and only that layout leaves out the wearer's details; leave out --layout", l.name)
		default:
			continue
		}
		advice := "leave it out, or give --layout panel"
		if personal {
			advice = "leave it out"
		}
		for _, flag := range d.options.columnFlags() {
			if !slices.Contains(l.flags, flag) {
				return l, d.file.Errorf(sheet.Place{}, "%s does not apply to the %s layout; %s", flag, l.name, advice)
			}
		}
		return l, nil
	}
	return layout{}, d.file.Errorf(sheet.Place{Line: d.headerByShape().line},
		"no layout fits this file; name its column of sample IDs with %s, or give --layout one of %s", sampleFlag, strings.Join(Names(), ", "))
}
