// Package synth generates VCF text for tests and benchmarks.
//
// The output depends only on the workload and its options, and is streamed, so
// its size is not limited by memory. Values come from a small model of reads
// and ancestry, which makes them vary and correlate as a caller's do: DP is the
// sum of AD, GQ follows from PL, and AC counts the genotypes beside it.
package synth

import (
	"cmp"
	"fmt"
	"io"
	"math"
)

// A Workload is one shape of input. Contigs are those of GRCh38, named chr1 to chrY.
type Workload struct {
	Name    string
	Records int // in each file, at scale 1
	Samples int // in each file, by default
	Files   int

	cohort   bool // the sample count may be chosen
	generate func(out *text, file fileSpec)
}

var (
	// WGS is one genome called by GATK. Its records cover every chromosome from
	// end to end, so the scale sets their density.
	WGS = Workload{Name: "wgs", Records: 4_900_000, Samples: 1, Files: 1, generate: writeWGS}

	// GVCF is one genome with reference blocks. Each chromosome is covered
	// without gaps from position 10,001, as far as its share of records reaches.
	GVCF = Workload{Name: "gvcf", Records: 5_000_000, Samples: 1, Files: 1, generate: writeGVCF}

	// Phased is a haplotype panel like that of the 1000 Genomes Project, on chr1
	// from position 1,000,000 at about 30,000 records per Mb.
	Phased = Workload{Name: "phased", Records: 100_000, Samples: 2504, Files: 1, cohort: true, generate: writePhased}

	// Joint is a cohort called together by GATK, on chr1 from position 1,000,000.
	Joint = Workload{Name: "joint", Records: 20_000, Samples: 500, Files: 1, cohort: true, generate: writeJoint}

	// Sites has population frequencies and VEP consequences but no samples, like
	// gnomAD, on chr1 from position 1,000,000.
	Sites = Workload{Name: "sites", Records: 200_000, Files: 1, generate: writeSites}

	// Many is a set of single-sample files shaped like WGS that share most of their sites.
	Many = Workload{Name: "many", Records: 100_000, Samples: 1, Files: 200, generate: writeMany}
)

// Workloads lists every workload.
func Workloads() []Workload { return []Workload{WGS, GVCF, Phased, Joint, Sites, Many} }

// Options vary a workload. The zero value gives it at full size.
type Options struct {
	Seed    uint64
	Scale   float64 // multiplies the number of records; 0 means 1
	Samples int     // for Phased and Joint; 0 means the workload's own count
	File    int     // which file of Many, from 0; any number of files may be made
	Shuffle bool    // write the same records in random order, by way of temporary files
}

// fileSpec is a workload's options with their defaults applied.
type fileSpec struct {
	seed    uint64
	records int
	samples int
	index   int
}

// SampleName returns the name of a cohort's i-th sample, or of the sample in
// the i-th file of Many, counting from 0.
func SampleName(i int) string { return fmt.Sprintf("S%05d", i+1) }

// RecordCount returns the number of records in each file that Write makes with these options.
func (w Workload) RecordCount(opts Options) int {
	return max(1, int(math.Round(float64(w.Records)*cmp.Or(opts.Scale, 1))))
}

// Write writes one file of the workload to dst as uncompressed VCF.
func (w Workload) Write(dst io.Writer, opts Options) error {
	switch {
	case !(opts.Scale >= 0) || opts.Samples < 0 || opts.File < 0:
		return fmt.Errorf("workload %s: scale, samples and file must not be negative", w.Name)
	case opts.Samples != 0 && !w.cohort:
		return fmt.Errorf("workload %s has a fixed number of samples", w.Name)
	case opts.File != 0 && w.Files == 1:
		return fmt.Errorf("workload %s has only one file", w.Name)
	}
	file := fileSpec{
		seed:    opts.Seed,
		records: w.RecordCount(opts),
		samples: cmp.Or(opts.Samples, w.Samples),
		index:   opts.File,
	}
	write := func(dst io.Writer) error {
		out := &text{dst: dst}
		w.generate(out, file)
		return out.flush()
	}
	if opts.Shuffle {
		return shuffle(dst, newRandom(opts.Seed, "shuffle", opts.File), write)
	}
	return write(dst)
}
