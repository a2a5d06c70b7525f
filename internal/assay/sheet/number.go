package sheet

import (
	"bytes"
	"strconv"
	"unicode/utf8"
)

// Decimal is the mark between the whole part of a number and its fraction. The other mark may group thousands.
type Decimal string

// The decimal marks, as --decimal spells them.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
)

// exactDigits is how many decimal digits a double always holds exactly.
const exactDigits = 15

var powersOfTen = [exactDigits + 1]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// ParseNumber reads a finite number, rounded correctly. It does not allocate for a number of ordinary length.
func ParseNumber(cell []byte, decimal Decimal) (float64, bool) {
	mark := byte('.')
	if decimal == Comma {
		mark = ','
	}
	// Up to 15 digits and their power of ten are both exact, so one division rounds correctly.
	if digits, fraction, ok := shortNumber(cell, mark); ok {
		if fraction <= 0 {
			return float64(digits), true
		}
		return float64(digits) / powersOfTen[fraction], true
	}
	return parseSpelled(cell, mark)
}

// shortNumber reads digits with at most one mark among them. The fraction is the count of digits after it, or -1.
func shortNumber(cell []byte, mark byte) (digits int64, fraction int, ok bool) {
	if len(cell) == 0 || len(cell) > exactDigits {
		return 0, 0, false
	}
	fraction = -1
	for i, c := range cell {
		switch {
		case isDigit(c):
			digits = digits*10 + int64(c-'0')
		case c == mark && fraction < 0 && len(cell) > 1:
			fraction = len(cell) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return digits, fraction, true
}

// parseSpelled is the general path: signs, exponents, and thousands in groups of three.
func parseSpelled(cell []byte, mark byte) (float64, bool) {
	plain := make([]byte, 0, 32)
	switch sign, size := utf8.DecodeRune(cell); sign {
	case '-', '−':
		plain, cell = append(plain, '-'), cell[size:]
	case '+':
		cell = cell[size:]
	}
	lead := countDigits(cell)
	groupable := lead >= 1 && lead <= 3 && cell[0] != '0'
	plain, cell = append(plain, cell[:lead]...), cell[lead:]
	for groupable {
		c, size := utf8.DecodeRune(cell)
		if c == rune(mark) || !groupsThousands(c) || countDigits(cell[size:]) != 3 {
			break
		}
		plain, cell = append(plain, cell[size:size+3]...), cell[size+3:]
	}
	fraction := 0
	if len(cell) > 0 && cell[0] == mark {
		fraction = countDigits(cell[1:])
		plain, cell = append(append(plain, '.'), cell[1:1+fraction]...), cell[1+fraction:]
	}
	if lead+fraction == 0 || len(cell) > 0 && (cell[0]|0x20 != 'e' || bytes.IndexByte(cell, '_') >= 0) {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(append(plain, cell...)), 64)
	return value, err == nil
}

func groupsThousands(c rune) bool {
	switch c {
	case ',', '.', ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
		return true
	}
	return false
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// NumberForm classifies a cell as Missing, Text or one of the forms of a number.
func NumberForm(cell []byte) Form {
	unsigned := cell
	if len(cell) > 1 && cell[0] == '-' {
		unsigned = cell[1:]
	}
	lead := countDigits(unsigned)
	switch {
	case lead == 0:
	case lead == len(unsigned) && (lead > exactDigits || lead > 1 && unsigned[0] == '0'):
		if _, finite := ParseNumber(cell, Point); !finite {
			return Text
		}
		return Code
	case lead == len(unsigned):
		return Whole
	default:
		if _, fraction, ok := shortNumber(unsigned, '.'); ok {
			if fraction == 3 && lead <= 3 && unsigned[0] != '0' {
				return PointOrGroup
			}
			return PointOnly
		}
	}
	return spelledForm(cell)
}

func spelledForm(cell []byte) Form {
	if IsMissing(cell) {
		return Missing
	}
	_, point := parseSpelled(cell, '.')
	_, comma := parseSpelled(cell, ',')
	switch {
	case point && comma && bytes.IndexByte(cell, '.') >= 0:
		return PointOrGroup
	case point && comma && bytes.IndexByte(cell, ',') >= 0:
		return CommaOrGroup
	case point && comma:
		return Real
	case point:
		return PointOnly
	case comma:
		return CommaOnly
	}
	return Text
}
