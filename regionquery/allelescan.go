package regionquery

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/ordered"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/schema"
)

// alleleScan is a query that is read allele by allele. Batches become chunks, which are cut into windows;
// only the cutting is done one at a time.
type alleleScan struct {
	fieldNumbers
	samples []string
	// numbers has, by source ID, the index in samples of each of its chosen calls.
	numbers [][]int32
	// others has the sources that are read only for the alleles that regions name.
	others map[int32]bool
	// oneCohort says that every source has every sample, so that an allele's own records always decide.
	oneCohort  bool
	wanted     wantedAlleles
	annotators []*annotator
	alleleFilter
	// byID says that records are chosen by ID, which another record of the same allele may lack.
	byID bool
	// sitesOnly is DropGenotypes, which is cleared so that the filter still picks calls.
	sitesOnly bool

	needs alleleNeeds
	// chooser, if set, says which records' alleles are wanted. Unlike the filter, it leaves all calls their say.
	chooser       *scan.Sieve
	judged        judgedFields
	evidence      []int
	disagreements atomic.Int64
	// sparedBlocks says that a reference block was not judged by all conditions on calls.
	sparedBlocks atomic.Bool
}

// alleleNeeds says what windows must hold besides their alleles.
type alleleNeeds struct {
	// verdicts is each sample's verdict, and origins the call that gave it.
	verdicts, origins bool
	tallies           bool
	// groups, if set, has each sample's group, and groupCount their number. Tallies are then by group.
	groups     []int32
	groupCount int
}

func (q *query) newAlleleScan(ctx context.Context) (s *alleleScan, err error) {
	others, err := q.searchAllSources()
	if err != nil {
		return nil, err
	}
	s = &alleleScan{fieldNumbers: fieldNumbers{query: q}, others: others, samples: q.sampleIDs(), oneCohort: true}
	index := sync.OnceValue(func() map[string]int32 { return indexOf(s.samples) })
	lists := map[*store.Samples][]int32{}
	for _, source := range q.sources {
		samples := q.chosen[source.ID].samples
		numbers, known := lists[samples]
		if !known {
			numbers = make([]int32, samples.Count())
			for i, id := range samples.IDs() {
				// A cohort's samples are in their places already.
				if numbers[i] = int32(i); s.samples[i] != id {
					numbers[i] = index()[id]
				}
			}
		}
		s.numbers = append(s.numbers, make([][]int32, max(int(source.ID)+1-len(s.numbers), 0))...)
		lists[samples], s.numbers[source.ID] = numbers, numbers
		s.oneCohort = s.oneCohort && len(numbers) == len(s.samples)
	}
	s.byID, s.sitesOnly, q.DropGenotypes = q.IDs != nil, q.DropGenotypes, false
	if s.alleleFilter, err = q.divideFilter(ctx); err != nil {
		return nil, err
	}
	if s.wanted, err = q.wantedAlleles(ctx); err != nil {
		return nil, err
	}
	s.annotators, err = q.annotators(ctx)
	return s, err
}

func indexOf(names []string) map[string]int32 {
	index := make(map[string]int32, len(names))
	for i, name := range names {
		index[name] = int32(i)
	}
	return index
}

// decides reports whether the scan reads genotypes.
func (s *alleleScan) decides() bool { return s.needs.verdicts || s.needs.tallies || s.carriers }

// finishPlan makes the plan read all that may speak for a sample, and not only what is shown.
func (s *alleleScan) finishPlan(ctx context.Context) error {
	if err := s.judgeEachAlt(ctx); err != nil {
		return err
	}
	plan := &s.plan
	if len(s.others) > 0 {
		plan.Columns = plan.Columns.Union(s.siteConditions().Columns())
	}
	plan.Columns.Add(schema.Variants, allele.Columns()...)
	if s.decides() {
		plan.Columns.Add(schema.Calls, schema.Allele1)
	}
	if s.oneCohort && !s.byID || !s.decides() {
		return nil
	}
	if err := s.widenTargets(ctx); err != nil {
		return err
	}
	s.filterInPicker()
	if s.chooser = plan.Sieve; s.chooser != nil {
		plan.Columns.Add(schema.Variants, s.chooser.Columns...)
	}
	plan.Sieve, plan.MayMatch, plan.ByPos = nil, nil, false
	if !s.oneCohort {
		s.evidence = allele.EvidenceColumns(plan.Schema)
		plan.Columns.Add(schema.Calls, s.evidence...)
	}
	return nil
}

// windowSink takes windows as a [scan.Sink] takes batches.
type windowSink interface {
	prepare(w *window) error
	emit() error
}

// sharedChunk is a chunk with what its windows share.
type sharedChunk struct {
	allele.Chunk
	annotations func() ([]annotations, error)
}

// windowSlot is what one window needs on its way through.
type windowSlot struct {
	window
	sink windowSink
	last bool // of its chunk
}

// pool keeps things for reuse. It makes one at a time.
type pool[T any] struct {
	mutex sync.Mutex
	free  []T
	make  func() T
}

func (p *pool[T]) get() (item T) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.free) == 0 {
		return p.make()
	}
	item, p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	return item
}

func (p *pool[T]) put(item T) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.free = append(p.free, item)
}

// sweep gives the wanted alleles to sinks, in windows of about the given number.
func (s *alleleScan) sweep(ctx context.Context, alleles int, newSink func() windowSink) error {
	if err := s.finishPlan(ctx); err != nil {
		return err
	}
	c := &chunker{alleleScan: s, alleles: max(alleles, 1)}
	c.chunks.make = func() *sharedChunk { return &sharedChunk{Chunk: allele.Chunk{Batch: batch.New(s.plan.Schema)}} }
	c.slots.make = func() *windowSlot {
		return &windowSlot{window: window{alleleScan: s, sweeper: allele.NewSweeper(len(s.samples), s.Unknown == MissingToRef)}, sink: newSink()}
	}
	err := ordered.Run(ctx, cmp.Or(s.Threads, runtime.GOMAXPROCS(0)), c.run, func(slot *windowSlot) (err error) {
		if len(slot.alleles) > 0 {
			err = slot.sink.emit()
		}
		if slot.last {
			c.chunks.put(slot.chunk)
		}
		c.slots.put(slot)
		return err
	})
	if err == nil {
		s.warnOfSweep()
	}
	return err
}

func (s *alleleScan) warnOfSweep() {
	s.wanted.warnOfAbsent(s.query)
	if s.sparedBlocks.Load() {
		s.warn("an expression on both a record's fields and FORMAT does not judge reference blocks: to have them judged, " +
			"give the parts apart, as in -i 'QUAL>30' -e 'FMT/GQ<20'")
	}
	if n := s.disagreements.Load(); n > 0 {
		s.warn("some calls (%d) disagree with another of the same sample and allele; the one with more copies was taken (--source picks one file)", n)
	}
}

// chunker turns a scan's batches into tasks, one for each window.
type chunker struct {
	*alleleScan
	alleles int
	cutter  allele.Cutter
	chunks  pool[*sharedChunk]
	slots   pool[*windowSlot]
	submit  ordered.Submit[*windowSlot]
}

func (c *chunker) run(ctx context.Context, submit ordered.Submit[*windowSlot]) error {
	c.submit = submit
	err := c.query.run(ctx, func() scan.Sink {
		return c.newChunkSink(func(b *batch.Batch, records *[]allele.Record) error { return c.take(ctx, b, records) })
	})
	if err != nil {
		return err
	}
	return c.flush(ctx)
}

// take swaps a batch and its records for empty ones, since the chunk outlives the scan's use of them.
func (c *chunker) take(ctx context.Context, b *batch.Batch, records *[]allele.Record) error {
	if c.cutter.Ends(b) {
		if err := c.flush(ctx); err != nil {
			return err
		}
	}
	chunk := c.chunks.get()
	*chunk.Batch, *b = *b, *chunk.Batch
	chunk.Records, *records = *records, chunk.Records
	c.cutter.Cut(&chunk.Chunk)
	return c.start(ctx, chunk)
}

func (c *chunker) flush(ctx context.Context) error {
	chunk := c.chunks.get()
	c.cutter.Flush(&chunk.Chunk)
	return c.start(ctx, chunk)
}

func (c *chunker) start(ctx context.Context, chunk *sharedChunk) error {
	pieces := chunk.Pieces(c.alleles)
	if len(pieces) == 0 {
		c.chunks.put(chunk)
		return nil
	}
	chunk.annotations = sync.OnceValues(func() ([]annotations, error) { return lookUpAnnotations(ctx, c.annotators, &chunk.Chunk) })
	for i, piece := range pieces {
		if err := c.submit(func() (*windowSlot, error) { return c.work(chunk, piece, i+1 == len(pieces)) }); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunker) work(chunk *sharedChunk, piece columnar.Span, last bool) (*windowSlot, error) {
	slot := c.slots.get()
	slot.last = last
	if err := slot.fill(chunk, piece); err != nil || len(slot.alleles) == 0 {
		return slot, err
	}
	return slot, slot.sink.prepare(&slot.window)
}
