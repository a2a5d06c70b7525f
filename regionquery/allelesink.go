package regionquery

import (
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
)

// chunkSink applies the filter to batches and hands them to the chunker.
type chunkSink struct {
	*alleleScan
	// pickBlocks and pickOthers, if set, stand in for pick: for blocks, and for the records of the scan's others.
	pick, pickBlocks, pickOthers picker
	choose                       func(*batch.Batch, []bool) error
	take                         func(*batch.Batch, *[]allele.Record) error
	chosen                       []bool
	records                      []allele.Record
}

func (s *alleleScan) newChunkSink(take func(*batch.Batch, *[]allele.Record) error) *chunkSink {
	sink := &chunkSink{alleleScan: s, pick: s.picker(), take: take}
	if s.chooser != nil {
		sink.choose = s.chooser.New()
	}
	if conditions, mixed := s.blockConditions(); mixed && s.decides() && !s.oneCohort {
		sink.pickBlocks = s.pickerOf(conditions, false)
	}
	if len(s.others) > 0 {
		sink.pickOthers = s.pickerOf(s.siteConditions(), false)
	}
	return sink
}

// Prepare finds the alleles that are wanted, and makes no-calls of the calls that must not count.
func (s *chunkSink) Prepare(b *batch.Batch) error {
	passing, failed, err := s.judged.pick(b, s.pick)
	if err != nil {
		return err
	}
	s.chosen = slices.Grow(s.chosen[:0], b.Records)[:b.Records]
	if columnar.Fill(s.chosen, true); s.choose != nil {
		if err := s.choose(b, s.chosen); err != nil {
			return err
		}
	}
	s.records = slices.Grow(s.records[:0], b.Records)[:b.Records]
	for record := range s.records {
		passes := s.chosen[record] && passing.record(record) && !allele.IsBlock(b, record)
		s.records[record] = allele.Record{Samples: s.numbers[b.Source(record)], Passes: passes}
	}
	for record, numbers := range failed {
		s.records[record].Failed = numbers
	}
	if s.pickOthers != nil {
		err = s.passOthers(b)
	}
	if err != nil || !s.decides() {
		return err
	}
	return s.void(b, passing)
}

// passOthers judges the records that have none of the chosen calls without the conditions on calls.
func (s *chunkSink) passOthers(b *batch.Batch) error {
	passing, failed, err := s.judged.pick(b, s.pickOthers)
	for record := 0; record < b.Records && err == nil; record++ {
		if r := &s.records[record]; s.others[b.Source(record)] {
			r.Passes = s.chosen[record] && passing.record(record) && !allele.IsBlock(b, record)
			r.Failed = append(s.wanted.unnamed(b, record), failed[record]...)
		}
	}
	return err
}

// void makes the no-calls. A block has no QUAL, type or INFO to be judged by, so only a condition on calls can fail it.
func (s *chunkSink) void(b *batch.Batch, passing picked) (err error) {
	voider, inBlocks := allele.Voider{Batch: b}, passing
	if s.pickBlocks != nil {
		if inBlocks, err = s.pickBlocks(b); err != nil {
			return err
		}
	}
	for record := range b.Records {
		own, fails := &passing, !passing.record(record)
		if allele.IsBlock(b, record) {
			voider.VoidUnsound(b.CallSpan(record), s.evidence)
			if own, fails = &inBlocks, false; s.pickBlocks != nil && !s.sparedBlocks.Load() {
				s.sparedBlocks.Store(true)
			}
		}
		if !fails && own.calls == nil {
			continue
		}
		for calls := b.CallSpan(record); calls.Start < calls.End; calls.Start++ {
			if fails || !own.call(calls.Start) {
				voider.Void(calls.Start)
			}
		}
	}
	return nil
}

func (s *chunkSink) Emit(b *batch.Batch) error { return s.take(b, &s.records) }
