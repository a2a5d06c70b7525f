// Bench measures vcf2pq and region beside the tools that they replace, and
// prints a Markdown table. It needs bcftools, bgzip and tabix on PATH.
//
//	go run ./internal/bench --only 'lookup' --scale 0.1
//
// Workloads are generated on first use and kept in --dir; delete that folder
// after changing the generator. A missed target is reported in the table. Only
// a row that fails, or whose two sides disagree, makes the exit status 1.
//
// To add rows, write a file like rows_lookup.go that calls register from init.
// Groups appear in the order of their file names.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"syscall"
)

type options struct {
	dir    string
	seed   uint64
	scale  float64
	only   *regexp.Regexp
	runs   int
	corpus string
	slow   bool
	list   bool
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == launchArgument {
		os.Exit(launch(os.Args[2:]))
	}
	opts := options{only: regexp.MustCompile("")}
	flag.StringVar(&opts.dir, "dir", filepath.Join(os.TempDir(), "bench"), "`folder` that keeps workloads and stores between runs")
	flag.Uint64Var(&opts.seed, "seed", 0, "seed of the workloads and of the regions looked up")
	flag.Float64Var(&opts.scale, "scale", 1, "`factor` on the number of records; the targets are set for 1")
	flag.Func("only", "measure only the rows whose names match this `regexp`", func(pattern string) (err error) {
		opts.only, err = regexp.Compile(pattern)
		return err
	})
	flag.IntVar(&opts.runs, "runs", 3, "least number of timed runs of each side; quick rows get more")
	flag.StringVar(&opts.corpus, "corpus", os.Getenv("VCF2PQ_CORPUS"), "`folder` whose subfolder large holds real files to ingest")
	flag.BoolVar(&opts.slow, "slow", false, "include the rows on 10x the input, which need several GB of disk")
	flag.BoolVar(&opts.list, "list", false, "print the names of the rows instead of measuring them")
	flag.Parse()
	if flag.NArg() > 0 || opts.runs < 1 || !(opts.scale > 0) {
		fmt.Fprintln(os.Stderr, "bench takes only flags, and --runs and --scale must be positive; see --help")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts, os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, opts options, out io.Writer) error {
	r, err := newRig(ctx, opts)
	if err != nil {
		return err
	}
	rows, err := selectRows(r)
	if err != nil {
		return err
	}
	if opts.list {
		for _, row := range rows {
			if _, err := fmt.Fprintln(out, row.name); err != nil {
				return err
			}
		}
		return nil
	}
	if err := r.build(); err != nil {
		return err
	}
	setup, err := describeSetup(r)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(out, "%s\n%s", setup, tableHeader); err != nil {
		return err
	}
	var failures []error
	for _, row := range rows {
		result, err := row.measure(r)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		line := failedLine(row)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", row.name, err))
		} else {
			line = resultLine(row, result)
		}
		if _, err := io.WriteString(out, line); err != nil {
			return err
		}
	}
	return errors.Join(failures...)
}
