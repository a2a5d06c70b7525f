package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/ordered"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// digestPart returns the digest of each source's rows in a part, which it reads as a query does.
func (v *verifier) digestPart(ctx context.Context, p *part.Part) (map[int32]*digest, error) {
	s, tests := v.state.Schema, v.slicesOf(p, len(v.state.Parts))
	digests := make([]map[int32]*digest, len(tests))
	if err := v.inParallel(ctx, len(tests), func(ctx context.Context, i int) error {
		digests[i] = map[int32]*digest{}
		p.Sources.Any(func(id int32) bool {
			digests[i][id] = newDigest(s)
			return false
		})
		plan := &scan.Plan{Bucket: v.bucket, Schema: s, Columns: part.AllColumns(s), MayMatch: tests[i], Sources: func(id int32) (scan.Calls, bool) {
			return scan.Calls{Stored: v.state.Source(id).Samples.Count()}, true
		}}
		g := digester{seed: v.seed}
		return v.withWorker(ctx, func(*worker) error {
			return scan.Merge(ctx, plan, [][]part.Part{{*p}}, false, func(b *batch.Batch) error {
				g.add(b, func(id int32) *digest { return digests[i][id] })
				return nil
			})
		})
	}); err != nil {
		return nil, err
	}
	for _, others := range digests[1:] {
		for id, d := range others {
			digests[0][id].add(d)
		}
	}
	return digests[0], nil
}

// compareArchive checks a source's file, and compares it with its header file, samples and the digest of its rows.
func (v *verifier) compareArchive(ctx context.Context, o *store.Origin, tables *digest) {
	s := &source{Source: *v.state.Source(o.ID), origin: *o}
	defer s.close()
	raw, err := Input{Path: archivedFile(v.dir, o)}.open(ctx, v.options.NoSignRequest)
	if err != nil {
		v.reportArchive(explainArchived(o, err))
		return
	}
	var differences []string
	if err = v.start(ctx, s, raw, nil); err == nil {
		differences, err = v.differences(ctx, s, tables)
	}
	switch sum, _, readErr := s.intake.finish(); {
	case readErr != nil:
		v.reportArchive(explainArchived(o, readErr))
	case sum != o.SHA256:
		v.reportArchive(explainArchived(o, errOtherBytes))
	case err != nil:
		v.reportTable(explainArchived(o, err))
	case differences != nil:
		v.reportTable(damaged(sourceName(o), "the store differs from its file in %s", strings.Join(differences, ", ")))
	}
}

// differences names the columns whose values are not those of a source's file.
func (v *verifier) differences(ctx context.Context, s *source, tables *digest) (names []string, err error) {
	h, o := s.reader.Header, &s.origin
	if err := s.chooseColumns(); err != nil {
		return nil, err
	}
	if s.schema, s.parse.Binding = h.Bind(v.state.Schema, o.Options.Fields()); s.schema != v.state.Schema {
		return nil, errNarrow
	}
	if text, err := s.Header.Read(ctx, v.bucket); err == nil && !bytes.Equal(text, cutRanges(h.Text, o.HeaderCuts)) {
		names = append(names, "its header")
	}
	for i, id := range s.Samples.IDs() {
		if column := o.Options.Column(i); column >= len(h.Samples) || h.Samples[column] != o.Options.NameInFile(id) {
			return append(names, "its samples"), nil
		}
	}
	file, ranked, err := v.digestFile(ctx, s)
	if err != nil {
		return nil, err
	}
	for t, columns := range s.schema {
		for i, c := range columns {
			switch {
			case file[t][i] == tables[t][i]:
			case i == schema.RankAtPos && !ranked:
			case i == schema.EndPos && h.Declares("FORMAT", "LEN") && o.Options.Columns != nil: // a removed sample may have set it
			case schema.Table(t) == schema.Calls && i == schema.Allele1:
				names = append(names, "the genotypes")
			default:
				names = append(names, c.Name)
			}
		}
	}
	return slices.Compact(names), nil
}

var errNarrow = errors.New("it has keys or values that the store's columns cannot hold")

// digested is the digest of a chunk of a file.
type digested struct {
	digest  *digest
	contigs []contigUse
}

// digestFile parses the records of an opened source. Its ranks are counted in each chunk, so they are right
// only if the chunks follow one another, which it reports.
func (v *verifier) digestFile(ctx context.Context, s *source) (sum *digest, ranked bool, err error) {
	spellings := map[string]string{}
	for stored, own := range s.Spellings {
		spellings[own] = stored
	}
	sum, ranked = newDigest(s.schema), true
	const ahead = 8
	reached, spare := map[string]int64{}, make(chan []byte, ahead+2)
	err = ordered.Run(ctx, min(cap(v.buffers), ahead), func(ctx context.Context, submit ordered.Submit[digested]) error {
		for {
			var buffer []byte
			select {
			case buffer = <-spare:
			default:
			}
			data, err := s.reader.Next(buffer, smallChunkBytes)
			if err == nil {
				err = submit(func() (d digested, err error) {
					err = v.withWorker(ctx, func(w *worker) error {
						d, err = w.digest(v.job, s, &digester{seed: v.seed, spellings: spellings}, data)
						return err
					})
					spare <- data
					return d, err
				})
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}, func(d digested) error {
		sum.add(d.digest)
		for _, c := range d.contigs {
			if last, seen := reached[c.Name]; seen && c.first <= last {
				ranked = false
			}
			reached[c.Name] = c.last
		}
		return nil
	})
	return sum, ranked, err
}

// digest parses a chunk of a file, and sums its values.
func (w *worker) digest(j *job, s *source, g *digester, data []byte) (d digested, err error) {
	if err := w.chunk.Scan(s.parse.Header, data); err != nil {
		return d, err
	}
	d = digested{newDigest(s.schema), w.sort(j)}
	if w.source != s {
		w.source, w.parser = s, vcf.NewParser(s.parse, s.schema)
	}
	loci, rank := w.chunk.Loci, int32(0)
	defer w.parser.Reset()
	for i, l := range loci {
		if rank++; i == 0 || l.Pos != loci[i-1].Pos || l.Contig != loci[i-1].Contig {
			rank = 0
		}
		if err := w.parser.Parse(&w.chunk, l, rank); err != nil {
			return d, err
		}
	}
	if len(w.parser.Promotions) > 0 {
		return d, errNarrow
	}
	g.add(w.parser.Batch, func(int32) *digest { return d.digest })
	return d, nil
}
