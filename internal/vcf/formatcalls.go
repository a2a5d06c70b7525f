package vcf

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// AppendCalls appends a record's FORMAT column and its calls, each after a tab.
func (f *Formatter) AppendCalls(dst []byte, b *batch.Batch, record int) []byte {
	v := &b.Variants[schema.FormatKeys]
	dst = AppendElement(append(dst, '\t'), columnar.String, v, v.At(record))
	keys, calls := f.Keys(b, schema.Calls, record), b.CallSpan(record)
	if len(keys) == 1 && keys[0].genotype && calls.End-calls.Start > len(b.Genotypes) {
		return f.appendGenotypes(dst, b, b.Codes[calls.Start:calls.End])
	}
	if calls.End-calls.Start >= manyCalls && len(b.Calls[schema.FormatExtra].Values) == 0 {
		return appendSmallCalls(dst, b, keys, calls)
	}
	for call := calls.Start; call < calls.End; call++ {
		var extra extras
		if len(b.Calls[schema.FormatExtra].Values) > 0 {
			extra = extraCursor(b, schema.Calls, call)
		}
		separator := byte('\t')
		for _, key := range keys {
			switch dst, separator = append(dst, separator), ':'; {
			case key.genotype:
				if text := b.Genotype(call).Text; len(text) == 3 {
					dst = append(dst, text[0], text[1], text[2])
				} else {
					dst = append(dst, text...)
				}
			case len(extra.keys) > 0 && extra.at(key.Extra):
				dst, _ = extra.take(dst)
			default:
				dst, _ = appendColumn(dst, b.Calls, call, key)
			}
		}
	}
	return dst
}

// appendGenotypes is the shortcut for calls of GT alone: one store for each that fits a word.
func (f *Formatter) appendGenotypes(dst []byte, b *batch.Batch, codes []int32) []byte {
	f.words = f.words[:0] // a tab and the text, with their length in the top byte
	shortest, longest := math.MaxInt, 0
	for _, g := range b.Genotypes {
		word := [8]byte{'\t', 7: byte(1 + len(g.Text))}
		copy(word[1:7], g.Text)
		f.words, longest = append(f.words, binary.LittleEndian.Uint64(word[:])), max(longest, len(g.Text))
		shortest = min(shortest, len(g.Text))
	}
	if longest > 6 {
		for _, code := range codes {
			dst = append(append(dst, '\t'), b.Genotypes[code].Text...)
		}
		return dst
	}
	at, words := len(dst), f.words
	dst = slices.Grow(dst, (1+longest)*len(codes)+8)
	if dst = dst[:cap(dst)]; shortest == 3 && longest == 3 {
		for ; len(codes) >= 2; codes, at = codes[2:], at+8 {
			binary.LittleEndian.PutUint64(dst[at:], uint64(uint32(words[codes[0]]))|words[codes[1]]<<32)
		}
	}
	for _, code := range codes {
		word := words[code]
		binary.LittleEndian.PutUint64(dst[at:], word)
		at += int(word >> 56)
	}
	return dst[:at]
}
