package ingest

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/partition"
	"github.com/vcf2pq/vcf2pq/schema"
)

// A chunk of input becomes one stripe for each partition that it has records of.
const (
	smallChunkBytes = 2 << 20
	maxChunkBytes   = 32 << 20
)

// job is what the conversions and merges of one call share: the output, the memory and the threads.
type job struct {
	options  Options
	staging  *store.Staging
	base     *store.State
	out      part.Output
	progress progress
	alone    bool // there is only one input

	chunkBytes int
	// buffers and workers hold as many as memory and threads allow. Taking one is the right to use it.
	buffers chan []byte
	workers chan *worker
	// resting has the workers for which a wide schema leaves no memory.
	resting chan *worker
	fitting sync.Mutex

	mutex      sync.Mutex
	schema     *schema.Schema // holds the base state's rows and those of every header read so far
	partitions partition.Chooser
	choices    map[choice]bool // that some file had
}

// newJob returns a job that stages parts for a store in the given state.
func newJob(staging *store.Staging, base *store.State, options Options) (*job, error) {
	if err := options.check(); err != nil {
		return nil, err
	}
	options.Resources = options.WithDefaults()
	compression, err := columnar.ParseCompression(options.Codec, options.Level)
	threads := int(min(int64(options.Threads), options.Memory/workerBytes))
	j := &job{
		options: options, staging: staging, base: base, schema: base.Schema, choices: map[choice]bool{},
		out:        part.Output{Staging: staging, Compression: compression, TargetSize: options.targetSize()},
		chunkBytes: int(min(maxChunkBytes, options.Memory/int64(4*(threads+1)))),
		buffers:    make(chan []byte, threads+1), workers: make(chan *worker, threads), resting: make(chan *worker, threads),
	}
	j.progress.report = options.Progress
	for range threads {
		j.workers <- &worker{workspace: columnar.NewWorkspace(compression)}
	}
	j.dropBuffers()
	for _, contig := range base.Contigs {
		j.partitions.Record(contig.Name, contig.Partition)
	}
	return j, err
}

// dropBuffers frees the memory of conversion, for a stage that needs it. No buffer may be in use.
func (j *job) dropBuffers() {
	j.buffers = make(chan []byte, cap(j.buffers))
	for range cap(j.buffers) {
		j.buffers <- nil
	}
	for len(j.resting) > 0 {
		j.workers <- <-j.resting
	}
	for range cap(j.workers) {
		j.workers <- &worker{workspace: (<-j.workers).workspace}
	}
}

// fitWorkers sets workers aside, until dropBuffers, if the memory cannot hold a dictionary for each column in all of them.
func (j *job) fitWorkers(ctx context.Context, s *schema.Schema) error {
	const usualColumns, columnBytes = 128, 64 << 10
	each := workerBytes + columnBytes*int64(max(0, len(s[schema.Variants])+len(s[schema.Calls])-usualColumns))
	j.fitting.Lock()
	defer j.fitting.Unlock()
	for cap(j.workers)-len(j.resting) > max(2, int(j.options.Memory/each)) {
		select {
		case w := <-j.workers:
			j.resting <- &worker{workspace: w.workspace}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (j *job) partitionOf(contig string, length int64) string {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.partitions.Choose(contig, length)
}

// withWorker waits for a thread and runs f on it.
func (j *job) withWorker(ctx context.Context, f func(*worker) error) error {
	select {
	case w := <-j.workers:
		defer func() { j.workers <- w }()
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return f(w)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// inParallel runs n tasks, as many at a time as there are threads, until one fails.
func (j *job) inParallel(ctx context.Context, n int, task func(ctx context.Context, i int) error) error {
	running, inner := errgroup.WithContext(ctx)
	running.SetLimit(cap(j.workers))
	for i := 0; i < n && inner.Err() == nil; i++ {
		running.Go(func() error { return task(inner, i) })
	}
	if err := running.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}
