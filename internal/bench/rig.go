package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// A rig runs commands for the rows, and makes their inputs on demand.
//
//	DIR/NAME.vcf.gz, NAME.bcf, many/   workloads of seed 0 at scale 1
//	DIR/stores/                        their stores
//	DIR/seed1-scale0.5/                the same for another seed or scale
//	DIR/bin/, DIR/scratch/             the two commands, and what timed runs write
type rig struct {
	options
	ctx     context.Context
	buildID string // changes whenever the vcf2pq binary does

	// What is slow to learn and wanted by several rows, by path of input.
	ingestPeaks map[string]int64
	positions   map[string][]int
}

func newRig(ctx context.Context, opts options) (*rig, error) {
	dir, err := filepath.Abs(opts.dir)
	if err != nil {
		return nil, err
	}
	opts.dir = dir
	return &rig{options: opts, ctx: ctx, ingestPeaks: map[string]int64{}, positions: map[string][]int{}}, nil
}

// scaled returns a rig whose workloads have factor times the records.
func (r *rig) scaled(factor float64) *rig {
	scaled := *r
	scaled.scale *= factor
	return &scaled
}

// path returns a path among the files of this seed and scale.
func (r *rig) path(elements ...string) string {
	dir := r.dir
	if r.seed != 0 || r.scale != 1 {
		dir = filepath.Join(dir, fmt.Sprintf("seed%d-scale%g", r.seed, r.scale))
	}
	return filepath.Join(dir, filepath.Join(elements...))
}

// scratch returns a path for a timed command to write. It is deleted after each run.
func (r *rig) scratch(name string) string { return filepath.Join(r.dir, "scratch", name) }

func (r *rig) clearScratch() error {
	if err := os.RemoveAll(r.scratch("")); err != nil {
		return err
	}
	return os.MkdirAll(r.scratch(""), 0o777)
}

func (r *rig) vcf2pq(args ...string) command {
	return cmd(filepath.Join(r.dir, "bin", "vcf2pq"), args...)
}

func (r *rig) region(args ...string) command {
	return cmd(filepath.Join(r.dir, "bin", "region"), args...)
}

// build compiles the two commands. They carry no commit stamp, so that stores
// outlive commits that leave the code alone.
func (r *rig) build() error {
	const commands = "github.com/vcf2pq/vcf2pq/cmd/"
	build := cmd("env", "CGO_ENABLED=0", "go", "build", "-buildvcs=false", "-o", filepath.Join(r.dir, "bin")+"/",
		commands+"vcf2pq", commands+"region")
	if err := r.run(build, nil); err != nil {
		return err
	}
	binary, err := os.ReadFile(r.vcf2pq().argv[0])
	if err != nil {
		return err
	}
	r.buildID = fmt.Sprintf("%x", sha256.Sum256(binary))
	return nil
}

func progress(action, path string) { fmt.Fprintln(os.Stderr, "bench:", action, path) }
