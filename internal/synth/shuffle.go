package synth

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
)

// shuffle copies the VCF that generate writes to dst, with its records in
// uniformly random order. It deals them into temporary files and shuffles each
// in turn, so it holds only one file's share in memory.
func shuffle(dst io.Writer, r random, generate func(io.Writer) error) (err error) {
	const piles = 128
	out := bufio.NewWriterSize(dst, 256<<10)
	d := &dealer{r: r, header: out}
	var files []*os.File
	defer func() {
		for _, f := range files {
			err = errors.Join(err, f.Close(), os.Remove(f.Name()))
		}
	}()
	for range piles {
		f, err := os.CreateTemp("", "synth-shuffle-")
		if err != nil {
			return err
		}
		files = append(files, f)
		d.piles = append(d.piles, bufio.NewWriterSize(f, 64<<10))
	}
	if err := generate(d); err != nil {
		return err
	}
	for i, f := range files {
		if err := d.piles[i].Flush(); err != nil {
			return err
		}
		pile, err := os.ReadFile(f.Name())
		if err != nil {
			return err
		}
		lines := slices.Collect(bytes.Lines(pile))
		r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		for _, line := range lines {
			if _, err := out.Write(line); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}

// A dealer passes header lines on and sends each record to a random pile.
// Every write must consist of whole lines.
type dealer struct {
	r      random
	header *bufio.Writer
	piles  []*bufio.Writer
}

func (d *dealer) Write(p []byte) (int, error) {
	written := 0
	for line := range bytes.Lines(p) {
		dst := d.header
		if line[0] != '#' {
			dst = d.piles[d.r.IntN(len(d.piles))]
		}
		n, err := dst.Write(line)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
