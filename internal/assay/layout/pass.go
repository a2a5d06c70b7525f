package layout

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"

	"github.com/vcf2pq/vcf2pq/internal/assay/sheet"
	"github.com/vcf2pq/vcf2pq/internal/ordered"
)

// A chunk ends at whichever of these comes first.
const (
	chunkBytes = 1 << 20
	chunkCells = 256 << 10
)

// maxWorkers is about as many parsers as one reader can feed.
const maxWorkers = 8

// chunk is a run of records that one goroutine parses.
type chunk struct {
	records  []sheet.Record
	text     []byte
	splitter *sheet.Splitter
	strings  [][]byte // for each vector of a batch, where its strings are gathered
}

// spareChunks serves every file, since one command may read hundreds.
var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// scratch returns an empty buffer for the strings of a vector.
func (c *chunk) scratch(vector int) []byte {
	for len(c.strings) <= vector {
		c.strings = append(c.strings, nil)
	}
	return c.strings[vector][:0]
}

// fill reads the next records that keep accepts. It returns io.EOF along with the last of them.
func (c *chunk) fill(ctx context.Context, reader sheet.Reader, p *plan, keep func(sheet.Record) bool) error {
	c.records, c.text = c.records[:0], c.text[:0]
	for n := 0; len(c.text) < chunkBytes && len(c.records)*len(p.headings) < chunkCells; n++ {
		if n%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		record, err := reader.Next()
		if err != nil {
			return err
		}
		if record.Line > p.line && (keep == nil || keep(record)) {
			start := len(c.text)
			c.text = append(c.text, record.Text...)
			c.records = append(c.records, sheet.Record{Line: record.Line, Text: c.text[start:]})
		}
	}
	return nil
}

// pass reads the rows below the header, parses chunks of them in parallel, and gives the results to use
// in the file's order, on the calling goroutine. No goroutine outlives it.
func pass[T any](ctx context.Context, p *plan, keep func(sheet.Record) bool, parse func(*chunk) (T, error), use func(T) error) error {
	reader, err := p.file.Records()
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()

	type parsed struct {
		chunk  *chunk
		result T
	}
	produce := func(ctx context.Context, submit ordered.Submit[parsed]) error {
		for {
			c := spareChunks.Get().(*chunk)
			c.splitter = p.file.Splitter()
			readErr := c.fill(ctx, reader, p, keep)
			err := submit(func() (parsed, error) {
				result, err := parse(c)
				return parsed{c, result}, err
			})
			if err != nil || errors.Is(readErr, io.EOF) {
				return err
			}
			if readErr != nil {
				return readErr
			}
		}
	}
	return ordered.Run(ctx, min(runtime.GOMAXPROCS(0), maxWorkers)+1, produce, func(done parsed) error {
		defer spareChunks.Put(done.chunk)
		return use(done.result)
	})
}
