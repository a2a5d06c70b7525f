package vcfmerge

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

// piece is the text of a run of calls, each after a tab.
type piece struct {
	column, count int
	text          []byte
}

// appendCalls appends FORMAT and a call for each column.
func (w *Writer) appendCalls(dst []byte) []byte {
	w.text, w.pieces = w.text[:0], w.pieces[:0]
	if !w.layout.Merges {
		m := &w.members[0]
		w.text = w.formatter.AppendCalls(w.text, w.batch, m.record)
		format := 1 + bytes.IndexByte(w.text[1:], '\t')
		w.addPieces(m, w.text[format:])
		return w.appendPieces(append(dst, w.text[:format]...))
	}
	keys := w.lineFormat()
	separator := byte('\t')
	w.missing = w.missing[:0]
	for _, key := range keys {
		dst, w.missing = append(append(dst, separator), key.Name...), append(w.missing, separator, '.')
		if separator = ':'; isGenotype(key) {
			w.missing = append(w.missing, "/."...)
		}
	}
	for i := range w.members {
		m, start := &w.members[i], len(w.text)
		if calls := w.batch.CallSpan(m.record); calls.End == calls.Start {
			continue
		}
		if m.same && slices.Equal(m.keys[schema.Calls].keys, keys) && m.keys[schema.Calls].whole {
			w.text = w.formatter.AppendCalls(w.text, w.batch, m.record)
			start += 1 + bytes.IndexByte(w.text[start+1:], '\t')
		} else {
			w.text = w.appendReshaped(w.text, m, keys)
		}
		w.addPieces(m, w.text[start:])
	}
	return w.appendPieces(dst)
}

// lineFormat returns the line's FORMAT keys, with GT first.
func (w *Writer) lineFormat() []*lineKey {
	u := &w.keys[schema.Calls]
	if len(u.keys) == 0 {
		u.keys = append(u.keys, u.key(w.formatter.Key(schema.Calls, []byte("GT"))))
	}
	if at := slices.IndexFunc(u.keys, isGenotype); at > 0 {
		genotype := u.keys[at]
		copy(u.keys[1:], u.keys[:at])
		u.keys[0] = genotype
	}
	return u.keys
}

// appendReshaped appends a member's calls with the keys and alleles of the line.
func (w *Writer) appendReshaped(dst []byte, m *member, keys []*lineKey) []byte {
	// Besides the letters of perAllele, a key is one of these for the member.
	const absent, genotype, local = '-', 'T', 'L'
	kinds := make([]byte, 0, 32)
	for _, key := range keys {
		var kind byte
		switch {
		case !m.keys[schema.Calls].has[key]:
			kind = absent
		case m.same:
		case isGenotype(key):
			kind = genotype
		case key.Name == "LAA":
			kind = local
		default:
			kind = w.perAllele(schema.Calls, m, key)
		}
		kinds = append(kinds, kind)
	}
	calls := w.batch.CallSpan(m.record)
	for call := calls.Start; call < calls.End; call++ {
		separator := byte('\t')
		for i, key := range keys {
			switch dst, separator = append(dst, separator), ':'; kinds[i] {
			case absent:
				if dst = append(dst, '.'); isGenotype(key) {
					dst = append(dst, "/."...)
				}
			case 0:
				dst, _ = w.formatter.AppendValue(dst, w.batch, schema.Calls, call, key.Key)
			case genotype, local:
				w.value, _ = w.formatter.AppendValue(w.value[:0], w.batch, schema.Calls, call, key.Key)
				dst = m.appendRenumbered(dst, w.value)
			default:
				w.value, _ = w.formatter.AppendValue(w.value[:0], w.batch, schema.Calls, call, key.Key)
				w.cells = w.spread(w.cells[:0], m, kinds[i], w.value)
				dst = appendJoined(dst, w.cells, ',')
			}
		}
	}
	return dst
}

// appendRenumbered appends a GT or LAA with the line's allele numbers.
func (m *member) appendRenumbered(dst, text []byte) []byte {
	for len(text) > 0 {
		end := 0
		for end < len(text) && text[end] >= '0' && text[end] <= '9' {
			end++
		}
		if end == 0 {
			dst, text = append(dst, text[0]), text[1:]
			continue
		}
		if allele, whole := wholeNumber(text[:end]); whole && m.renumber(allele) != schema.Missing {
			dst = number.AppendInt(dst, int64(m.renumber(allele)))
		} else {
			dst = append(dst, '.')
		}
		text = text[end:]
	}
	return dst
}

// addPieces cuts the text of a member's calls into its runs.
func (w *Writer) addPieces(m *member, text []byte) {
	runs := w.layout.sources[w.batch.Source(m.record)].runs
	if len(runs) == 1 {
		w.pieces = append(w.pieces, piece{runs[0].column, runs[0].count, text})
		return
	}
	w.tabs = w.tabs[:0]
	for at, c := range text {
		if c == '\t' {
			w.tabs = append(w.tabs, at)
		}
	}
	w.tabs = append(w.tabs, len(text))
	for _, r := range runs {
		w.pieces = append(w.pieces, piece{r.column, r.count, text[w.tabs[r.call]:w.tabs[r.call+r.count]]})
	}
}

// appendPieces appends the pieces in the order of their columns, with missing calls between them.
func (w *Writer) appendPieces(dst []byte) []byte {
	byColumn := func(a, b piece) int { return cmp.Compare(a.column, b.column) }
	if len(w.members) > 1 && !slices.IsSortedFunc(w.pieces, byColumn) {
		slices.SortFunc(w.pieces, byColumn)
	}
	column := 0
	for _, p := range w.pieces {
		dst, column = append(appendRepeated(dst, w.missing, p.column-column), p.text...), p.column+p.count
	}
	return appendRepeated(dst, w.missing, len(w.layout.columns)-column)
}

func appendRepeated(dst, text []byte, times int) []byte {
	if times == 0 {
		return dst
	}
	start, size := len(dst), times*len(text)
	for dst = append(dst, text...); len(dst)-start < size; {
		dst = append(dst, dst[start:min(len(dst), start+size-(len(dst)-start))]...)
	}
	return dst
}
