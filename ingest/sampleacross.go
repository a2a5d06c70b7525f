package ingest

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/inflate"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
)

// window is records from some place in a file.
type window struct {
	*vcf.Reader
	// ratio gives the bytes of the file for each plain byte.
	ratio func() float64
}

// enterNear starts reading at a record soon after the given byte. It gives io.EOF if there is none.
func (p *sampler) enterNear(file *seekable, at int64) (_ window, err error) {
	var plain io.Reader = io.NewSectionReader(file, at, file.Size()-at)
	w := window{ratio: func() float64 { return 1 }}
	if file.kind == inflate.BGZF {
		cursor, err := inflate.FindBlock(file.SectionReader, at)
		if err != nil {
			return w, err
		}
		plain, w.ratio, cursor.Forget = cursor, cursor.Ratio, true
	}
	w.Reader, _, err = p.source.parse.Header.ResumeAnywhere(plain)
	return w, err
}

// sampleAcross converts windows that are spread evenly over a file, and finds where its partitions meet.
// It reports false if the file is too short for that.
func (p *sampler) sampleAcross(ctx context.Context, file *seekable) (bool, error) {
	middle, l, err := p.probe(file, file.Size()/2, 8*probeBytes)
	if err != nil || l.records == 0 {
		return false, err
	}
	// About a tenth of a small file is converted, and of a large one 16 whole chunks.
	rough := float64(file.Size()) / middle.ratio()
	size := p.windowSize(rough, l)
	count := max(2, 3*windowBytes/size, min(int(rough/10)/size, 16))
	if float64(size*count) > rough*0.75 {
		return false, nil
	}
	stride := file.Size() / int64(count)
	err = p.inParallel(ctx, count, func(ctx context.Context, i int) error {
		at := int64(i)*stride + max(0, stride-int64(float64(size)*middle.ratio()))/2
		return inSample(p.measureNear(ctx, file, at, size, stride), "near byte %d", at)
	})
	if err != nil || p.costs.plain == 0 {
		return false, err
	}
	p.plainBytes = p.costs.plain
	return true, p.survey(ctx, file, int(min(max(rough/(512<<10), 48), 400)))
}

// measureNear converts size plain bytes from near a byte of the file. They stand for stride bytes of the file,
// however well they are compressed.
func (p *sampler) measureNear(ctx context.Context, file *seekable, at int64, size int, stride int64) error {
	buffer := <-p.buffers // there are more than threads, so this does not wait
	defer func() { p.buffers <- buffer }()
	if cap(buffer) < size+4096 {
		buffer = newBuffer(size + 4096)
	}
	w, err := p.enterNear(file, at)
	var data []byte
	if err == nil {
		data, err = w.Next(buffer, size)
	}
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	return p.measure(ctx, data, float64(stride)/w.ratio()/float64(len(data)))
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
	order := map[string]int{}
	for i, c := range p.source.declared {
		order[c.Name] = i
	}
	for range limit {
		widest, most := 0, int64(0)
		for i, l := range probes[1:] {
			from, to, doubt := probes[i].last, l.first, l.at-probes[i].at
			switch {
			case doubt < probeBytes || from.contig == "":
				continue
			case to.contig != "" && p.partitionOf(from.contig, 0) == p.partitionOf(to.contig, 0):
				if doubt < file.Size()/4 {
					continue
				}
			case order[to.contig] != order[from.contig]+1:
				doubt *= 16 // a whole partition may lie between them
			}
			if doubt > most {
				widest, most = i+1, doubt
			}
		}
		if err := context.Cause(ctx); widest == 0 || err != nil {
			break
		}
		_, l, err := p.probe(file, (probes[widest-1].at+probes[widest].at)/2, probeBytes)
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

// probe locates some records after the given byte, if there are any.
func (p *sampler) probe(file *seekable, at int64, size int) (w window, l located, err error) {
	w, err = p.enterNear(file, at)
	var data []byte
	if err == nil {
		data, err = w.Next(nil, size)
	}
	if err == nil {
		l, err = p.locate(data)
	}
	if l.at = at; errors.Is(err, io.EOF) {
		return w, l, nil
	}
	return w, l, inSample(err, "near byte %d", at)
}
