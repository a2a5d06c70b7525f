// Package wire is the encoding of a store's side files: varints and counted strings in checksummed sections.
// It exists because a lookup has no time for JSON or Thrift.
package wire

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"unsafe"

	"github.com/vcf2pq/vcf2pq/internal/blob"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// Writer appends fields to Bytes.
type Writer struct {
	Bytes []byte
}

// Int appends a signed varint.
func (w *Writer) Int(n int64) { w.Bytes = binary.AppendVarint(w.Bytes, n) }

// Count appends the length of a list whose items take at least a byte each.
func (w *Writer) Count(n int) { w.Int(int64(n)) }

// Bool appends a bool.
func (w *Writer) Bool(b bool) { w.Int(int64(columnar.BoolValue(b))) }

// Sum appends four bytes.
func (w *Writer) Sum(n uint32) { w.Bytes = binary.LittleEndian.AppendUint32(w.Bytes, n) }

// String appends a string behind its length.
func (w *Writer) String(s string) {
	w.Count(len(s))
	w.Bytes = append(w.Bytes, s...)
}

// Section appends the place of a section.
func (w *Writer) Section(s Section) {
	w.Int(s.Offset)
	w.Int(s.Length)
	w.Sum(s.Sum)
}

// Seal returns the section of everything appended from the offset start on.
func (w *Writer) Seal(start int) Section {
	return Section{int64(start), int64(len(w.Bytes) - start), crc32.ChecksumIEEE(w.Bytes[start:])}
}

// Section is a run of bytes in a side file, with its CRC-32.
type Section struct {
	Offset int64  `json:"offset"`
	Length int64  `json:"length"`
	Sum    uint32 `json:"crc32"`
}

// Range returns the section's place, for fetching.
func (s Section) Range() blob.Range { return blob.Range{Offset: s.Offset, Length: s.Length} }

const maxSectionBytes = 1 << 31

// Read returns a reader of the section's fields, after checking its sum.
func (s Section) Read(r io.ReaderAt) (*Reader, error) {
	if s.Offset < 0 || s.Length < 0 || s.Length > maxSectionBytes {
		return nil, fmt.Errorf("%w: a section is out of range", columnar.ErrDamaged)
	}
	b := make([]byte, s.Length)
	if len(b) > 0 {
		if _, err := r.ReadAt(b, s.Offset); err != nil {
			return nil, err
		}
	}
	if crc32.ChecksumIEEE(b) != s.Sum {
		return nil, fmt.Errorf("%w: a section fails its checksum", columnar.ErrDamaged)
	}
	return NewReader(b), nil
}

// Reader reads what Writer appends. After a fault it gives zeros, and Err reports it.
type Reader struct {
	rest   []byte
	failed bool
}

// NewReader reads b, which must never change afterwards: strings point into it.
func NewReader(b []byte) *Reader { return &Reader{rest: b} }

// Fail marks the fields read so far as making no sense.
func (r *Reader) Fail() { r.rest, r.failed = nil, true }

// Err reports whether a field could not be read.
func (r *Reader) Err() error {
	if r.failed {
		return fmt.Errorf("%w: a section cannot be decoded", columnar.ErrDamaged)
	}
	return nil
}

// Rest returns the bytes not yet read.
func (r *Reader) Rest() []byte { return r.rest }

// Int reads a signed varint.
func (r *Reader) Int() int64 {
	v, n := binary.Varint(r.rest)
	if n <= 0 {
		r.Fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

// Below reads a number from 0 up to, but not including, limit.
func (r *Reader) Below(limit int) int {
	n := r.Int()
	if n < 0 || n >= int64(limit) {
		r.Fail()
		return 0
	}
	return int(n)
}

// Count reads the length of a list, which cannot exceed the bytes left.
func (r *Reader) Count() int { return r.Below(len(r.rest)) }

// Bool reads a bool.
func (r *Reader) Bool() bool { return r.Int() != 0 }

// Bytes reads n bytes without copying them.
func (r *Reader) Bytes(n int) []byte {
	if n > len(r.rest) {
		r.Fail()
		return make([]byte, 4)[:min(n, 4)]
	}
	b := r.rest[:n]
	r.rest = r.rest[n:]
	return b
}

// Sum reads four bytes.
func (r *Reader) Sum() uint32 { return binary.LittleEndian.Uint32(r.Bytes(4)) }

// String reads a string without copying it.
func (r *Reader) String() string {
	b := r.Bytes(r.Count())
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Section reads the place of a section.
func (r *Reader) Section() Section { return Section{r.Int(), r.Int(), r.Sum()} }
