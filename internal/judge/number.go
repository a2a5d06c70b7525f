package judge

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

type valueType int

const (
	textType valueType = iota
	integerType
	floatType
)

// sameValues compares two comma-separated lists.
func (c *comparer) sameValues(kind valueType, source, export []byte) bool {
	for {
		a, restA, moreA := bytes.Cut(source, []byte(","))
		b, restB, moreB := bytes.Cut(export, []byte(","))
		if moreA != moreB || !bytes.Equal(a, b) && !c.sameNumber(kind, a, b) {
			return false
		}
		if !moreA {
			return true
		}
		source, export = restA, restB
	}
}

func (c *comparer) sameNumber(kind valueType, source, export []byte) bool {
	a, okA := parseNumber(source)
	b, okB := parseNumber(export)
	switch {
	case kind == textType || !okA || !okB:
		return false
	case math.IsNaN(a) || math.IsNaN(b):
		return math.IsNaN(a) && math.IsNaN(b)
	case kind == floatType:
		return c.sameFloat(a, b)
	case a != b:
		return false
	case math.Abs(a) < 1<<53 || len(bytes.Trim(source, "+-0123456789")) > 0:
		return true
	}
	// Here neighbouring integers share one float64.
	exactA, okA := new(big.Rat).SetString(string(source))
	exactB, okB := new(big.Rat).SetString(string(export))
	return okA && okB && exactA.Cmp(exactB) == 0
}

// parseNumber accepts VCF's numbers: unlike Go's, they have no hexadecimal form
// or underscores, and NaN may have a sign.
func parseNumber(text []byte) (float64, bool) {
	if len(text) == 4 && (text[0] == '-' || text[0] == '+') && bytes.EqualFold(text[1:], []byte("nan")) {
		return math.NaN(), true
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil && !bytes.ContainsAny(text, "xX_")
}

func sameFloat64(source, export float64) bool { return source == export }

func sameFloat32(source, export float64) bool {
	if float32(source) == float32(export) {
		return true
	}
	// htslib rounds a tie up where strconv rounds it to even, so try both sides.
	for _, nudge := range [...]float64{1 - 1e-9, 1 + 1e-9} {
		printed := strconv.FormatFloat(float64(float32(export))*nudge, 'g', 6, 64)
		if x, ok := parseNumber([]byte(printed)); ok && x == source {
			return true
		}
	}
	return false
}
