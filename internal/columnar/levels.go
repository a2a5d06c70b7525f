package columnar

import "slices"

// levels is a vector as Parquet sees it: a slot for each value or NULL, and the values that are present.
type levels struct {
	slots      int
	repetition []int32 // lists only
	definition []int32 // empty for a scalar with no NULL
	values     []Value
	buffer     []Value
}

// split sets l to the first rows of v.
func (l *levels) split(c Column, v *Vector, rows int) {
	switch {
	case c.Shape != Scalar:
		l.splitLists(c, v, rows)
	case c.Type == Flag:
		l.slots, l.definition = rows, l.definition[:0]
		l.buffer = resize(l.buffer, rows)
		clear(l.buffer)
		for i, x := range v.Values {
			l.buffer[i] = BoolValue(x == 1)
		}
		l.values = l.buffer
	default:
		l.splitScalars(v.Values, rows)
	}
}

func (l *levels) splitScalars(values []Value, rows int) {
	l.slots = rows
	if len(values) == rows && allPresent(values) {
		l.values, l.definition = values, l.definition[:0]
		return
	}
	l.buffer, l.definition = resize(l.buffer, len(values)), resize(l.definition, rows)
	kept, definition, n := l.buffer, l.definition, 0
	for i, x := range values {
		level := BoolValue(x != Null)
		definition[i], kept[n] = int32(level), x
		n += int(level)
	}
	clear(definition[len(values):])
	l.values = kept[:n]
}

func (l *levels) splitLists(c Column, v *Vector, rows int) {
	most := len(v.Values) + rows
	l.repetition, l.definition = resize(l.repetition, most), resize(l.definition, most)
	repetition, definition, full := l.repetition, l.definition, c.presentLevel()
	Fill(repetition, 1)
	Fill(definition, full)
	dense := allPresent(v.Values)
	l.values = v.Values
	if !dense {
		l.values = resize(l.buffer, len(v.Values))[:0]
		l.buffer = l.values
	}
	slot, start, ends := 0, int32(0), v.Ends
	for dense && len(ends) > 0 && ends[0] != start { // up to the first NULL, slots and values are the same
		repetition[start], start, ends = 0, ends[0], ends[1:]
		slot = int(start)
	}
	for _, end := range ends {
		repetition[slot] = 0
		switch {
		case end == start:
			definition[slot] = levelNullList
			slot++
		case dense:
			slot += int(end - start)
		default:
			for _, x := range v.Values[start:end] {
				switch x {
				case Null:
					definition[slot] = levelNullElement
				case emptyList:
					definition[slot] = levelEmptyList
				default:
					l.values = append(l.values, x)
				}
				slot++
			}
		}
		start = end
	}
	l.slots = slot + rows - len(v.Ends)
	clear(repetition[slot:l.slots])
	clear(definition[slot:l.slots])
	l.repetition, l.definition = repetition[:l.slots], definition[:l.slots]
}

func allPresent(values []Value) bool {
	var bits Value // missing values are negative
	rest := values
	for ; len(rest) >= 8; rest = rest[8:] {
		bits |= rest[0] | rest[1] | rest[2] | rest[3] | rest[4] | rest[5] | rest[6] | rest[7]
	}
	if bits.Int() >= 0 {
		values = rest
	}
	for ; len(values) >= 4; values = values[4:] {
		if !present(values[0]) || !present(values[1]) || !present(values[2]) || !present(values[3]) {
			return false
		}
	}
	return !slices.ContainsFunc(values, func(x Value) bool { return !present(x) })
}

// Fill sets every element of s to value, at the speed of copying.
func Fill[T int32 | bool | Value](s []T, value T) {
	n := min(len(s), 16)
	for i := range s[:n] {
		s[i] = value
	}
	repeatStart(s, n)
}
