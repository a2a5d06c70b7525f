package sheet

import (
	"archive/zip"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Number formats that a workbook's own are replaced by.
const (
	dateFormat     = 14 // rendered by Options.ShortDatePattern
	clockFormat    = 21
	durationFormat = 46
	noFormat       = -1 // unknown to excelize, which then gives the number as stored
)

func (f *File) workbookRows(yield func(Row) bool) error {
	if err := f.checkUnzippedSize(); err != nil {
		return err
	}
	book, err := excelize.OpenFile(f.path, excelize.Options{UnzipSizeLimit: MaxWorkbook, ShortDatePattern: "yyyy-mm-dd hh:mm:ss"})
	if err != nil {
		return err
	}
	defer func() { _ = book.Close() }()
	if f.worksheet == nil { // in the pass that Open makes
		name, err := f.chooseWorksheet(book)
		if err != nil {
			return err
		}
		if f.worksheet, err = f.surveyWorksheet(name); err != nil {
			return err
		}
	}
	plainFormats(book)
	name, unmerge := f.worksheet.name, f.worksheet.unmerger()
	return worksheetRows(book, name, func(row Row) bool {
		if f.options.Decimal == Comma {
			respellNumbers(book, name, row)
		}
		unmerge(&row)
		return yield(row)
	})
}

// respellNumbers gives a row's fractions a decimal comma. Text such as "1.250" is left to be read as thousands.
func respellNumbers(book *excelize.File, worksheet string, row Row) {
	for i, cell := range row.Cells {
		form := NumberForm([]byte(cell))
		if form == PointOrGroup && !holdsText(book, worksheet, i+1, row.Line) || form == PointOnly && !strings.Contains(cell, ",") {
			row.Cells[i] = withComma(cell)
		}
	}
}

func holdsText(book *excelize.File, worksheet string, column, line int) bool {
	// Neither call can fail for a cell that has just been read.
	name, _ := excelize.CoordinatesToCellName(column, line)
	kind, _ := book.GetCellType(worksheet, name)
	return kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString
}

func (f *File) checkUnzippedSize() error {
	archive, err := zip.OpenReader(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	room := uint64(MaxWorkbook)
	for _, entry := range archive.File {
		if entry.UncompressedSize64 > room {
			return f.Errorf(Place{}, "unzips to more than the limit of %d MiB; save it as CSV", MaxWorkbook>>20)
		}
		room -= entry.UncompressedSize64
	}
	return nil
}

func worksheetRows(book *excelize.File, name string, yield func(Row) bool) error {
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return err
		}
		if Extent(cells) > 0 && !yield(Row{Line: line, Cells: cells}) {
			return nil
		}
	}
	return rows.Error()
}

func (f *File) chooseWorksheet(book *excelize.File) (string, error) {
	names := book.GetSheetList()
	if want := f.options.Sheet; want != "" {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, want) }) {
			return "", f.Errorf(Place{}, "no worksheet is called %q; give --sheet one of %q", want, names)
		}
		return want, nil
	}
	var filled []string
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		err := worksheetRows(book, name, func(Row) bool {
			filled = append(filled, name)
			return false
		})
		if err != nil {
			return "", err
		}
	}
	switch len(filled) {
	case 0:
		return "", f.Errorf(Place{}, "no visible worksheet holds cells; save the table as xlsx or CSV")
	case 1:
		return filled[0], nil
	}
	return "", f.Errorf(Place{}, "several worksheets hold cells; give --sheet one of %q", filled)
}

// plainFormats makes dates come out in ISO order and numbers unrounded, however they are displayed.
func plainFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return
	}
	custom := map[int]string{}
	if book.Styles.NumFmts != nil {
		for _, format := range book.Styles.NumFmts.NumFmt {
			custom[format.NumFmtID] = format.FormatCode
		}
	}
	for i, style := range book.Styles.CellXfs.Xf {
		if style.NumFmtID != nil {
			book.Styles.CellXfs.Xf[i].NumFmtID = new(plainFormat(*style.NumFmtID, custom[*style.NumFmtID]))
		}
	}
}

// formatLiterals matches the parts of a format code that stand for themselves or name a colour or locale.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

// identifierFormat matches the codes that show 7 as an ID: 007 or P-007.
var identifierFormat = regexp.MustCompile(`^(("[a-z][^"]*"|\\[a-z])("[^"]*"|\\.|-)*)?00+$`)

func plainFormat(id int, code string) int {
	code = strings.ToLower(code)
	symbols := formatLiterals.ReplaceAllString(code, "")
	switch {
	case identifierFormat.MatchString(code):
		return id
	case id == durationFormat, strings.Contains(code, "[h"):
		return durationFormat
	case strings.ContainsAny(symbols, "yd"), id >= 14 && id <= 17, id == 22, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58:
		return dateFormat
	case strings.ContainsAny(symbols, "hs"), id >= 18 && id <= 21, id >= 32 && id <= 35, id == 45, id == 47:
		return clockFormat
	}
	return noFormat
}
