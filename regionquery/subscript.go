package regionquery

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// cutSubscript splits AD[1], or bcftools query's AD{1}, into its name and its index.
func cutSubscript(name string) (list string, index int, found bool) {
	open := strings.LastIndexAny(name, "[{")
	if open <= 0 || !strings.HasSuffix(name, "]") && !strings.HasSuffix(name, "}") {
		return name, 0, false
	}
	n, err := strconv.ParseUint(name[open+1:len(name)-1], 10, 31)
	return name[:open], int(n), err == nil
}

// elementColumn returns one element of a list column, counted from 0.
func elementColumn(list column, index int) (column, error) {
	if list.key == "" && (list.Shape != columnar.List || list.perCall) || list.Shape == columnar.MapKey {
		return list, invalid("the column %s takes no subscript", list.Name)
	}
	c := list
	c.Shape, c.key = columnar.Scalar, ""
	c.view = func(f *frame, scratch *columnar.Vector) table.View {
		whole := list.view(f, new(columnar.Vector))
		view := table.View{Vector: scratch, Rows: whole.Rows}
		if whole.Verbatim != nil {
			view.Verbatim = new(columnar.Vector)
		}
		for row, end := f.span(list.table()); row < end; row++ {
			switch elements := whole.Vector.List(row); {
			case whole.Verbatim != nil && whole.Verbatim.At(row) != columnar.Null:
				if text, found := nthElement(whole.Verbatim.TextAt(row), index); found && !setParsed(scratch, c.Column.Column, row, text) {
					view.Verbatim.SetText(row, text)
				}
			case list.Shape == columnar.Scalar && c.Type == columnar.String:
				if text, found := nthElement(whole.Vector.TextAt(row), index); found {
					scratch.SetText(row, text)
				}
			case list.Shape == columnar.Scalar && index == 0:
				scratch.Set(row, whole.Vector.At(row))
			case index >= len(elements) || elements[index] == columnar.Null:
			case c.Type == columnar.String:
				scratch.SetText(row, whole.Vector.Text(elements[index]))
			default:
				scratch.Set(row, elements[index])
			}
		}
		return view
	}
	return c, nil
}

// nthElement returns an element of a list as VCF writes it, unless it is missing.
func nthElement(list []byte, index int) ([]byte, bool) {
	for element := range bytes.SplitSeq(list, []byte(",")) {
		if index--; index < 0 {
			return element, len(element) > 0 && string(element) != "."
		}
	}
	return nil, false
}
