// Package build writes the files of an assay, in bounded memory.
//
// A [Sorter] turns sources into sorted files, and [Builder.Merge] makes one file of several. Merging also leaves rows
// out, joins the rows that sample sheets have for one sample, and gives every row the same [Schema].
package build

import (
	"context"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"sync"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/disk"
	"github.com/vcf2pq/vcf2pq/internal/ordered"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// Builder stages files for one assay. The attachments that it returns have no Sources yet.
type Builder struct {
	Name    string
	Staging *store.Staging
	Threads int
	Memory  int64

	workers, drafters sync.Pool
}

// worker is one thread's buffers for making pages.
type worker struct {
	*columnar.Workspace
	encoders    map[columnar.Column]*columnar.Encoder
	entries     columnar.Vector
	picked      []columnar.Value
	ends, codes []int32
}

// A row group, and a page, ends at whichever of its limits comes first. A cell is one column of one row.
const (
	groupRows, groupCells = 256 << 10, 2 << 20
	pageRows, pageCells   = 32 << 10, 256 << 10
	// These keep the footer of a very wide file small, and its pages worth compressing.
	leastGroupRows, leastPageRows = 1 << 10, 256
)

func rowsPerPage(columns int) int { return max(min(pageRows, pageCells/columns), leastPageRows) }

// output is a file that is being written.
type output struct {
	*columnar.Writer
	columns    []columnar.Column
	attachment store.Attachment
	file       *disk.File
	sum        hash.Hash32

	compression columnar.Compression
	workers     *sync.Pool
	groupCells  int
}

// create starts a file of the assay, or one at another path if that is given.
func (b *Builder) create(schema Schema, path string) *output {
	if path == "" {
		path = "assays/" + b.Name + "/part-" + b.Staging.NewName() + ".parquet"
	}
	o := &output{columns: schema.columns(), file: b.Staging.Create(path), sum: crc32.NewIEEE(), workers: &b.workers, groupCells: groupCells}
	o.attachment = store.Attachment{File: store.File{Path: path}, Kind: store.KindAssay, Name: b.Name}
	var sortedBy []int // a sample sheet makes no claim, since its NULLs come first
	if !schema.Wide {
		sortedBy = []int{assay.Feature}
	}
	o.Writer = columnar.NewWriter(io.MultiWriter(o.file, o.sum), o.columns, sortedBy...)
	return o
}

// draft starts a file that is only to be merged. It is of no assay, is quick to write and read, and has small groups.
func (b *Builder) draft(schema Schema) *output {
	o := b.create(schema, "")
	o.attachment.Name, o.compression.Codec, o.workers, o.groupCells = "", columnar.Snappy, &b.drafters, groupCells/4
	return o
}

func (o *output) write(g columnar.RowGroup) error {
	o.attachment.Rows += g.Rows
	return o.Write(g)
}

// end closes the file, after finishing it unless err is set.
func (o *output) end(err error) (store.Attachment, error) {
	if err == nil {
		err = o.Close()
	}
	o.attachment.Size, o.attachment.Sum = o.Size(), o.sum.Sum32()
	if closing := o.file.Close(); err == nil {
		err = closing
	}
	return o.attachment, err
}

// pageFunc adds the page of one column that holds the rows of some pieces.
type pageFunc[Piece any] func(w *worker, e *columnar.Encoder, column int, pieces []Piece) error

// writePieces cuts the pieces that produce emits into pages and row groups, and encodes the groups on several threads.
// A piece is never cut, and one that adds no rows stays with the one before it.
func writePieces[Piece any](ctx context.Context, o *output, threads int, addPage pageFunc[Piece],
	produce func(ctx context.Context, emit func(piece Piece, rows int) error) error) error {
	perGroup, perPage := max(min(groupRows, o.groupCells/len(o.columns)), leastGroupRows), rowsPerPage(len(o.columns))
	return ordered.Run(ctx, threads, func(ctx context.Context, submit ordered.Submit[columnar.RowGroup]) error {
		var (
			pages           [][]Piece
			inGroup, inPage int
		)
		endGroup := func() error {
			group, rows := pages, inGroup
			if pages, inGroup = nil, 0; rows == 0 {
				return nil
			}
			return submit(func() (columnar.RowGroup, error) { return encodeGroup(o, group, rows, addPage) })
		}
		err := produce(ctx, func(piece Piece, rows int) error {
			if rows > 0 && inGroup >= perGroup {
				if err := endGroup(); err != nil {
					return err
				}
			}
			if len(pages) == 0 || rows > 0 && inPage >= perPage {
				pages, inPage = append(pages, nil), 0
			}
			pages[len(pages)-1] = append(pages[len(pages)-1], piece)
			inGroup, inPage = inGroup+rows, inPage+rows
			return nil
		})
		if err != nil {
			return err
		}
		return endGroup()
	}, o.write)
}

func (o *output) worker() *worker {
	if w, ok := o.workers.Get().(*worker); ok {
		return w
	}
	return &worker{Workspace: columnar.NewWorkspace(o.compression), encoders: map[columnar.Column]*columnar.Encoder{}}
}

func encodeGroup[Piece any](o *output, pages [][]Piece, rows int, addPage pageFunc[Piece]) (columnar.RowGroup, error) {
	w := o.worker()
	g := columnar.RowGroup{Rows: int64(rows), Chunks: make([]columnar.Chunk, len(o.columns))}
	for i, column := range o.columns {
		e := w.encoder(column)
		for _, pieces := range pages {
			w.entries.Reset()
			w.ends, w.codes = w.ends[:0], w.codes[:0]
			if err := addPage(w, e, i, pieces); err != nil {
				return g, err
			}
		}
		g.Chunks[i] = e.Finish()
	}
	o.workers.Put(w) // not after an error, which leaves an encoder in mid-chunk
	return g, nil
}

// encoder returns an encoder for a column. The first few are kept, with their tables and what they have learned.
func (w *worker) encoder(column columnar.Column) *columnar.Encoder {
	const mostKept = 32
	e := w.encoders[column]
	if e == nil {
		if e = w.NewEncoder(column); len(w.encoders) < mostKept {
			w.encoders[column] = e
		}
	}
	return e
}

// repeat adds rows that all have one value to the page that is being gathered. A string must be in the entries.
func (w *worker) repeat(x columnar.Value, rows int) {
	if n := len(w.ends); n == 0 {
		w.entries.Values, w.ends = append(w.entries.Values, x), append(w.ends, int32(rows))
	} else if w.entries.Values[n-1] == x {
		w.ends[n-1] += int32(rows)
	} else {
		w.entries.Values, w.ends = append(w.entries.Values, x), append(w.ends, w.ends[n-1]+int32(rows))
	}
}

// addRepeats encodes the page that repeat gathered.
func (w *worker) addRepeats(e *columnar.Encoder) {
	switch rows := int(w.ends[len(w.ends)-1]); {
	case len(w.ends) == 1 && w.entries.Values[0] == columnar.Null:
		e.Add(&columnar.Vector{}, rows)
	case len(w.ends) == rows:
		e.Add(&w.entries, rows)
	default:
		e.AddRepeated(&w.entries, w.ends)
	}
}

// Conform returns a file with the columns of a schema that can hold its rows: the file itself if it has them.
func (b *Builder) Conform(ctx context.Context, f *assay.File, schema Schema) (store.Attachment, error) {
	if schema.Describes(f) {
		return f.Attachment, nil
	}
	origins := make([]columnar.Origin, len(schema.Columns))
	for i, column := range schema.sourcesIn(f) {
		origins[i].Column = column
	}
	o := b.create(schema, "")
	w := o.worker()
	defer o.workers.Put(w)
	var (
		decoder columnar.Decoder
		err     error
	)
	for i := 0; i < len(f.Parquet.Groups) && err == nil; i++ {
		var g columnar.RowGroup
		if g, err = f.Parquet.LoadGroup(&decoder, i); err == nil {
			g, err = w.Conform(g, f.Columns, o.columns, origins)
		}
		if err = f.Explain(err); err == nil {
			err = errors.Join(o.write(g), context.Cause(ctx))
		}
	}
	conformed, err := o.end(err)
	conformed.Sources = f.Sources
	return conformed, err
}
