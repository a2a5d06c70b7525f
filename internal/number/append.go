package number

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// eightDigits returns the digits of n, which is below 1e8, one per byte, the first in the lowest.
func eightDigits(n uint64) uint64 {
	w := n/10000 | n%10000<<32
	high := w * 10486 >> 20 & 0x0000007F0000007F
	w = (w-100*high)<<16 | high
	high = w * 103 >> 10 & 0x000F000F000F000F
	return (w-10*high)<<8 | high
}

// For each number below 1000, its text in the low three bytes and a length in the top one. In wholes the text has no
// leading zeros. In fractions it has three digits, and the length, which counts a point, leaves out trailing zeros.
var wholes, fractions = spellThousand()

func spellThousand() (wholes, fractions [1000]uint32) {
	for n := range uint32(1000) {
		digits := n/100 | n/10%10<<8 | n%10<<16
		leading := uint32(bits.TrailingZeros32(digits|1<<16) / 8)
		wholes[n] = (digits|zeros>>40)>>(8*leading) | (3-leading)<<24
		fractions[n] = digits | zeros>>40 | uint32(4-bits.LeadingZeros32(digits<<8)/8)<<24
	}
	return wholes, fractions
}

// AppendSmall appends a number below 1000.
func AppendSmall(dst []byte, n uint64) []byte {
	w := wholes[n]
	return append(dst, byte(w), byte(w>>8), byte(w>>16), 0)[:len(dst)+int(w>>24)]
}

// AppendInt appends n in decimal.
func AppendInt(dst []byte, n int64) []byte {
	if uint64(n) < 1000 {
		return AppendSmall(dst, uint64(n))
	}
	if uint64(n) < 1e6 {
		w := fractions[uint64(n)%1000]
		return append(AppendSmall(dst, uint64(n)/1000), byte(w), byte(w>>8), byte(w>>16))
	}
	if uint64(n) < 1e8 {
		w := eightDigits(uint64(n))
		leading := bits.TrailingZeros64(w|1<<56) / 8
		return binary.LittleEndian.AppendUint64(dst, (w|zeros)>>(8*leading&63))[:len(dst)+8-leading]
	}
	if uint64(n) < 1e9 {
		return binary.LittleEndian.AppendUint64(append(dst, '0'+byte(n/1e8)), eightDigits(uint64(n)%1e8)|zeros)
	}
	return strconv.AppendInt(dst, n, 10)
}

// AppendDouble appends the shortest spelling that reads back as f. Whole numbers below 1e21 have no
// point or exponent, so that a promoted integer is spelled as it was.
func AppendDouble(dst []byte, f float64) []byte {
	size := math.Abs(f)
	if size < 1e7 {
		// A decimal of at most 15 digits that gives f back is its shortest spelling.
		at := len(dst) + int(math.Float64bits(f)>>63)
		if scaled := uint64(int64(size*1e3 + 0.5)); float64(int64(scaled))/1e3 == size {
			if dst = append(dst, '-')[:at]; scaled < 1e6 {
				dst = AppendSmall(dst, scaled/1000)
			} else {
				dst = AppendInt(dst, int64(scaled/1000))
			}
			w := fractions[scaled%1000]
			return binary.LittleEndian.AppendUint32(dst, w<<8|'.')[:len(dst)+int(w>>24)]
		}
		if scaled := int64(size*1e7 + 0.5); size >= 1e-4 && float64(scaled)/1e7 == size {
			dst = AppendInt(append(dst, '-')[:at], scaled/1e7)
			// The first of the eight digits is a zero, which becomes the point.
			w := eightDigits(uint64(scaled % 1e7))
			return binary.LittleEndian.AppendUint64(dst, (w|zeros)-('0'-'.'))[:len(dst)+8-bits.LeadingZeros64(w)/8]
		}
	}
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Inf"...)
	case size >= 1e-4 && size < 1e21:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, f, 'e', -1, 64)
}
