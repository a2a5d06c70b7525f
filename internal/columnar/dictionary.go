package columnar

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
)

// dictionary numbers the distinct values of a chunk in the order in which they come.
type dictionary struct {
	// keys has each entry's number, or for a string its bytes if they fit, else their hash.
	keys  []Value
	table []int32 // open addressing: an entry's index plus one
	shift uint

	texts Vector  // string entries, with Data in Parquet's plain encoding
	seen  []int32 // the last page on which each string entry was used
	page  int32
	used  []Value // the distinct strings of the current page
}

const (
	minTableSize = 256
	tableLoad    = 4 // slots per entry before growing: collisions cost more than the memory
)

var textSeed = maphash.MakeSeed()

func (d *dictionary) reset() {
	if len(d.keys) > 0 {
		clear(d.table)
	}
	d.keys, d.seen = d.keys[:0], d.seen[:0]
	d.texts.Reset()
}

// size returns about how many bytes the dictionary page would hold.
func (d *dictionary) size() int { return max(8*len(d.keys), len(d.texts.Data)) }

func slotOf(key Value, shift uint) int {
	return int((key ^ key>>32) * 0x9E3779B97F4A7C15 >> (shift & 63))
}

func (d *dictionary) grow() {
	d.table = make([]int32, max(minTableSize, 4*len(d.table)))
	d.shift = uint(64 - bits.TrailingZeros(uint(len(d.table))))
	for i, key := range d.keys {
		slot := slotOf(key, d.shift)
		for d.table[slot] != 0 {
			slot = (slot + 1) & (len(d.table) - 1)
		}
		d.table[slot] = int32(i + 1)
	}
}

func (d *dictionary) add(slot int, key Value) int32 {
	d.keys = append(d.keys, key)
	d.table[slot] = int32(len(d.keys))
	if len(d.keys)*tableLoad > len(d.table) {
		d.grow()
	}
	return int32(len(d.keys) - 1)
}

// indexNumbers sets dst to the entry of each value.
func (d *dictionary) indexNumbers(dst []int32, values []Value) {
	if d.table == nil {
		d.grow()
	}
	table, keys, shift := d.table, d.keys, d.shift
	dst = dst[:len(values)]
	for i, key := range values {
		slot := slotOf(key, shift)
		if entry := table[slot] - 1; uint(entry) < uint(len(keys)) && keys[entry] == key {
			dst[i] = entry
			continue
		}
		dst[i] = d.findNumber(slot, key)
		table, keys, shift = d.table, d.keys, d.shift
	}
}

func (d *dictionary) findNumber(slot int, key Value) int32 {
	for ; d.table[slot] != 0; slot = (slot + 1) & (len(d.table) - 1) {
		if entry := d.table[slot] - 1; d.keys[entry] == key {
			return entry
		}
	}
	return d.add(slot, key)
}

// indexTexts sets dst to the entry of each string, and used to the distinct ones.
func (d *dictionary) indexTexts(dst []int32, v *Vector, values []Value) {
	if d.table == nil {
		d.grow()
	}
	d.page++
	d.used = d.used[:0]
	last, entry := Null, int32(0)
	for i, x := range values {
		if x != last {
			last, entry = x, d.findText(v.Text(x))
			if d.seen[entry] != d.page {
				d.seen[entry] = d.page
				d.used = append(d.used, x)
			}
		}
		dst[i] = entry
	}
}

func (d *dictionary) findText(text []byte) int32 {
	short := len(text) < 8
	var key Value
	if short {
		key = Value(sortKey(text)) | Value(len(text))
	} else {
		key = Value(maphash.Bytes(textSeed, text)) | 8
	}
	slot := slotOf(key, d.shift)
	for ; d.table[slot] != 0; slot = (slot + 1) & (len(d.table) - 1) {
		entry := d.table[slot] - 1
		if d.keys[entry] == key && (short || string(d.texts.Text(d.texts.Values[entry])) == string(text)) {
			return entry
		}
	}
	d.texts.Data = binary.LittleEndian.AppendUint32(d.texts.Data, uint32(len(text)))
	d.texts.Values = append(d.texts.Values, d.texts.Keep(text))
	d.seen = append(d.seen, 0)
	return d.add(slot, key)
}
