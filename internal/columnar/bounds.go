package columnar

import (
	"bytes"
	"encoding/binary"
	"math"
	"unicode/utf8"
)

// Bounds encloses the values of a page or chunk that are not NULL.
type Bounds struct {
	Kind     BoundsKind
	Min, Max Value // of numbers and bools
	// MinText and MaxText enclose strings. Long ones are shortened, so they need not be values.
	MinText, MaxText string
}

// BoundsKind says whether there are bounds.
type BoundsKind uint8

// The kinds of bounds.
const (
	NoValues  BoundsKind = iota
	Bounded              // Min and Max hold
	Unbounded            // NaN is among the values
)

const maxBoundBytes = 64

// Merge widens b to enclose other.
func (b *Bounds) Merge(t Type, other Bounds) {
	switch {
	case b.Kind == Unbounded || other.Kind == NoValues:
	case b.Kind == NoValues || other.Kind == Unbounded:
		*b = other
	case t == String:
		b.MinText, b.MaxText = min(b.MinText, other.MinText), max(b.MaxText, other.MaxText)
	case t == Double:
		b.Min = DoubleValue(min(b.Min.Double(), other.Min.Double()))
		b.Max = DoubleValue(max(b.Max.Double(), other.Max.Double()))
	default:
		b.Min, b.Max = IntValue(min(b.Min.Int(), other.Min.Int())), IntValue(max(b.Max.Int(), other.Max.Int()))
	}
}

// BoundsOf returns the bounds that a page holding v is written with.
func BoundsOf(t Type, v *Vector) Bounds {
	var values []Value
	for _, x := range v.Values {
		if present(x) {
			values = append(values, x)
		}
	}
	return boundsOf(t, v, values)
}

// boundsOf encloses values, which belong to v and are all present.
func boundsOf(t Type, v *Vector, values []Value) Bounds {
	switch {
	case len(values) == 0:
		return Bounds{}
	case t == String:
		return textBounds(v, values)
	case t == Double:
		return doubleBounds(values)
	}
	lo, hi := values[0].Int(), values[0].Int()
	for rest := values; len(rest) > 0; {
		// Few values are outside the bounds of those before them, so four are tested at once.
		for span := Value(hi - lo); len(rest) > 4; rest = rest[4:] {
			if low := Value(lo); rest[0]-low > span || rest[1]-low > span || rest[2]-low > span || rest[3]-low > span {
				break
			}
		}
		n := min(4, len(rest))
		for _, x := range rest[:n] {
			lo, hi = min(lo, x.Int()), max(hi, x.Int())
		}
		rest = rest[n:]
	}
	return Bounds{Kind: Bounded, Min: IntValue(lo), Max: IntValue(hi)}
}

func doubleBounds(values []Value) Bounds {
	// Flipping the low bits of negative doubles makes them sort as integers, with NaNs at both ends.
	flip := func(x int64) int64 { return x ^ x>>63&math.MaxInt64 }
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, x := range values {
		key := flip(x.Int())
		lo, hi = min(lo, key), max(hi, key)
	}
	b := Bounds{Kind: Bounded, Min: IntValue(flip(lo)), Max: IntValue(flip(hi))}
	if math.IsNaN(b.Min.Double()) || math.IsNaN(b.Max.Double()) {
		return Bounds{Kind: Unbounded}
	}
	// Parquet asks for bounds that enclose both zeros.
	if b.Min.Double() == 0 {
		b.Min = DoubleValue(math.Copysign(0, -1))
	}
	if b.Max.Double() == 0 {
		b.Max = 0
	}
	return b
}

func textBounds(v *Vector, values []Value) Bounds {
	lo, hi := v.Text(values[0]), v.Text(values[0])
	loKey, hiKey := sortKey(lo), sortKey(hi)
	for _, x := range values[1:] {
		text := v.Text(x)
		key := sortKey(text)
		if key <= loKey && bytes.Compare(text, lo) < 0 {
			lo, loKey = text, key
		}
		if key >= hiKey && bytes.Compare(text, hi) > 0 {
			hi, hiKey = text, key
		}
	}
	return Bounds{Kind: Bounded, MinText: lowerBound(lo), MaxText: upperBound(hi)}
}

// sortKey is the first eight bytes of text as a number that sorts as they do.
func sortKey(text []byte) uint64 {
	if cap(text) < 8 {
		text = append(make([]byte, 0, 8), text...)
	}
	return binary.BigEndian.Uint64(text[:8]) &^ (math.MaxUint64 >> (8 * uint(min(len(text), 8))))
}

func lowerBound(text []byte) string {
	n := min(len(text), maxBoundBytes)
	for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
		n--
	}
	return string(text[:n])
}

func upperBound(text []byte) string {
	for n := maxBoundBytes - 1; n >= 0 && len(text) > maxBoundBytes; n-- {
		if text[n] < utf8.RuneSelf-1 {
			return string(text[:n]) + string(rune(text[n]+1))
		}
	}
	return string(text)
}
