package htsindex

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"github.com/vcf2pq/vcf2pq/internal/inflate"
)

// tinyIndexes returns a .tbi and a .csi, each with one chunk from block 5 to block 9.
func tinyIndexes() [][]byte {
	index := func(magic string, words ...uint32) []byte {
		data := []byte(magic)
		for _, word := range words {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
		return data
	}
	return [][]byte{
		index("TBI\x01", 1, 2, 1, 2, 0, '#', 0, 4, 0x00636261, 1, 4681, 1, 5<<16, 0, 9<<16, 0, 1, 5<<16, 0),
		index("CSI\x01", 14, 5, 0, 1, 1, 4681, 5<<16, 0, 1, 5<<16, 0, 9<<16, 0),
	}
}

func TestImpossibleCountsAllocateNothing(t *testing.T) {
	for _, data := range tinyIndexes() {
		x, err := Read(bytes.NewReader(data))
		if err != nil || !slices.Equal(x.Starts, []inflate.Offset{{Block: 5}}) || x.End.Block != 9 {
			t.Fatalf("%s: got %v, %v", data[:3], x, err)
		}
		for _, at := range map[byte][]int{'T': {4, 32, 40, 48, 68}, 'C': {12, 16, 20, 36}}[data[0]] {
			forged := slices.Clone(data)
			binary.LittleEndian.PutUint32(forged[at:], 1<<31-1)
			if _, err := Read(bytes.NewReader(forged)); !errors.Is(err, errCount) {
				t.Errorf("%s, count at %d: got %v", data[:3], at, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range tinyIndexes() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if x, err := Read(bytes.NewReader(data)); err == nil && !slices.IsSortedFunc(x.Starts, inflate.Offset.Compare) {
			t.Errorf("starts out of order: %v", x.Starts)
		}
	})
}
