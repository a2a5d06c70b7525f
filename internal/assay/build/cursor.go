package build

import (
	"bytes"
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// Input is a sorted file to read.
type Input struct {
	*assay.File
	// Label is what messages call its rows.
	Label string
	// Skip, if set, picks the rows to leave out. In a sample sheet the source is 0.
	Skip func(source int32, sample []byte) bool
	// Blank, if set, picks the cells of text to read as NULL, by their column's name.
	Blank func(column string, text []byte) bool
	// Scratch says that the file is staged, and can be discarded once it is merged.
	Scratch bool
}

// Inputs returns files as inputs with one label.
func Inputs(files []*assay.File, label string) (inputs []Input) {
	for _, f := range files {
		inputs = append(inputs, Input{File: f, Label: label})
	}
	return inputs
}

// page is some decoded rows of an input, in the columns of a schema. It never changes.
type page struct {
	vectors []columnar.Vector
	rows    int
	label   string
}

// piece is rows of a page.
type piece struct {
	*page
	start, end int32
	// joins says that its one row is more of the same sample as the piece before it.
	joins bool
}

// cursor walks through an input.
type cursor struct {
	Input
	schema  Schema
	sources []int // for each column of the schema, the file's column to read, or -1
	decoder *columnar.Decoder

	group               *assay.Group
	nextGroup, nextPage int
	page                *page // nil at the end
	row                 int
	key                 []byte
}

// advance moves to a row of the current page, or from its end to the next page that has rows.
func (c *cursor) advance(ctx context.Context, row int) (err error) {
	for c.row = row; c.page == nil || c.row == c.page.rows; c.row = 0 {
		if c.group == nil || c.nextPage == len(c.group.Pages) {
			if c.page, c.group = nil, nil; c.nextGroup == len(c.Parquet.Groups) {
				return nil
			}
			columns := slices.DeleteFunc(slices.Clone(c.sources), func(column int) bool { return column < 0 })
			if c.group, err = c.Load(c.decoder, c.nextGroup, columns); err != nil {
				return err
			}
			c.nextGroup, c.nextPage = c.nextGroup+1, 0
			continue
		}
		if err := context.Cause(ctx); err != nil {
			return err
		}
		if err := c.decode(); err != nil {
			return err
		}
		c.nextPage++
	}
	c.key = c.page.vectors[c.schema.key()].TextAt(c.row)
	return nil
}

func (c *cursor) decode() error {
	rows, err := c.kept()
	if err != nil {
		return err
	}
	c.page = &page{vectors: make([]columnar.Vector, len(c.sources)), rows: columnar.SpanTotal(rows), label: c.Label}
	for i, column := range c.sources {
		if column < 0 || c.page.rows == 0 {
			continue
		}
		v := &c.page.vectors[i]
		if err := c.group.Read(c.decoder, v, column, c.nextPage, rows); err != nil {
			return err
		}
		if c.Columns[column].Type != c.schema.Columns[i].Type {
			v.Promote()
		}
		if own := c.Columns[column]; c.Blank != nil && own.Type == columnar.String {
			for row, x := range v.Values {
				if x != columnar.Null && c.Blank(own.Name, v.Text(x)) {
					v.Values[row] = columnar.Null
				}
			}
		}
	}
	return nil
}

// kept returns the rows of the next page that are not skipped.
func (c *cursor) kept() (rows []columnar.Span, err error) {
	whole := c.group.Whole(c.nextPage)
	if c.Skip == nil {
		return whole, nil
	}
	var samples, sources columnar.Vector
	if err = c.group.Read(c.decoder, &samples, assay.SampleID, c.nextPage, whole); c.schema.Wide {
		sources.Repeat(0, whole[0].End)
	} else if err == nil {
		err = c.group.Read(c.decoder, &sources, assay.SourceID, c.nextPage, whole)
	}
	for row := 0; row < whole[0].End && err == nil; row++ {
		if !c.Skip(int32(sources.At(row).Int()), samples.TextAt(row)) {
			rows = columnar.AppendSpan(rows, row, row+1)
		}
	}
	return rows, err
}

// walk passes the rows of the inputs to visit by key, and then by input. Each piece has one key.
// Columns that the schema lacks are not read.
func walk(ctx context.Context, schema Schema, inputs []Input, visit func(key []byte, p piece) error) error {
	var (
		decoder columnar.Decoder
		cursors []*cursor
	)
	for _, input := range inputs {
		c := &cursor{Input: input, schema: schema, sources: schema.sourcesIn(input.File), decoder: &decoder}
		if err := c.advance(ctx, 0); err != nil {
			return err
		}
		cursors = append(cursors, c)
	}
	for {
		if cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.page == nil }); len(cursors) == 0 {
			return nil
		}
		key := slices.MinFunc(cursors, func(a, b *cursor) int { return bytes.Compare(a.key, b.key) }).key
		joins := false
		for _, c := range cursors {
			for c.page != nil && bytes.Equal(c.key, key) {
				end := assay.RunEnd(&c.page.vectors[schema.key()], c.row, c.page.rows)
				if err := visit(key, piece{c.page, int32(c.row), int32(end), joins}); err != nil {
					return err
				}
				joins = schema.Wide && len(key) > 0
				if err := c.advance(ctx, end); err != nil {
					return err
				}
			}
			if c.page != nil && bytes.Compare(c.key, key) < 0 {
				return c.Damaged("its rows are out of order")
			}
		}
	}
}
