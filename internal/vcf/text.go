package vcf

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

// The functions here take a whole chunk, in which every line ends in a newline and padding follows the last,
// so they can look ahead a word at a time.

// ends reports whether c ends a value whose keys are parted by the separator. Tab and newline are 9 and 10.
func ends(c, separator byte) bool { return c == separator || c-'\t' < 2 }

// shortValue returns the offset in a word of its first byte that is the separator or is below 11, or 8.
func shortValue(word uint64, separator byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	other := word ^ uint64(separator)*ones
	return bits.TrailingZeros64(((other-ones)&^other|(word-11*ones)&^word)&highs) / 8
}

// valueEnd returns the index of the first separator, tab or newline from at.
func valueEnd(data []byte, at int, separator byte) int {
	for {
		n := shortValue(number.Word(data, at), separator)
		if at += n; n < 8 {
			if ends(data[at], separator) {
				return at
			}
			at++
		}
	}
}

// parseText parses the columns from ID on, which lie in data[at:end].
func (p *Parser) parseText(data []byte, at, end int) error {
	first := at
	var columns [5][]byte // ID to FILTER
	for i := range columns {
		stop := valueEnd(data, at, '\t')
		if stop == end {
			return p.wrongColumns(data[first:end])
		}
		columns[i], at = data[at:stop], stop+1
	}
	p.setID(columns[0])
	p.setRef(columns[1])
	for rest, more := columns[2], !isDot(columns[2]); more; {
		var alt []byte
		alt, rest, more = cutByte(rest, ',')
		p.addAlt(alt)
	}
	if err := p.endAlts(); err != nil {
		return err
	}
	if qual := columns[3]; !isDot(qual) && !p.setShortQual(qual) {
		p.setQual(qual)
	}
	p.setFilter(columns[4])
	at, err := p.parseInfo(data, at)
	if err == nil && p.Header.hasFormat {
		if at == end && len(p.Header.Samples) > 0 {
			return p.wrongColumns(data[first:end])
		}
		if at < end {
			at, err = p.parseCalls(data, at+1, end)
		}
	}
	if err == nil && (at < 0 || at < end && len(bytes.TrimLeft(data[at:end], "\t")) > 0) {
		return p.wrongColumns(data[first:end])
	}
	return err
}

func (p *Parser) setShortQual(text []byte) (ok bool) {
	var value float64
	if n := len(text); n > 8 {
		value, n = number.ScanDouble(text[:cap(text)], 0)
		ok = n == len(text)
	} else if n > 0 {
		value, ok = number.WordDouble(number.Word(text, 0), n)
	}
	if ok = ok && !p.slow; ok {
		p.Batch.Variants[schema.Qual].Set(p.row, columnar.DoubleValue(value))
	}
	return ok
}

func (p *Parser) wrongColumns(fromID []byte) error {
	want := 8 + len(p.Header.Samples) + int(columnar.BoolValue(p.Header.hasFormat))
	return errorAt(p.line, "", nil, "the line has %d columns and the header has %d: the file is truncated, or the line is broken",
		3+bytes.Count(fromID, []byte("\t")), want)
}

// parseInfo parses the INFO column at data[at] and returns its end.
func (p *Parser) parseInfo(data []byte, at int) (int, error) {
	switch {
	case data[at] == '.' && ends(data[at+1], '\t'):
		return at + 1, nil
	case ends(data[at], '\t'):
		p.Batch.Variants[schema.InfoKeys].SetString(p.row, "")
		return at, nil
	}
	for previous := &p.start; ; at++ {
		// Keys mostly come in the order of the line before.
		low, high := number.Word(data, at), number.Word(data, at+8)
		f := previous.next[0]
		if !f.begins(low, high) || len(f.key) >= 16 && !f.beginsLong(data[at:]) {
			f = p.findInfoKey(previous, data, at)
		}
		if f != nil { // else a stray semicolon
			previous, at = f, at+len(f.key)
			if f.record != p.serial && f.declared { // what useInfoKey would do, without the call
				p.infoKeys = binary.LittleEndian.AppendUint32(p.infoKeys, f.id)
				f.record, f.uses = p.serial, 1
			} else if f = p.useInfoKey(f); len(p.infoKeys) > 4*MaxKeys {
				return 0, errorAt(p.line, "INFO", nil, "the limit is %d keys on a line", MaxKeys)
			}
			if data[at] == '=' {
				at = p.parseInfoValue(f, data, at+1)
			} else {
				p.setBare(f)
			}
		}
		if data[at] != ';' {
			p.endInfo()
			return at, nil
		}
	}
}

// findInfoKey returns the field of the key at data[at], or nil if there is none, and expects it after previous from now on.
func (p *Parser) findInfoKey(previous *field, data []byte, at int) *field {
	f := previous.next[1]
	if !f.begins(number.Word(data, at), number.Word(data, at+8)) || len(f.key) >= 16 && !f.beginsLong(data[at:]) {
		end := at
		for data[end] != '=' && !ends(data[end], ';') {
			end++
		}
		key := data[at:end]
		if len(key) == 0 && data[at] != '=' {
			return nil
		}
		f = p.field(schema.Variants, key)
	}
	if f != previous.next[0] && !p.slow {
		previous.next = [2]*field{f, previous.next[0]}
	}
	return f
}

// parseInfoValue is parseValue with a shortcut for a single number of up to eight bytes.
func (p *Parser) parseInfoValue(f *field, data []byte, at int) int {
	word := number.Word(data, at)
	var (
		x      columnar.Value
		length int
	)
	switch f.shortcut {
	case asInt:
		var value uint64
		if value, length = number.ScanShort(data, at); length == 0 {
			return p.parseValue(f, p.row, data, at, ';')
		}
		x = columnar.Value(value)
	case asDouble:
		length = shortValue(word, ';')
		value, ok := number.WordDouble(word, length)
		if x = columnar.DoubleValue(value); !ok {
			return p.parseValue(f, p.row, data, at, ';')
		}
	default:
		return p.parseValue(f, p.row, data, at, ';')
	}
	if !ends(data[at+length], ';') {
		return p.parseValue(f, p.row, data, at, ';')
	}
	p.setOne(f, x)
	return at + length
}

// begins reports whether 16 bytes of text begin with the field's key and =, or as much of that as they can.
func (f *field) begins(low, high uint64) bool {
	return f != nil && (low&f.masks[0]^f.words[0])|(high&f.masks[1]^f.words[1]) == 0
}

func (f *field) beginsLong(text []byte) bool {
	n := len(f.key)
	return len(text) > n && text[n] == '=' && string(text[:n]) == f.key
}

// parseValue stores the value at data[at] in a row, and returns its end.
// Plain numbers take a shortcut, and all else goes to setValue.
func (p *Parser) parseValue(f *field, row int, data []byte, at int, separator byte) int {
	if f.role == endRole && f.storage == asInt && !f.list && !p.slow { // most lines of a gVCF
		if n, next := number.ScanInt(data, at); n >= p.span.Pos && n <= math.MaxInt32 && next > at && ends(data[next], separator) {
			p.span.ReachEnd(n)
			f.vector.Set(row, columnar.IntValue(n))
			return next
		}
	}
	if f.role != noRole {
		p.reach(f, data[at:valueEnd(data, at, separator)])
	}
	if f.storage >= asInt && f.storage <= asWideInt && !p.slow {
		v := f.vector
		if f.list {
			v.StartList(row)
		}
		for next, count := at, 1; ; next, count = next+1, count+1 {
			start := next
			var x columnar.Value
			if f.storage == asDouble {
				var value float64
				value, next = number.ScanDouble(data, start)
				x = columnar.DoubleValue(value)
			} else {
				short, digits := number.ScanShort(data, start)
				n := int64(short)
				if next = start + digits; digits%8 == 0 {
					if n, next = number.ScanInt(data, start); n != int64(int32(n)) {
						break
					}
				}
				if x = columnar.IntValue(n); f.storage == asWideInt {
					x = columnar.DoubleValue(float64(n))
				}
			}
			if next == start {
				break
			}
			c := data[next]
			if !f.list {
				if !ends(c, separator) {
					break
				}
				v.Set(row, x)
				return next
			}
			if v.Values = append(v.Values, x); c != ',' {
				if !ends(c, separator) {
					break
				}
				p.endList(f, count)
				return next
			}
		}
		if f.list {
			v.DropList()
		}
	}
	end := valueEnd(data, at, separator)
	p.setValue(f, row, data[at:end])
	return end
}
