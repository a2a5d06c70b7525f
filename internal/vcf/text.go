package vcf

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

// The functions here take a whole chunk, in which every line ends in a newline and padding follows the last,
// so they can look ahead a word at a time.

// ends reports whether c ends a value whose keys are parted by the separator. Tab and newline are 9 and 10.
func ends(c, separator byte) bool { return c == separator || c-'\t' < 2 }

// valueEnd returns the index of the first separator, tab or newline from at.
func valueEnd(data []byte, at int, separator byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for separators := uint64(separator) * ones; ; {
		w := binary.LittleEndian.Uint64(data[at:])
		other := w ^ separators
		// The lowest set bit marks the first byte that is the separator or is below 11.
		found := ((other-ones)&^other | (w-11*ones)&^w) & highs
		if at += bits.TrailingZeros64(found) / 8; found != 0 {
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
	qual := columns[3]
	if value, next := number.ScanDouble(qual[:cap(qual)], 0); next == len(qual) && next > 0 && !p.slow {
		p.Batch.Variants[schema.Qual].Set(p.row, columnar.DoubleValue(value))
	} else {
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
	for previous, keys := &p.start, 0; ; at++ {
		// Keys mostly come in the order of the line before.
		low, high := binary.LittleEndian.Uint64(data[at:]), binary.LittleEndian.Uint64(data[at+8:])
		f := previous.next[0]
		if !f.begins(low, high, data[at:]) {
			if f = previous.next[1]; !f.begins(low, high, data[at:]) {
				key, _, _ := cutByte(data[at:valueEnd(data, at, ';')], '=')
				if f = nil; len(key) > 0 || data[at] == '=' {
					f = p.field(schema.Variants, key)
				}
			}
			if f != nil && f != previous.next[0] && !p.slow {
				previous.next = [2]*field{f, previous.next[0]}
			}
		}
		if f != nil { // else a stray semicolon
			if keys++; keys > MaxKeys {
				return 0, errorAt(p.line, "INFO", nil, "the limit is %d keys on a line", MaxKeys)
			}
			previous, at = f, at+len(f.key)
			if f = p.useInfoKey(f); data[at] == '=' {
				at = p.parseValue(f, p.row, data, at+1, ';')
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

// begins reports whether text, whose first 16 bytes are low and high, begins with the field's key and =.
func (f *field) begins(low, high uint64, text []byte) bool {
	if f == nil || (low&f.masks[0]^f.words[0])|(high&f.masks[1]^f.words[1]) != 0 {
		return false
	}
	n := len(f.key)
	return n < 16 || len(text) > n && text[n] == '=' && string(text[:n]) == f.key
}

// parseValue stores the value at data[at] in a row, and returns its end.
// Plain numbers take a shortcut, and all else goes to setValue.
func (p *Parser) parseValue(f *field, row int, data []byte, at int, separator byte) int {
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

// parseCalls parses the FORMAT column at data[at] and the samples' columns. It returns the end of the last,
// or -1 if the line has too few.
func (p *Parser) parseCalls(data []byte, at, end int) (int, error) {
	stop := valueEnd(data, at, '\t')
	l, err := p.setFormat(data[at:stop])
	if err != nil {
		return 0, err
	}
	at = stop
	b, samples := p.Batch, len(p.Header.Samples)
	row := len(b.Codes)
	if l.genotype < 0 {
		p.addCallsWithoutGenotype()
	}
	for sample := 0; sample < samples; sample++ {
		if len(l.fields) == 1 && l.genotype == 0 && p.Keep == nil && !p.slow {
			n := p.parseShortGenotypes(data[at:end+1], samples-sample)
			if at, sample, row = at+4*n, sample+n, row+n; sample == samples {
				break
			}
		}
		if at == end {
			return -1, nil
		}
		if p.Keep != nil && !p.Keep[sample] {
			at = valueEnd(data, at+1, '\t')
			continue
		}
		p.sample = sample
		if at, err = p.parseCall(l, row, data, at); err != nil {
			return 0, err
		}
		row++
	}
	p.sample = -1
	return at, nil
}

// parseCall parses the sample column after the tab at data[at], and returns its end.
func (p *Parser) parseCall(l *layout, row int, data []byte, at int) (int, error) {
	start := at + 1
	for i, f := range l.fields {
		if at++; f.storage != asGenotype {
			at = p.parseValue(f, row, data, at, ':')
		} else {
			word := binary.LittleEndian.Uint32(data[at:])
			if known := &p.genotypes[genotypeSlot(word&0xFFFFFF)]; known.word == word&0xFFFFFF && ends(byte(word>>24), ':') && !p.slow {
				p.Batch.Codes, p.topAllele, at = append(p.Batch.Codes, known.code), max(p.topAllele, known.top), at+3
			} else {
				stop := valueEnd(data, at, ':')
				if err := p.addGenotype(data[at:stop]); err != nil {
					return 0, err
				}
				at = stop
			}
		}
		if data[at] != ':' {
			if i < l.genotype {
				return at, p.addGenotype([]byte("."))
			}
			return at, nil
		}
	}
	return 0, errorAt(p.line, p.place("the column"), data[start:valueEnd(data, at, '\t')],
		"it has more fields than FORMAT, %s: correct the line", excerpt(l.text))
}

// parseShortGenotypes adds the calls of up to limit columns that are each a tab and three bytes seen before,
// from the start of text, and returns how many.
func (p *Parser) parseShortGenotypes(text []byte, limit int) int {
	b := p.Batch
	limit = min(limit, (len(text)-1)/4)
	first := len(b.Codes)
	b.Codes = slices.Grow(b.Codes, limit)
	codes := b.Codes[first : first+limit]
	top, n := p.topAllele, 0
	for ; n < len(codes); n++ {
		word := binary.LittleEndian.Uint32(text[4*n:])
		known := &p.genotypes[genotypeSlot(word>>8)]
		if known.word<<8|'\t' != word || known.word>>31 != 0 {
			break
		}
		codes[n], top = known.code, max(top, known.top)
	}
	if n > 0 && !ends(text[4*n], '\t') {
		n-- // those three bytes only began a column
	}
	b.Codes, p.topAllele = b.Codes[:first+n], top
	return n
}
