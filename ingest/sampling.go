package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/inflate"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
)

// This file looks at parts of an input, to learn what each of its bytes costs and which partition it goes to.

const (
	windowBytes = 1 << 20 // the least that is converted in one piece: less would compress worse than in an ingest
	probeBytes  = 4 << 10 // of records that are only located
	// An input that cannot seek is read this far, or for this share of its length if that is more.
	headBytes, headShare = 32 << 20, 20
	// A file below this size is read whole.
	seekBytes = 256 << 10
)

// sampler gathers the evidence on one source.
type sampler struct {
	*job
	source *source
	costs  costs
	// shares has the plain bytes that go to each partition, up to a common factor.
	shares map[string]float64
	// seen has the first and last position that was seen on each contig.
	seen map[string][2]int64
	// plainBytes is the estimated size of all records.
	plainBytes float64
}

// located is where the records of a chunk belong.
type located struct {
	at          int64 // in the file
	first, last place
	bytes       map[string]float64 // by partition
}

func (p *sampler) locate(data []byte) (located, error) {
	var chunk vcf.Chunk
	l := located{bytes: map[string]float64{}}
	if err := chunk.Scan(p.source.parse.Header, data); err != nil {
		return l, err
	}
	spans, sizes := make([][2]int64, len(chunk.Contigs)), make([]float64, len(chunk.Contigs))
	for i, locus := range chunk.Loci {
		c := locus.Contig
		if l.last = (place{chunk.Contigs[c].Name, locus.Pos}); i == 0 {
			l.first = l.last
		}
		if sizes[c] == 0 {
			spans[c][0] = locus.Pos
		}
		spans[c], sizes[c] = [2]int64{min(spans[c][0], locus.Pos), max(spans[c][1], locus.Pos)}, sizes[c]+float64(locus.Bytes()+1)
	}
	for c, contig := range chunk.Contigs {
		l.bytes[p.partitionOf(contig.Name, 0)] += sizes[c]
		if old, seen := p.seen[contig.Name]; seen {
			spans[c] = [2]int64{min(old[0], spans[c][0]), max(old[1], spans[c][1])}
		}
		p.seen[contig.Name] = spans[c]
	}
	return l, nil
}

// spread shares a number of bytes among partitions as those of a chunk are shared.
func (p *sampler) spread(l located, size float64) {
	total := 0.0
	for _, n := range l.bytes {
		total += n
	}
	for partition, n := range l.bytes {
		p.shares[partition] += size * n / total
	}
}

// sampleStream locates the records from the start of the input on, and converts ever fewer of them.
// If it knows the size of the file it stops early, and then reports that it did.
func (p *sampler) sampleStream(ctx context.Context, size int64, consumed func() int64) (stopped bool, err error) {
	var (
		data  []byte
		start place // of the contig that is being read
		here  int   // bytes of that contig
	)
	for n, next := 0, 0; ; n++ {
		if data, err = p.source.reader.Next(data, min(p.chunkBytes, windowBytes)); errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		l, err := p.locate(data)
		if err == nil && n == next {
			next += 1 + n/3
			err = p.measure(ctx, data, float64(next-n))
		}
		if err != nil {
			return false, inSample(err, "about %d KiB into its records", int64(p.plainBytes)>>10)
		}
		p.spread(l, float64(len(data)))
		if here += len(data); l.last.contig != start.contig {
			start, here = l.last, 0
		}
		p.plainBytes += float64(len(data))
		if read := consumed(); p.plainBytes >= headBytes && read > size/headShare && read < size {
			rest := p.plainBytes * float64(size-read) / float64(read)
			p.extrapolate(l, start, here, rest)
			p.plainBytes += rest
			return true, nil
		}
	}
}

// extrapolate spreads the unread bytes along the declared contigs, as densely as those read last.
func (p *sampler) extrapolate(l located, start place, read int, rest float64) {
	declared := p.source.declared
	at := slices.IndexFunc(declared, func(c vcf.Contig) bool { return c.Name == l.last.contig })
	if at < 0 || declared[at].Length == 0 || len(l.bytes) > 2 || l.last.pos <= start.pos {
		p.spread(l, rest)
		return
	}
	density, done := float64(read)/float64(l.last.pos-start.pos), l.last.pos
	for _, c := range declared[at:] {
		if share := min(rest, density*float64(c.Length-done)); share > 0 {
			p.shares[p.partitionOf(c.Name, 0)] += share
			rest -= share
		}
		done = 0
	}
}

// inSample replaces the line of an error, which a sample cannot know, by a rough place.
func inSample(err error, format string, args ...any) error {
	if inLine, ok := errors.AsType[*vcf.Error](err); ok {
		return fmt.Errorf("counting from %s (ingest gives the true line): %w", fmt.Sprintf(format, args...), inLine)
	}
	return err
}

// window is records from some place in a file.
type window struct {
	*vcf.Reader
	// ratio gives the bytes of the file for each plain byte.
	ratio func() float64
}

// enterNear starts reading at a record soon after the given byte. It gives io.EOF if there is none.
func (p *sampler) enterNear(file *seekable, at int64) (window, error) {
	var plain io.Reader = io.NewSectionReader(file, at, file.Size()-at)
	w := window{ratio: func() float64 { return 1 }}
	if file.kind == inflate.BGZF {
		cursor, err := inflate.FindBlock(file.SectionReader, at)
		if err != nil {
			return w, err
		}
		plain, w.ratio = cursor, cursor.Ratio
	}
	var ahead bytes.Buffer
	for h := p.source.parse.Header; ahead.Len() < 4*vcf.MaxLineBytes; {
		_, err := io.CopyN(&ahead, plain, int64(max(probeBytes, ahead.Len())))
		if start := h.FindRecord(ahead.Bytes()); start >= 0 {
			ahead.Next(start)
			w.Reader = h.Resume(io.MultiReader(&ahead, plain))
			return w, nil
		} else if err != nil {
			return w, err
		}
	}
	return w, io.EOF
}

// sampleAcross converts windows that are spread evenly over a file, and finds where its partitions meet.
// It reports false if the file is too short for that.
func (p *sampler) sampleAcross(ctx context.Context, file *seekable) (bool, error) {
	middle, err := p.enterNear(file, file.Size()/2)
	if errors.Is(err, io.EOF) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	// About a tenth of a small file is converted, and of a large one 16 whole chunks.
	rough := float64(file.Size()) / middle.ratio()
	size := min(p.chunkBytes, max(windowBytes, int(rough/100)))
	count := int(min(max(3, rough/10/float64(size)), float64(max(16, 16*windowBytes/size))))
	if float64(size*count) > rough*0.75 {
		return false, nil
	}
	stride := file.Size() / int64(count)
	err = p.inParallel(ctx, count, func(ctx context.Context, i int) error {
		at := int64(i)*stride + max(0, stride-int64(float64(size)*middle.ratio()))/2
		w, err := p.enterNear(file, at)
		var data []byte
		if err == nil {
			data, err = w.Next(nil, size)
		}
		if err == nil {
			// Each window stands for the same share of the file, however well it is compressed.
			plain := float64(stride) / w.ratio()
			err = p.measure(ctx, data, plain/float64(len(data)))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return inSample(err, "near byte %d", at)
	})
	if err != nil || p.costs.plain == 0 {
		return false, err
	}
	p.plainBytes = p.costs.plain
	return true, p.survey(ctx, file, int(min(max(rough/(512<<10), 48), 400)))
}

// survey finds the partitions' shares with a limited number of probes, by halving the longest stretch
// whose ends differ in partition.
func (p *sampler) survey(ctx context.Context, file *seekable, limit int) error {
	data, err := p.source.reader.Next(nil, probeBytes)
	if err != nil {
		return err
	}
	first, err := p.locate(data)
	if err != nil {
		return inSample(err, "its first record")
	}
	// The last entry stands for the end of the file. A probe that finds no record has no bytes.
	probes := []located{first, {at: file.Size()}}
	partitionAt := func(at place) string {
		if at.contig == "" {
			return ""
		}
		return p.partitionOf(at.contig, 0)
	}
	for range limit {
		widest, gap := 0, int64(probeBytes)
		for i, l := range probes[1:] {
			differ := partitionAt(probes[i].last) != partitionAt(l.first) || l.first.before(probes[i].last) && l.first.contig == probes[i].last.contig
			if length := l.at - probes[i].at; length > gap && (differ || length > file.Size()/4) {
				widest, gap = i+1, length
			}
		}
		if err := context.Cause(ctx); widest == 0 || err != nil {
			break
		}
		l, err := p.probe(file, probes[widest].at-gap/2)
		if err != nil {
			return err
		}
		probes = slices.Insert(probes, widest, l)
	}
	for i, l := range probes[:len(probes)-1] {
		p.spread(l, float64(probes[i+1].at-probes[max(i-1, 0)].at))
	}
	return context.Cause(ctx)
}

func (p *sampler) probe(file *seekable, at int64) (l located, err error) {
	w, err := p.enterNear(file, at)
	var data []byte
	if err == nil {
		data, err = w.Next(nil, probeBytes)
	}
	if err == nil {
		l, err = p.locate(data)
	}
	if l.at = at; errors.Is(err, io.EOF) {
		return l, nil
	}
	return l, inSample(err, "near byte %d", at)
}
