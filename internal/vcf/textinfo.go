package vcf

import (
	"encoding/binary"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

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
		var ended bool
		if previous, at, ended = p.parsePlainInfo(previous, data, at); ended {
			p.endInfo()
			return at, nil
		}
		if f := p.findInfoKey(previous, data, at); f != nil { // else a stray semicolon
			previous, at = f, at+len(f.key)
			if f = p.useInfoKey(f); len(p.infoKeys) > 4*MaxKeys {
				return 0, errorAt(p.line, "INFO", nil, "the limit is %d keys on a line", MaxKeys)
			}
			if data[at] == '=' {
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

// findInfoKey returns the field of the key at data[at], or nil if there is none, and expects it after previous from now on.
func (p *Parser) findInfoKey(previous *field, data []byte, at int) *field {
	for _, f := range previous.next {
		if f.begins(data, at) {
			return f
		}
	}
	end := at
	for data[end] != '=' && !ends(data[end], ';') {
		end++
	}
	if end == at && data[at] != '=' {
		return nil
	}
	f := p.field(schema.Variants, data[at:end])
	if f != previous.next[0] && !p.slow {
		previous.next = [2]*field{f, previous.next[0]}
	}
	return f
}

// parsePlainInfo stores INFO keys from data[at] on, for as long as each is one expected after the last,
// and is a Flag or has one number that suits its column. It returns the last, and where it stopped:
// at the next key, or if ended, at the end of the column.
func (p *Parser) parsePlainInfo(previous *field, data []byte, at int) (_ *field, next int, ended bool) {
	for {
		f := previous.next[0]
		if f == nil || f.differs(number.Words(data, at)) != 0 {
			if f = previous.next[1]; !f.begins(data, at) {
				return previous, at, false
			}
		}
		if f.record == p.serial {
			return previous, at, false
		}
		start := at + len(f.key) + 1
		word, x, end := number.Word(data, start), columnar.Value(1), start
		switch f.shortcut {
		case asInt:
			digits, value := number.WordInt(word)
			if x, end = columnar.Value(value), end+int(digits); digits == 0 {
				return previous, at, false
			}
		case asDouble:
			length := shortValue(word, ';')
			value, ok := number.WordDouble(word, length)
			if end += length; length == 8 && !ends(data[end], ';') {
				value, end = number.ScanDouble(data, start)
				ok = end > start
			}
			if x = columnar.DoubleValue(value); !ok {
				return previous, at, false
			}
		case asFlag:
			end--
		default:
			return previous, at, false
		}
		after := byte(number.Word(data, end))
		if !ends(after, ';') {
			return previous, at, false
		}
		f.record, f.uses = p.serial, 1
		if v := f.vector; !f.list {
			v.Set(p.row, x)
		} else if v.SetSingle(p.row, x); !p.countSuits(f, 1) {
			p.checkCount(f, 1)
		}
		p.infoKeys = binary.LittleEndian.AppendUint32(p.infoKeys, f.id)
		if previous, at = f, end+1; after != ';' {
			return f, end, true
		}
	}
}
