package columnar

import (
	"bytes"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// This file turns columns and chunks into Parquet's metadata structures.

type metadata interface {
	*format.FileMetaData | *format.ColumnIndex | *format.OffsetIndex
}

type thriftBuffer struct {
	bytes.Buffer
	encoder *thrift.Encoder
}

// appendThrift encodes m at the end of b, and returns where.
func appendThrift[M metadata](b *thriftBuffer, m M) (offset int64, length int32, err error) {
	if b.encoder == nil {
		b.encoder = thrift.NewEncoder(new(thrift.CompactProtocol).NewWriter(&b.Buffer))
	}
	at := b.Len()
	err = b.encoder.Encode(m)
	return int64(at), int32(b.Len() - at), err
}

func (t Type) physical() format.Type {
	return [...]format.Type{
		Flag: format.Boolean, Bool: format.Boolean, Int16: format.Int32, Int32: format.Int32,
		Int64: format.Int64, Double: format.Double, String: format.ByteArray, Timestamp: format.Int64,
	}[t]
}

func (c Column) path() []string {
	switch c.Shape {
	case List:
		return []string{c.Name, "list", "element"}
	case MapKey:
		return []string{c.Name, "key_value", "key"}
	case MapValue:
		return []string{c.Name, "key_value", "value"}
	}
	return []string{c.Name}
}

func schemaElements(columns []Column) []format.SchemaElement {
	elements := []format.SchemaElement{{Name: "schema"}}
	fields := int32(0)
	for _, c := range columns {
		path := c.path()
		if c.Shape != MapValue {
			fields++
		}
		if c.Shape == List || c.Shape == MapKey {
			outer := format.SchemaElement{Name: c.Name, RepetitionType: thrift.New(format.Optional), NumChildren: thrift.New[int32](1)}
			inner := format.SchemaElement{Name: path[1], RepetitionType: thrift.New(format.Repeated), NumChildren: thrift.New[int32](1)}
			outer.ConvertedType, outer.LogicalType.Value = thrift.New(deprecated.List), &format.ListType{}
			if c.Shape == MapKey {
				outer.ConvertedType, outer.LogicalType.Value = thrift.New(deprecated.Map), &format.MapType{}
				inner.NumChildren.Set(2)
			}
			elements = append(elements, outer, inner)
		}
		elements = append(elements, leafElement(c, path[len(path)-1]))
	}
	elements[0].NumChildren.Set(fields)
	return elements
}

func leafElement(c Column, name string) format.SchemaElement {
	leaf := format.SchemaElement{Name: name, Type: thrift.New(c.Type.physical()), RepetitionType: thrift.New(format.Optional)}
	if c.Type == Flag || c.Shape == MapKey {
		leaf.RepetitionType.Set(format.Required)
	}
	switch c.Type {
	case Int16:
		leaf.ConvertedType, leaf.LogicalType.Value = thrift.New(deprecated.Int16), &format.IntType{BitWidth: 16, IsSigned: true}
	case String:
		leaf.ConvertedType, leaf.LogicalType.Value = thrift.New(deprecated.UTF8), &format.StringType{}
	case Timestamp:
		leaf.LogicalType.Value = &format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	}
	return leaf
}

func chunkMetadata(c Column, chunk *Chunk) format.ColumnMetaData {
	m := format.ColumnMetaData{
		Type: c.Type.physical(), PathInSchema: c.path(), Codec: formatCodecs[chunk.Codec], NumValues: chunk.Slots,
		TotalUncompressedSize: chunk.uncompressed, TotalCompressedSize: chunk.Size,
		DataPageOffset: chunk.Offset + int64(chunk.Dictionary.Size),
	}
	if chunk.Dictionary.Size > 0 {
		m.DictionaryPageOffset = chunk.Offset
	}
	for encoding := format.Plain; encoding <= format.RLEDictionary; encoding++ {
		if encoding == format.RLE || chunk.encodings&(1<<encoding) != 0 {
			m.Encoding = append(m.Encoding, encoding)
		}
	}
	m.Statistics.NullCount = chunk.Nulls
	if chunk.Bounds.Kind == Bounded {
		m.Statistics.MinValue, m.Statistics.MaxValue = chunk.Bounds.encode(c.Type)
	}
	return m
}

// encode returns the bounds as Parquet's statistics spell them.
func (b Bounds) encode(t Type) (lo, hi []byte) {
	switch {
	case b.Kind != Bounded:
		return []byte{}, []byte{}
	case t == String:
		return append([]byte{}, b.MinText...), append([]byte{}, b.MaxText...)
	case t.Boolean():
		return []byte{byte(b.Min)}, []byte{byte(b.Max)}
	}
	both := appendPlainNumbers(make([]byte, 0, 16), t, []Value{b.Min, b.Max})
	return both[:len(both)/2], both[len(both)/2:]
}

func decodeBounds(t Type, lo, hi []byte) (Bounds, error) {
	switch {
	case t == String:
		return Bounds{Kind: Bounded, MinText: string(lo), MaxText: string(hi)}, nil
	case t.Boolean() && len(lo) == 1 && len(hi) == 1:
		return Bounds{Kind: Bounded, Min: Value(lo[0]), Max: Value(hi[0])}, nil
	}
	var both Vector
	if err := readPlain(&both, t, append(lo[:len(lo):len(lo)], hi...), 2); err != nil {
		return Bounds{}, damage("statistics have the wrong length")
	}
	return Bounds{Kind: Bounded, Min: both.Values[0], Max: both.Values[1]}, nil
}

func columnIndex(c Column, chunk *Chunk) *format.ColumnIndex {
	n := len(chunk.Pages)
	index := &format.ColumnIndex{
		NullPages: make([]bool, n), MinValues: make([][]byte, n), MaxValues: make([][]byte, n), NullCounts: make([]int64, n),
	}
	for i, page := range chunk.Pages {
		index.NullPages[i], index.NullCounts[i] = page.Bounds.Kind == NoValues, int64(page.Nulls)
		index.MinValues[i], index.MaxValues[i] = page.Bounds.encode(c.Type)
	}
	return index
}

func offsetIndex(chunk *Chunk) *format.OffsetIndex {
	index := &format.OffsetIndex{PageLocations: make([]format.PageLocation, len(chunk.Pages))}
	offset, row := chunk.Offset+int64(chunk.Dictionary.Size), int64(0)
	for i, page := range chunk.Pages {
		index.PageLocations[i] = format.PageLocation{Offset: offset, CompressedPageSize: page.Size, FirstRowIndex: row}
		offset, row = offset+int64(page.Size), row+int64(page.Rows)
	}
	return index
}
