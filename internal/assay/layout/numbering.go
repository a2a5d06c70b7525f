package layout

import (
	"hash/maphash"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// Numbering numbers names from 0, as first seen. It is quickest for names that keep coming in one order,
// as an export's features do, and holds no pointer for each. The zero value is ready.
type Numbering struct {
	names  columnar.Vector
	hashes []uint32
	table  []int32 // open addressing: a name's number plus one
	last   int
}

var nameSeed = maphash.MakeSeed()

// Len returns how many names there are.
func (n *Numbering) Len() int { return len(n.names.Values) }

// Name returns the name that has a number.
func (n *Numbering) Name(number int) []byte { return n.names.TextAt(number) }

// Bytes returns the memory in use.
func (n *Numbering) Bytes() int64 { return int64(n.names.Size() + 4*len(n.hashes) + 4*len(n.table)) }

// Number returns the number of a name, giving it the next if it is new.
func (n *Numbering) Number(name []byte) int {
	if n.last+1 < n.Len() && string(n.Name(n.last+1)) == string(name) {
		n.last++
	} else if n.last >= n.Len() || string(n.Name(n.last)) != string(name) {
		n.last = n.find(name)
	}
	return n.last
}

func (n *Numbering) find(name []byte) int {
	if 2*n.Len() >= len(n.table) {
		n.grow()
	}
	hash, mask := uint32(maphash.Bytes(nameSeed, name)), uint32(len(n.table)-1)
	slot := hash & mask
	for ; n.table[slot] != 0; slot = (slot + 1) & mask {
		if number := int(n.table[slot] - 1); n.hashes[number] == hash && string(n.Name(number)) == string(name) {
			return number
		}
	}
	n.names.Values, n.hashes = append(n.names.Values, n.names.Keep(name)), append(n.hashes, hash)
	n.table[slot] = int32(n.Len())
	return n.Len() - 1
}

func (n *Numbering) grow() {
	n.table = make([]int32, max(256, 4*len(n.table)))
	mask := uint32(len(n.table) - 1)
	for number, hash := range n.hashes {
		slot := hash & mask
		for n.table[slot] != 0 {
			slot = (slot + 1) & mask
		}
		n.table[slot] = int32(number + 1)
	}
}

// featureTally counts the rows of output of each feature.
type featureTally struct {
	Numbering
	rows []int64
}

func (t *featureTally) add(feature []byte, rows int64) {
	if number := t.Number(feature); number < len(t.rows) {
		t.rows[number] += rows
	} else {
		t.rows = append(t.rows, rows)
	}
}

func (t *featureTally) counts() []Count {
	list, text := make([]Count, t.Len()), string(t.names.Data)
	for i := range list {
		length := len(t.Name(i))
		list[i], text = Count{text[:length], t.rows[i]}, text[length:]
	}
	return list
}
