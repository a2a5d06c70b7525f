package columnar

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/klauspost/compress/huff0"
)

// Most pages are numbers with no repeats to find. Searching them for matches takes most of ZSTD's time, and the
// few chance matches spoil its Huffman codes. This file writes ZSTD frames (RFC 8878) whose blocks hold
// only literals, which for such pages are both smaller and quicker.

const (
	rawBlock        = 0
	repeatBlock     = 1
	compressedBlock = 2
	maxBlockBytes   = 128 << 10
	// maxFrameBytes keeps a frame's window, which is all of it, within what every decoder takes.
	maxFrameBytes    = 8 << 20
	leastCodedBytes  = 64 // that can pay for a table of codes
	maxRecalledBytes = 8 << 10
)

// frameWriter builds one frame.
type frameWriter struct {
	frame []byte
	last  int // where the header of the last block is
	huff  huff0.Scratch
	// recent has the last blocks that were coded. Neighbouring columns often have the same NULLs, or the same indices.
	recent [16]struct{ plain, block []byte }
	oldest int
}

// begin starts a frame of the given plain size in the memory of dst.
func (w *frameWriter) begin(dst []byte, size int) {
	const singleSegment = 1 << 5
	w.frame = append(dst[:0], 0x28, 0xB5, 0x2F, 0xFD)
	switch {
	case size < 256:
		w.frame = append(w.frame, singleSegment, byte(size))
	case size < 256+1<<16:
		w.frame = binary.LittleEndian.AppendUint16(append(w.frame, 1<<6|singleSegment), uint16(size-256))
	default:
		w.frame = binary.LittleEndian.AppendUint32(append(w.frame, 2<<6|singleSegment), uint32(size))
	}
}

func (w *frameWriter) end() []byte {
	w.frame[w.last] |= 1
	return w.frame
}

func (w *frameWriter) blockHeader(kind, size int) {
	w.last = len(w.frame)
	w.frame = append(w.frame, byte(size<<3|kind<<1), byte(size>>5), byte(size>>13))
}

// splice adds the blocks of another frame, which has no dictionary or checksum. It must come first,
// since matches refer to what the blocks before them did.
func (w *frameWriter) splice(other []byte) {
	flags := other[4]
	at := 5 + [...]int{0, 2, 4, 8}[flags>>6]
	if flags&(1<<5) == 0 || flags>>6 == 0 {
		at++ // the window, or a size of one byte
	}
	for at < len(other) {
		header := int(other[at]) | int(other[at+1])<<8 | int(other[at+2])<<16
		kind, size := header>>1&3, header>>3
		if w.blockHeader(kind, size); kind == repeatBlock {
			size = 1
		}
		w.frame = append(w.frame, other[at+3:at+3+size]...)
		at += 3 + size
	}
}

// literals adds blocks that hold src. If coded is set, they have Huffman codes of their own where those pay.
func (w *frameWriter) literals(src []byte, coded bool) {
	for blocks := (len(src) + maxBlockBytes - 1) / maxBlockBytes; blocks > 0; blocks-- {
		n := len(src) / blocks
		if coded && n <= maxRecalledBytes {
			w.recalledBlock(src[:n])
		} else {
			w.literalBlock(src[:n], coded)
		}
		src = src[n:]
	}
}

// recalledBlock is a coded literalBlock that is copied from a recent one, if that had the same bytes.
func (w *frameWriter) recalledBlock(src []byte) {
	for i := range w.recent {
		if r := &w.recent[i]; bytes.Equal(r.plain, src) {
			w.last, w.frame = len(w.frame), append(w.frame, r.block...)
			return
		}
	}
	w.literalBlock(src, true)
	if len(src) >= leastCodedBytes {
		r := &w.recent[w.oldest]
		r.plain, r.block, w.oldest = append(r.plain[:0], src...), append(r.block[:0], w.frame[w.last:]...), (w.oldest+1)%len(w.recent)
	}
}

func (w *frameWriter) literalBlock(src []byte, try bool) {
	var (
		coded []byte
		err   = huff0.ErrIncompressible
	)
	w.huff.Reuse, w.huff.WantLogLess = huff0.ReusePolicyNone, 5
	if try && len(src) >= 1024 {
		coded, _, err = huff0.Compress4X(src, &w.huff)
	} else if try && len(src) >= leastCodedBytes {
		coded, _, err = huff0.Compress1X(src, &w.huff)
	}
	switch {
	case errors.Is(err, huff0.ErrUseRLE):
		w.blockHeader(repeatBlock, len(src))
		w.frame = append(w.frame, src[0])
	case err != nil || len(coded)+6 >= len(src):
		w.blockHeader(rawBlock, len(src))
		w.frame = append(w.frame, src...)
	default:
		// The section's header has two sizes of 10 bits for one stream, or of 14 or 18 bits for four.
		format, bits, length := 0, 10, 3
		if len(src) >= 1<<14 {
			format, bits, length = 3, 18, 5
		} else if len(src) >= 1024 {
			format, bits, length = 2, 14, 4
		}
		w.blockHeader(compressedBlock, length+len(coded)+1)
		header := uint64(compressedBlock | format<<2 | len(src)<<4 | len(coded)<<(4+bits))
		w.frame = binary.LittleEndian.AppendUint64(w.frame, header)[:len(w.frame)+length]
		w.frame = append(append(w.frame, coded...), 0) // no sequences follow
	}
}
