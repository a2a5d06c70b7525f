package judge

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"unicode/utf8"
)

// A line is a header line or a record, without its line ending.
type line struct {
	text   []byte
	number int   // in its file, from 1
	pos    int64 // of a record
}

// A document is VCF text cut into lines, with the records grouped by contig.
type document struct {
	header  []line
	contigs []string // as first seen
	records map[string][]line
	resumed int // the first line that returns to an earlier contig, or 0
}

func parseDocument(text []byte) (*document, error) {
	d := &document{records: map[string][]line{}}
	number, contig := 0, ""
	for content := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		number++
		content = bytes.TrimRight(content, "\r\n")
		if len(content) == 0 {
			continue
		}
		if content[0] == '#' && len(d.contigs) == 0 {
			d.header = append(d.header, line{text: content, number: number})
			continue
		}
		chrom, rest, _ := bytes.Cut(content, []byte("\t"))
		posText, _, _ := bytes.Cut(rest, []byte("\t"))
		pos, err := strconv.ParseInt(string(posText), 10, 64)
		if err != nil {
			return nil, fmt.Errorf("line %d: POS %s is not an integer", number, quote(posText))
		}
		if len(d.contigs) == 0 || contig != string(chrom) {
			contig = string(chrom)
			if d.records[contig] == nil {
				d.contigs = append(d.contigs, contig)
			} else if d.resumed == 0 {
				d.resumed = number
			}
		}
		d.records[contig] = append(d.records[contig], line{content, number, pos})
	}
	return d, nil
}

// attribute matches KEY=VALUE inside <...>, taking a quoted value whole.
var attribute = regexp.MustCompile(`(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|[^,>]*)`)

// numericKeys returns the keys of a section, INFO or FORMAT, that the header declares as numbers,
// and those that are numbers in every store, unless the header declares them as something else.
func (d *document) numericKeys(section string) map[string]valueType {
	types := map[string]valueType{"AC": integerType, "AF": floatType, "AN": integerType, "DP": integerType}
	if section == "FORMAT" {
		types = map[string]valueType{"AD": integerType, "DP": integerType, "GQ": floatType, "PL": integerType}
	}
	for _, l := range d.header {
		attributes, ok := bytes.CutPrefix(l.text, []byte("##"+section+"=<"))
		if !ok {
			continue
		}
		values := map[string]string{}
		for _, match := range attribute.FindAllSubmatch(attributes, -1) {
			if _, seen := values[string(match[1])]; !seen {
				values[string(match[1])] = string(bytes.Trim(match[2], `" `))
			}
		}
		switch values["Type"] {
		case "Integer":
			types[values["ID"]] = integerType
		case "Float":
			types[values["ID"]] = floatType
		default:
			delete(types, values["ID"])
		}
	}
	return types
}

// escapeInvalidUTF8 spells each byte that is not UTF-8 as %XX.
func escapeInvalidUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	escaped := make([]byte, 0, len(text)+64)
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			escaped = fmt.Appendf(escaped, "%%%02X", text[0])
		} else {
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return escaped
}

// quote shows text in a message, cut short if it is long.
func quote(text []byte) string {
	const limit = 200
	if len(text) > limit {
		return fmt.Sprintf("%q...", text[:limit])
	}
	return fmt.Sprintf("%q", text)
}
