package columnar

// CopyRows copies rows of src, a vector of the column c, to the rows that begin at row.
func (v *Vector) CopyRows(c Column, row int, src *Vector, rows Span) {
	from := len(v.Values)
	if c.Shape == Scalar {
		if rows.Start >= min(rows.End, len(src.Values)) {
			return
		}
		v.Set(row, src.Values[rows.Start])
		from = row
		if end := min(rows.End, len(src.Values)); end > rows.Start+1 {
			v.Values = append(v.Values, src.Values[rows.Start+1:end]...)
		}
	} else {
		if rows.Start >= min(rows.End, len(src.Ends)) {
			return
		}
		v.StartList(row)
		first := int32(0)
		if rows.Start > 0 {
			first = src.Ends[rows.Start-1]
		}
		ends := src.Ends[rows.Start:min(rows.End, len(src.Ends))]
		for _, end := range ends {
			v.Ends = append(v.Ends, end-first+int32(from))
		}
		v.Values = append(v.Values, src.Values[first:ends[len(ends)-1]]...)
	}
	if c.Type == String {
		v.adopt(from, src)
	}
}

// adopt copies the strings of Values[from:], which still point into src.
func (v *Vector) adopt(from int, src *Vector) {
	last := v.At(from - 1)
	for i := from; i < len(v.Values); i++ {
		x := v.Values[i]
		if !present(x) {
			continue
		}
		if text := src.Text(x); !present(last) || string(v.Text(last)) != string(text) {
			last = v.Keep(text)
		}
		v.Values[i] = last
	}
}

// Piece is some rows of a table's vectors.
type Piece struct {
	Vectors []Vector
	Rows    Span
}

// CopyPieces is CopyRows for one column of each piece in turn. It is quick for pieces of one row,
// of which a merge of many sources consists.
func (v *Vector) CopyPieces(c Column, row int, pieces []Piece, column int) {
	for i := range pieces {
		src, rows := &pieces[i].Vectors[column], pieces[i].Rows
		switch {
		case rows.End-rows.Start != 1:
			v.CopyRows(c, row, src, rows)
		case c.Shape != Scalar:
			if slots := src.slots(rows.Start); slots != nil {
				v.StartList(row)
				for _, x := range slots {
					v.Values = append(v.Values, v.own(c.Type, src, x))
				}
				v.Ends = append(v.Ends, int32(len(v.Values)))
			}
		case rows.Start < len(src.Values):
			v.Set(row, v.own(c.Type, src, src.Values[rows.Start]))
		}
		row += rows.End - rows.Start
	}
}

// own returns a value of src as one of v.
func (v *Vector) own(t Type, src *Vector, x Value) Value {
	if t != String {
		return x
	}
	return v.ownText(src, x)
}

func (v *Vector) ownText(src *Vector, x Value) Value {
	if !present(x) {
		return x
	}
	return v.KeepRepeated(src.Text(x))
}
