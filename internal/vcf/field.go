package vcf

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/schema"
)

// storage is where a key's values go.
type storage uint8

const (
	inExtra storage = iota
	asGenotype
	asFlag
	asInt
	asDouble
	asWideInt // declared an Integer, in a column of doubles
	asString
)

// role marks the keys that decide end_pos.
type role uint8

const (
	noRole role = iota
	endRole
	svLengthRole
	blockLengthRole
)

// Numbers that depend on the record. They index Parser.counts.
const (
	fixedNumber = iota
	anyNumber
	perAlt
	perAllele
	perGenotype
	numbers
)

// field is the parser's state for one INFO or FORMAT key.
type field struct {
	// The key's first 16 bytes with its =, to test for it without finding where it ends.
	words, masks [2]uint64
	// next has the keys that last followed it in INFO.
	next [2]*field

	vector  *columnar.Vector
	storage storage
	// shortcut is the storage of a key whose numbers may skip the general path, and else inExtra.
	shortcut storage
	id       uint32 // index in Parser.byID
	list     bool
	role     role
	number   uint8
	count    int // for fixedNumber

	key      string
	table    schema.Table
	column   int
	declared bool
	flag     bool // declared a Flag, whether or not it has a column

	record int64 // the last record that had the key
	uses   int   // how often that record had it
}

func newField(t schema.Table, key string) *field {
	f := &field{table: t, key: key, number: anyNumber}
	var word, mask [16]byte
	for i := range copy(word[:], key+"=") {
		mask[i] = math.MaxUint8
	}
	for i := range f.words {
		f.words[i], f.masks[i] = binary.LittleEndian.Uint64(word[8*i:]), binary.LittleEndian.Uint64(mask[8*i:])
	}
	switch t.Section() + "/" + key {
	case "INFO/END":
		f.role = endRole
	case "INFO/SVLEN":
		f.role = svLengthRole
	case "FORMAT/LEN":
		f.role = blockLengthRole
	case "FORMAT/GT":
		f.storage = asGenotype
	}
	return f
}

// bind gives the field its column.
func (f *field) bind(declared schema.Field, c schema.Column, column int, vector *columnar.Vector) {
	f.column, f.vector, f.list = column, vector, c.Shape == columnar.List
	switch {
	case c.Type == columnar.Flag:
		f.storage = asFlag
	case c.Type == columnar.String:
		f.storage = asString
	case c.Type == columnar.Int32:
		f.storage = asInt
	case strings.EqualFold(declared.Type, "Integer"):
		f.storage = asWideInt
	default:
		f.storage = asDouble
	}
	if f.storage >= asInt && f.storage <= asWideInt && f.role == noRole {
		f.shortcut = f.storage
	}
	if count, err := strconv.Atoi(declared.Number); err == nil && (count > 1 || count == 1 && !f.list) {
		f.number, f.count = fixedNumber, count
	} else if i := strings.Index("ARG", declared.Number); i >= 0 && len(declared.Number) == 1 {
		f.number = perAlt + uint8(i)
	}
}

func (f *field) name() string { return f.table.Section() + "/" + f.key }

// layout is the keys of a FORMAT column.
type layout struct {
	text      []byte
	value     columnar.Value // of the text in the batch's format_keys, if batch is the parser's
	batch     int64
	fields    []*field
	genotype  int  // the index of GT, or -1
	irregular bool // a key is undeclared or repeated
}

// Binding says which of a header's keys have columns.
type Binding struct {
	// Fields has the declared keys that were chosen, and the standard ones that are not declared.
	Fields []schema.Field
	// Columns has the index of each field's column.
	Columns []int
}

// Bind returns a schema that can hold the header's keys, and where they go.
// For each table, chosen lists the keys that get columns, or is nil for all. Standard keys always do.
func (h *Header) Bind(s *schema.Schema, chosen [2][]string) (*schema.Schema, Binding) {
	var b Binding
	wanted := [2]map[string]bool{{}, {}}
	for t, keys := range chosen {
		for _, key := range keys {
			wanted[t][key] = true
		}
	}
	for _, f := range schema.StandardFields() {
		if wanted[f.Table][f.Key] = true; !h.Declares(f.Table.Section(), f.Key) {
			b.Fields = append(b.Fields, f)
		}
	}
	for _, f := range h.Fields {
		if (chosen[f.Table] == nil || wanted[f.Table][f.Key]) && (f.Table != schema.Calls || f.Key != "GT") {
			b.Fields = append(b.Fields, f)
		}
	}
	s, b.Columns = s.Bind(b.Fields)
	return s, b
}
