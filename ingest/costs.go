package ingest

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/partition"
	"github.com/vcf2pq/vcf2pq/schema"
)

// costs is what converted samples came to, each counted as often as the input it stands for.
type costs struct {
	mutex         sync.Mutex
	plain, chunks float64
	// For each table. Bytes include the footer's share.
	bytes, rows, groups [2]float64
	findings            vcf.Findings
}

// measure converts a chunk as an ingest does, and adds it to the costs with a weight.
func (p *sampler) measure(ctx context.Context, data []byte, weight float64) error {
	return p.withWorker(ctx, func(w *worker) error {
		converted := w.convert(p.job, p.source, data)
		if converted.err != nil {
			return converted.err
		}
		c := &p.costs
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.plain, c.chunks = c.plain+weight*float64(len(data)), c.chunks+weight
		for i := range converted.findings {
			c.findings.Merge(&converted.findings[i], 0)
		}
		for _, piece := range converted.pieces {
			for t, size := range piece.stripe.Size() {
				groups, columns := piece.stripe.Groups[t], piece.stripe.Schema.Leaves(schema.Table(t))
				c.bytes[t] += weight * (fileSize(columns, groups) - fileSize(columns, nil))
				c.rows[t] += weight * float64(size.Rows)
				c.groups[t] += weight * float64(len(groups))
			}
		}
		return nil
	})
}

// fileSize returns the size of a Parquet file with these row groups.
func fileSize(columns []columnar.Column, groups []columnar.RowGroup) float64 {
	w := columnar.NewWriter(io.Discard, columns, schema.SortKey()...)
	for _, g := range groups {
		_ = w.Write(g) // only the output can fail
	}
	_ = w.Close()
	return float64(w.Size())
}

// parts returns how many parts a [part.Packer] makes of so many plain bytes, in chunks of the given size.
func (c *costs) parts(plain float64, chunkBytes int, s *schema.Schema, out part.Output) int64 {
	// Chunks hold whole records, so samples of about the full size tell how far short of it they fall.
	chunk := c.plain / c.chunks
	if chunk < float64(chunkBytes)/2 {
		chunk = float64(chunkBytes)
	}
	stripes := math.Ceil(plain / chunk)
	fits := func(stripes float64, within func(partition.Size, int64) bool) bool {
		share := min(stripes*chunk, plain) / c.plain
		for t := range s {
			size := partition.Size{Bytes: int64(share * c.bytes[t]), Rows: int64(share * c.rows[t]), Chunks: int64(share * c.groups[t] * float64(len(s[t])))}
			if !within(size, out.TargetSize) {
				return false
			}
		}
		return true
	}
	each := 1.0
	for each < stripes && fits(each+1, partition.Size.Fits) {
		each++
	}
	parts := math.Ceil(stripes / each)
	if parts > 1 && fits(plain/chunk-(parts-2)*each, partition.Size.FitsWithTail) {
		parts--
	}
	return int64(parts)
}
