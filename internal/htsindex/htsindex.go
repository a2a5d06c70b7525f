// Package htsindex finds, in a .tbi or .csi index, the places at which a BGZF file can be cut between records.
package htsindex

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/biogo/hts/bgzf"
	"github.com/biogo/hts/bgzf/index"
	"github.com/biogo/hts/csi"
	"github.com/biogo/hts/tabix"

	"github.com/vcf2pq/vcf2pq/internal/inflate"
)

// maxBytes is the limit on an inflated index.
const maxBytes = 1 << 30

var errCount = errors.New("it is cut short or has an impossible count")

// Index is what an index says of its file. Nothing shows that it is still true.
type Index struct {
	// Starts has offsets of records in ascending order. The first is that of the first record.
	Starts []inflate.Offset
	// End is the offset after the last record.
	End inflate.Offset
}

// Read reads an index of either kind, which it tells by content.
func Read(r io.Reader) (*Index, error) {
	plain, err := inflate.Open(r, 1)
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	// Inflating it whole checks every checksum before any count in it is believed.
	data, err := io.ReadAll(io.LimitReader(plain, maxBytes+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	}
	x := &Index{}
	// A merge strategy is shown the chunks of every bin, which the library offers in no other way.
	err = visitBins(data, func(chunks []bgzf.Chunk) []bgzf.Chunk {
		for _, c := range chunks {
			x.Starts = append(x.Starts, offsetOf(c.Begin))
			if end := offsetOf(c.End); end.Compare(x.End) > 0 {
				x.End = end
			}
		}
		return chunks
	})
	slices.SortFunc(x.Starts, inflate.Offset.Compare)
	return x, err
}

func offsetOf(o bgzf.Offset) inflate.Offset { return inflate.Offset{Block: o.File, Skip: int(o.Block)} }

func visitBins(data []byte, visit index.MergeStrategy) (err error) {
	defer func() {
		if recover() != nil { // as for an index with no names
			err = errCount
		}
	}()
	switch {
	case bytes.HasPrefix(data, []byte("TBI\x01")):
		if !tbiCountsFit(data) {
			return errCount
		}
		x, err := tabix.ReadFrom(bytes.NewReader(data))
		if x != nil {
			x.MergeChunks(visit)
		}
		return err
	case bytes.HasPrefix(data, []byte("CSI\x01")):
		if !csiCountsFit(data) {
			return errCount
		}
		x, err := csi.ReadFrom(bytes.NewReader(data))
		if x != nil {
			x.MergeChunks(visit)
		}
		return err
	}
	return errors.New("it is not a .tbi or .csi index")
}
