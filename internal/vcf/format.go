package vcf

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/schema"
)

// AppendElement appends one value of a vector of the given type, with a dot for NULL.
func AppendElement(dst []byte, t columnar.Type, v *columnar.Vector, x columnar.Value) []byte {
	switch {
	case x == columnar.Null:
		return append(dst, '.')
	case t == columnar.Double:
		return number.AppendDouble(dst, x.Double())
	case t == columnar.String:
		return append(dst, v.Text(x)...)
	}
	return number.AppendInt(dst, x.Int())
}

// AppendList appends a list's elements, joined by the separator.
func AppendList(dst []byte, t columnar.Type, v *columnar.Vector, list []columnar.Value, separator byte) []byte {
	for i, x := range list {
		if i > 0 {
			dst = append(dst, separator)
		}
		dst = AppendElement(dst, t, v, x)
	}
	return dst
}

// Key is one use of an INFO or FORMAT key on a line.
type Key struct {
	Name string
	// Extra is its key in the extra map, which differs from Name for a repeated key.
	Extra    string
	columns  []keyColumn
	genotype bool
}

type keyColumn struct {
	index int
	kind  columnar.Type
	list  bool
}

// Formatter writes the records of batches as VCF. Each goroutine needs its own.
type Formatter struct {
	schema  *schema.Schema
	keyed   [2]map[string][]int
	keys    [2]map[string]*Key
	layouts [2]map[string][]*Key
	held    int // keys in layouts
	words   []uint64
}

// NewFormatter returns a formatter for batches of s that hold every column.
func NewFormatter(s *schema.Schema) *Formatter {
	f := &Formatter{schema: s}
	for t := range s {
		f.keyed[t], f.keys[t], f.layouts[t] = s.Keyed(schema.Table(t)), map[string]*Key{}, map[string][]*Key{}
	}
	return f
}

// Keys returns the keys of a record's INFO or FORMAT column, in order.
func (f *Formatter) Keys(b *batch.Batch, t schema.Table, record int) []*Key {
	v := &b.Variants[schema.InfoKeys+int(t)]
	text := []byte(".")
	if x := v.At(record); x != columnar.Null {
		text = v.Text(x)
	} else if t == schema.Variants {
		return nil
	}
	keys, known := f.layouts[t][string(text)]
	if known {
		return keys
	}
	if f.held > 1<<18 {
		f.held, f.keys, f.layouts = 0, [2]map[string]*Key{{}, {}}, [2]map[string][]*Key{{}, {}}
	}
	uses := map[*Key]int{}
	for name := range bytes.SplitSeq(text, []byte{t.Separator()}) {
		key := f.Key(t, name)
		if uses[key]++; uses[key] > 1 {
			key = &Key{Name: key.Name, Extra: schema.RepeatedKey(t, key.Name, uses[key])}
		}
		keys = append(keys, key)
	}
	f.layouts[t][string(text)], f.held = keys, f.held+len(keys)
	return keys
}

// Key returns the first use of the key with the given name.
func (f *Formatter) Key(t schema.Table, name []byte) *Key {
	key := f.keys[t][string(name)]
	if key == nil {
		key = &Key{Name: string(name), Extra: string(name), genotype: t == schema.Calls && string(name) == "GT"}
		for _, i := range f.keyed[t][key.Name] {
			key.columns = append(key.columns, keyColumn{i, f.schema[t][i].Type, f.schema[t][i].Shape == columnar.List})
		}
		f.keys[t][key.Name] = key
	}
	return key
}

// AppendValue appends a key's value in a row of its table, with a dot if it is missing.
// It appends nothing, and reports so, for an INFO key that is written without a value.
func (f *Formatter) AppendValue(dst []byte, b *batch.Batch, t schema.Table, row int, key *Key) (_ []byte, valued bool) {
	if value, found := b.Extra(t, row, key.Extra); found {
		return append(dst, value...), value != nil
	}
	if key.genotype {
		return append(dst, b.Genotype(row).Text...), true
	}
	return appendColumn(dst, b.Vectors(t), row, key)
}

func appendColumn(dst []byte, vectors []columnar.Vector, row int, key *Key) (_ []byte, valued bool) {
	for _, c := range key.columns {
		v := &vectors[c.index]
		if c.list {
			if list := v.List(row); list != nil {
				return AppendList(dst, c.kind, v, list, ','), true
			}
		} else if x := v.At(row); x != columnar.Null && c.kind != columnar.Flag {
			return AppendElement(dst, c.kind, v, x), true
		} else if x == 1 {
			return dst, false
		}
	}
	return append(dst, '.'), true
}

// AppendSite appends the columns POS to INFO of a record, each after a tab.
func (f *Formatter) AppendSite(dst []byte, b *batch.Batch, record int) []byte {
	v := b.Variants
	dst = number.AppendInt(append(dst, '\t'), b.Pos(record))
	dst = AppendElement(append(dst, '\t'), columnar.String, &v[schema.ID], v[schema.ID].At(record))
	dst = append(append(dst, '\t'), v[schema.Ref].TextAt(record)...)
	dst = appendListOrDot(append(dst, '\t'), &v[schema.Alt], record, ',')
	if text, found := b.Extra(schema.Variants, record, schema.QualKey); found {
		dst = append(append(dst, '\t'), text...)
	} else {
		dst = AppendElement(append(dst, '\t'), columnar.Double, nil, v[schema.Qual].At(record))
	}
	dst = appendListOrDot(append(dst, '\t'), &v[schema.Filters], record, ';')
	return f.AppendInfo(append(dst, '\t'), b, record)
}

func appendListOrDot(dst []byte, v *columnar.Vector, row int, separator byte) []byte {
	if list := v.List(row); len(list) > 0 {
		return AppendList(dst, columnar.String, v, list, separator)
	}
	return append(dst, '.')
}

// AppendInfo appends a record's INFO column.
func (f *Formatter) AppendInfo(dst []byte, b *batch.Batch, record int) []byte {
	keys := f.Keys(b, schema.Variants, record)
	if keys == nil {
		return append(dst, '.')
	}
	extra := extraCursor(b, schema.Variants, record)
	if len(extra.keys) > 0 && extra.at(schema.QualKey) {
		extra.take(nil)
	}
	if len(extra.keys) == 0 && len(keys) == 1 && keys[0].Name == "" {
		return dst // an empty column
	}
	for _, key := range keys {
		dst = append(append(dst, key.Name...), '=')
		var valued bool
		if len(extra.keys) > 0 && extra.at(key.Extra) {
			dst, valued = extra.take(dst)
		} else {
			dst, valued = appendColumn(dst, b.Variants, record, key)
		}
		if !valued {
			dst = dst[:len(dst)-1]
		}
		dst = append(dst, ';')
	}
	return dst[:len(dst)-1]
}

// extras walks a row's extra map, whose entries are in the order of the line.
type extras struct {
	keys, values []columnar.Value
	vectors      []columnar.Vector
}

func extraCursor(b *batch.Batch, t schema.Table, row int) extras {
	vectors := b.Vectors(t)[t.Extra():]
	if keys := vectors[0].List(row); keys != nil {
		return extras{keys, vectors[1].List(row), vectors}
	}
	return extras{}
}

func (e *extras) at(key string) bool { return string(e.vectors[0].Text(e.keys[0])) == key }

func (e *extras) take(dst []byte) (_ []byte, valued bool) {
	x := e.values[0]
	e.keys, e.values = e.keys[1:], e.values[1:]
	return append(dst, e.vectors[1].Text(x)...), x != columnar.Null
}

// AppendCalls appends a record's FORMAT column and its calls, each after a tab.
func (f *Formatter) AppendCalls(dst []byte, b *batch.Batch, record int) []byte {
	v := &b.Variants[schema.FormatKeys]
	dst = AppendElement(append(dst, '\t'), columnar.String, v, v.At(record))
	keys, calls := f.Keys(b, schema.Calls, record), b.CallSpan(record)
	if len(keys) == 1 && keys[0].genotype && calls.End-calls.Start > len(b.Genotypes) {
		return f.appendGenotypes(dst, b, b.Codes[calls.Start:calls.End])
	}
	for call := calls.Start; call < calls.End; call++ {
		extra, separator := extraCursor(b, schema.Calls, call), byte('\t')
		for _, key := range keys {
			switch dst, separator = append(dst, separator), ':'; {
			case key.genotype:
				dst = append(dst, b.Genotype(call).Text...)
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
	longest := 0
	for _, g := range b.Genotypes {
		word := [8]byte{'\t', 7: byte(1 + len(g.Text))}
		copy(word[1:7], g.Text)
		f.words, longest = append(f.words, binary.LittleEndian.Uint64(word[:])), max(longest, len(g.Text))
	}
	if longest > 6 {
		for _, code := range codes {
			dst = append(append(dst, '\t'), b.Genotypes[code].Text...)
		}
		return dst
	}
	at, words := len(dst), f.words
	dst = slices.Grow(dst, (1+longest)*len(codes)+8)
	dst = dst[:cap(dst)]
	for _, code := range codes {
		word := words[code]
		binary.LittleEndian.PutUint64(dst[at:], word)
		at += int(word >> 56)
	}
	return dst[:at]
}
