package number

import (
	"math/bits"
	"slices"
	"sync"
	"unsafe"
)

// Tokens is some text cut after each byte that is not a digit. Finding all the cuts first lets the processor work on
// several numbers at once, where a parser must finish one to know where the next begins.
type Tokens struct {
	// Values has the number that each token's digits spell.
	Values []uint16
	// Marks has each token's last byte, or 0 if it has no digits or more than four. Padding follows it.
	Marks []byte
	// Ends has the offset of each token's last byte.
	Ends []int32
}

// Cut sets t to the tokens of data[from:to], which must have four bytes before it and Padding after it.
func (t *Tokens) Cut(data []byte, from, to int) {
	room := to - from + Padding
	t.Values, t.Marks, t.Ends = slices.Grow(t.Values[:0], room)[:room], slices.Grow(t.Marks[:0], room)[:room], slices.Grow(t.Ends[:0], room)[:room]
	n := findCuts(t.Ends, data, from, to, cutsOf())
	t.Values, t.Marks, t.Ends = t.Values[:n], t.Marks[:n], t.Ends[:n]
	spell(t.Values, t.Marks, t.Ends, data, from-1)
}

// cuts has the places of the set bits of a byte, two to a word, and their number.
type cuts struct {
	pairs [4]uint64
	count int
}

var cutsOf = sync.OnceValue(func() *[256]cuts {
	var table [256]cuts
	for set := range table {
		for c, rest := &table[set], uint(set); rest != 0; rest, c.count = rest&(rest-1), c.count+1 {
			c.pairs[c.count/2] |= uint64(bits.TrailingZeros(rest)) << (c.count % 2 * 32)
		}
	}
	return &table
})

// findCuts sets ends to the offset of each byte that is not a digit, and returns how many.
//
//go:noinline
func findCuts(ends []int32, data []byte, from, to int, table *[256]cuts) (n int) {
	for at := from; at < to; at += 8 {
		// Four places are written even if there are fewer, which keeps the branches predictable.
		c, out, base := &table[notDigits(Word(data, at))], (*[4]uint64)(unsafe.Pointer((*[8]int32)(ends[n:n+8]))), uint64(at)*(1<<32+1)
		out[0], out[1] = base+c.pairs[0], base+c.pairs[1]
		if c.count > 4 {
			out[2], out[3] = base+c.pairs[2], base+c.pairs[3]
		}
		n += c.count
	}
	for n > 0 && int(ends[n-1]) >= to {
		n--
	}
	return n
}

// notDigits has a bit for each byte of the word that is not a digit, and perhaps for those after one that is not ASCII.
func notDigits(word uint64) uint8 {
	word ^= zeros
	return uint8((word + 0x7676767676767676 | word) & 0x8080808080808080 * 0x0002040810204081 >> 56)
}

// digitMasks has, by a token's length, the masks of its digits and its mark in the word that ends with them.
var digitMasks = [8]uint64{2: 0xFF_0F000000, 3: 0xFF_0F0F0000, 4: 0xFF_0F0F0F00, 5: 0xFF_0F0F0F0F}

// spell sets the value and mark of each token. Like findCuts it stays a function, so that its loop has the registers to itself.
//
//go:noinline
func spell(values []uint16, marks []byte, ends []int32, data []byte, last int) {
	values, marks = values[:len(ends)], marks[:len(ends)]
	for i, end := range ends {
		word := Word(data, int(end)-4) & digitMasks[min(uint(int(end)-last), 7)]
		values[i], marks[i], last = uint16(uint32(word)*(10<<8+1)>>8&0x00FF00FF*(100<<16+1)>>16), byte(word>>32), int(end)
	}
}
