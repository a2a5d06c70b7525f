package sheet

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// worksheet is what a worksheet says besides its cells' values. excelize tells it only after loading every cell.
type worksheet struct {
	name   string
	merges []merge // by top
}

// merge is a cell that spans several rows. Only the top one stores the value.
type merge struct {
	column, top, bottom int
	value               string
}

// surveyWorksheet finds a worksheet's merged cells, and refuses a formula whose result is not in the file.
func (f *File) surveyWorksheet(name string) (*worksheet, error) {
	archive, err := zip.OpenReader(f.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = archive.Close() }()
	entry, uncalculated, err := locateWorksheet(archive, name)
	if err != nil {
		return nil, err
	}
	content, err := archive.Open(entry)
	if err != nil {
		return nil, err
	}
	defer func() { _ = content.Close() }()

	w, decoder := &worksheet{name: name}, xml.NewDecoder(content)
	var cell storedCell
	formulas := formulaResults{}
	for inValue := false; ; {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			slices.SortFunc(w.merges, func(a, b merge) int { return a.top - b.top })
			if at := formulas.lacking(uncalculated); at != nil {
				return nil, f.Errorf(Place{}, "cell %s has a formula but not its result; open the workbook in a spreadsheet program and save it again", *at)
			}
			return w, nil
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			switch token.Name.Local {
			case "c":
				cell = storedCell{start: token}
			case "f":
				cell.formula = true
			case "v":
				cell.hasValue, inValue = true, true
			case "mergeCell":
				w.addMerge(attribute(token, "ref"))
			}
		case xml.CharData:
			if inValue && cell.formula {
				cell.value = string(token)
			}
		case xml.EndElement:
			if inValue = false; token.Name.Local == "c" && cell.formula {
				formulas.add(&cell)
			}
		}
	}
}

// storedCell is a cell as the XML has it.
type storedCell struct {
	start             xml.StartElement
	formula, hasValue bool
	value             string
}

// formulaResults has the names of the first cells whose formulas have no result, the result 0, and another.
type formulaResults struct{ none, zero, other *string }

func (r *formulaResults) add(c *storedCell) {
	first := &r.other
	if !c.hasValue || c.value == "" && attribute(c.start, "t") != "str" {
		first = &r.none
	} else if c.value == "0" {
		first = &r.zero
	}
	if *first == nil {
		*first = new(attribute(c.start, "r"))
	}
}

// lacking returns a cell that was written by a library that cannot calculate, or nil. Most store no result.
// Some store 0 for every formula, and mark the workbook as uncalculated.
func (r *formulaResults) lacking(uncalculated bool) *string {
	if r.none == nil && r.other == nil && uncalculated {
		return r.zero
	}
	return r.none
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// locateWorksheet returns a worksheet's entry in the archive, and whether the workbook asks to be calculated when opened.
func locateWorksheet(archive fs.FS, name string) (entry string, uncalculated bool, err error) {
	type link struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:",attr"`
		Target string `xml:",attr"`
	}
	decode := func(entry string, into any) error {
		content, err := fs.ReadFile(archive, entry)
		return cmp.Or(err, xml.Unmarshal(content, into))
	}
	// follow returns the entry that another links to.
	follow := func(from string, wanted func(link) bool) (string, error) {
		var links struct{ Relationship []link }
		folder, file := path.Split(from)
		if err := decode(folder+"_rels/"+file+".rels", &links); err != nil {
			return "", err
		}
		i := slices.IndexFunc(links.Relationship, wanted)
		if i < 0 {
			return "", errors.New("a part of the workbook is missing")
		}
		target, absolute := strings.CutPrefix(links.Relationship[i].Target, "/")
		if absolute {
			return target, nil
		}
		return path.Join(folder, target), nil
	}
	if entry, err = follow("", func(l link) bool { return strings.HasSuffix(l.Type, "/officeDocument") }); err != nil {
		return "", false, err
	}
	var book struct {
		Sheets []struct {
			Name string `xml:"name,attr"`
			Link string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
		Calculation struct {
			OnLoad bool `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
	}
	if err := decode(entry, &book); err != nil {
		return "", false, err
	}
	var id string
	for _, sheet := range book.Sheets {
		if strings.EqualFold(sheet.Name, name) {
			id = sheet.Link
		}
	}
	entry, err = follow(entry, func(l link) bool { return l.ID == id })
	return entry, book.Calculation.OnLoad, err
}

// addMerge takes a range such as B2:B5.
func (w *worksheet) addMerge(cells string) {
	first, last, _ := strings.Cut(cells, ":")
	column, top, err := excelize.CellNameToCoordinates(first)
	if _, bottom, _ := excelize.CellNameToCoordinates(last); err == nil && bottom > top {
		w.merges = append(w.merges, merge{column: column - 1, top: top, bottom: bottom})
	}
}

// unmerger returns a function that gives each row, in order, the values of the merged cells that reach into it.
func (w *worksheet) unmerger() func(*Row) {
	waiting, open := w.merges, []merge(nil)
	return func(row *Row) {
		open = slices.DeleteFunc(open, func(m merge) bool { return m.bottom < row.Line })
		for _, m := range open {
			row.Cells = append(row.Cells, make([]string, max(0, m.column+1-len(row.Cells)))...)
			row.Cells[m.column] = m.value
		}
		for ; len(waiting) > 0 && waiting[0].top <= row.Line; waiting = waiting[1:] {
			if m := waiting[0]; m.top == row.Line && m.column < len(row.Cells) {
				m.value = row.Cells[m.column]
				open = append(open, m)
			}
		}
	}
}
