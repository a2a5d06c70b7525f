package judge

import (
	"bytes"
	"fmt"
	"slices"
)

var columnNames = [...]string{"CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"}

// A comparer compares records under one header.
type comparer struct {
	info, format map[string]valueType
	sameFloat    func(source, export float64) bool
}

func (c *comparer) record(source, export []byte) error {
	a, b := bytes.Split(source, []byte("\t")), bytes.Split(export, []byte("\t"))
	if len(a) != len(b) {
		return fmt.Errorf("source has %d columns, export has %d", len(a), len(b))
	}
	for i, name := range columnNames[:min(len(a), len(columnNames))] {
		same := bytes.Equal(a[i], b[i])
		if same {
			continue
		}
		switch name {
		case "POS":
			same = c.sameValues(integerType, a[i], b[i])
		case "QUAL":
			same = c.sameValues(floatType, a[i], b[i])
		case "FILTER":
			same = slices.EqualFunc(entries(a[i]), entries(b[i]), bytes.Equal)
		case "INFO":
			if err := c.infoColumn(a[i], b[i]); err != nil {
				return err
			}
			same = true
		}
		if !same {
			return difference(name, a[i], b[i])
		}
	}
	if len(a) <= len(columnNames) {
		return nil
	}
	keys := bytes.Split(a[len(columnNames)-1], []byte(":"))
	for i := len(columnNames); i < len(a); i++ {
		if err := c.sample(keys, a[i], b[i]); err != nil {
			return fmt.Errorf("sample %d: %w", i-len(columnNames)+1, err)
		}
	}
	return nil
}

// entries splits a column at semicolons, ignoring stray ones.
func entries(column []byte) [][]byte {
	if len(column) == 0 {
		return nil
	}
	list := slices.DeleteFunc(bytes.Split(column, []byte(";")), func(entry []byte) bool { return len(entry) == 0 })
	if len(list) == 0 {
		return [][]byte{missing}
	}
	return list
}

func (c *comparer) infoColumn(source, export []byte) error {
	a, b := entries(source), entries(export)
	for i := range min(len(a), len(b)) {
		if bytes.Equal(a[i], b[i]) {
			continue
		}
		keyA, valueA, hasValueA := bytes.Cut(a[i], []byte("="))
		keyB, valueB, hasValueB := bytes.Cut(b[i], []byte("="))
		if !bytes.Equal(keyA, keyB) || hasValueA != hasValueB || !c.sameValues(c.info[string(keyA)], valueA, valueB) {
			return difference("INFO/"+string(keyA), a[i], b[i])
		}
	}
	if paired := min(len(a), len(b)); len(a) != len(b) {
		return difference("end of INFO", bytes.Join(a[paired:], []byte(";")), bytes.Join(b[paired:], []byte(";")))
	}
	return nil
}

var missing = []byte(".")

func (c *comparer) sample(keys [][]byte, source, export []byte) error {
	if bytes.Equal(source, export) {
		return nil
	}
	moreA, moreB := true, true
	for i := 0; moreA || moreB; i++ {
		a, b := missing, missing
		if moreA {
			a, source, moreA = bytes.Cut(source, []byte(":"))
		}
		if moreB {
			b, export, moreB = bytes.Cut(export, []byte(":"))
		}
		if bytes.Equal(a, b) {
			continue
		}
		if i >= len(keys) {
			return difference("field beyond FORMAT", a, b)
		}
		if !c.sameValues(c.format[string(keys[i])], a, b) {
			return difference("FORMAT/"+string(keys[i]), a, b)
		}
	}
	return nil
}
