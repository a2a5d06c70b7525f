package vcf

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

// This file has the shortcuts past setTyped.

// addSingleNumbers stores up to limit INFO keys, for as long as each is a known key with one number that suits
// its column. It returns how many.
func (p *Parser) addSingleNumbers(c *cursor, limit int) (n int) {
	fields, data, at := p.binary.fields[schema.Variants], c.rest, 0
	// The record lies in a chunk, so a word can be read from anywhere in it.
	for ; n < limit && at < len(data); n++ {
		word := number.Word(data, at)
		key, next := int(int8(word>>8)), at+2
		if byte(word) == 1<<4|bcfInt16 {
			key, next, word = int(int16(word>>8)), at+3, word>>8
		} else if byte(word) != 1<<4|bcfInt8 {
			break
		}
		if uint(key) >= uint(len(fields)) || fields[key] == nil || fields[key].record == p.serial {
			break
		}
		f, kind, bits := fields[key], byte(word>>16)-1<<4, uint32(word>>24)
		var x columnar.Value
		if kind == bcfFloat && f.shortcut == asDouble && bits&0x7F800000 != 0x7F800000 {
			x, next = columnar.DoubleValue(number.Widen(math.Float32frombits(bits))), next+5
		} else if shift := 32 - 8<<((kind-1)&3); kind-1 < bcfInt32 && f.shortcut == asInt && int32(bits<<shift) >= 0 {
			x, next = columnar.Value(bits<<shift>>shift), next+1+1<<(kind-1)
		} else {
			break
		}
		if next > len(data) {
			break
		}
		at, p.infoKeys, f.record, f.uses = next, binary.LittleEndian.AppendUint32(p.infoKeys, f.id), p.serial, 1
		if v := f.vector; !f.list {
			v.Set(p.row, x)
		} else if v.SetSingle(p.row, x); !p.countSuits(f, 1) {
			p.checkCount(f, 1)
		}
	}
	c.rest = data[at:]
	return n
}

// addIntegerColumn stores a FORMAT key's integers for all samples, from the given row on, if they suit its column.
func (p *Parser) addIntegerColumn(f *field, row int, all typed) bool {
	if f.shortcut == inExtra || !all.integer() || all.count == 0 || !f.list && all.count != 1 {
		return false
	}
	v := f.vector
	f.padTo(row)
	first := len(v.Values)
	var suits bool
	switch all.kind {
	case bcfInt8:
		suits = addIntegers(p, f, unsafecast.Slice[int8](all.data), int(all.count), math.MinInt8)
	case bcfInt16:
		suits = addIntegers(p, f, unsafecast.Slice[int16](all.data), int(all.count), math.MinInt16)
	default:
		suits = addIntegers(p, f, unsafecast.Slice[int32](all.data), int(all.count), math.MinInt32)
	}
	if f.shortcut != asInt {
		(&columnar.Vector{Values: v.Values[first:]}).Promote()
	}
	return suits
}

// addIntegers appends count numbers for each sample. The lowest number is a missing one, and the next ends a list.
// If a list has the wrong length it appends nothing, and reports so.
func addIntegers[T int8 | int16 | int32](p *Parser, f *field, data []T, count int, lowest T) bool {
	v := f.vector
	at, rows := len(v.Values), len(v.Ends)
	values := slices.Grow(v.Values, len(data))[:at+len(data)]
	if !f.list {
		for i, n := range data {
			if values[at+i] = columnar.Value(n); n <= lowest+1 {
				values[at+i] = columnar.Null
			}
		}
		v.Values = values
		return true
	}
	for ; len(data) > 0; data = data[count:] {
		start := at
		for _, n := range data[:count] {
			if values[at] = columnar.Value(n); n <= lowest+1 {
				if values[at] = columnar.Null; n != lowest {
					break
				}
			}
			at++
		}
		if at == start+1 && values[start] == columnar.Null {
			at = start
		}
		if v.Ends = append(v.Ends, int32(at)); !p.countSuits(f, at-start) && at > start && !p.suitsAnyPloidy(f, at-start) {
			v.Ends = v.Ends[:rows]
			return false
		}
	}
	v.Values = values[:at]
	return true
}
