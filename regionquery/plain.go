package regionquery

import (
	"context"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/scan"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/table"
)

// result is the rows of a query, not yet read.
type result struct {
	columns []table.Column
	// send reads the rows and gives them to w, which it does not close.
	send func(ctx context.Context, w table.Writer) error
}

// plainResult returns one row per call, or per record if it has no calls or the query drops them.
func (q *query) plainResult(ctx context.Context) (r result, err error) {
	var columns []column
	names := false
	for _, name := range q.columnNames() {
		c, err := q.column(ctx, name)
		if err != nil {
			return r, err
		}
		if c.perCall && q.DropGenotypes {
			return r, invalid("the column %s belongs to calls, which -G drops", name)
		}
		columns, r.columns, names = append(columns, c), append(r.columns, c.Column), names || c.names
	}
	r.send = func(ctx context.Context, w table.Writer) error {
		return q.run(ctx, func() scan.Sink {
			return &plainSink{
				query: q, columns: columns, withNames: names, pick: q.picker(), encoder: w.NewEncoder(),
				scratch: make([]columnar.Vector, len(columns)), starts: map[*store.Samples]int32{},
			}
		})
	}
	return r, nil
}

// windowRows bounds the rows that are encoded at a time, since their text is far larger than their batch.
const windowRows = 1 << 17

type plainSink struct {
	*query
	columns   []column
	withNames bool
	pick      picker
	encoder   table.Encoder

	picked  picked
	next    int // the first record that is not in a frame yet
	frame   frame
	table   table.Table
	scratch []columnar.Vector

	records, calls, samples []int32
	names                   columnar.Vector
	starts                  map[*store.Samples]int32 // where each list of samples is in names
}

func (s *plainSink) Prepare(b *batch.Batch) (err error) {
	if s.picked, err = s.pick(b); err != nil {
		return err
	}
	s.next = 0
	return s.prepareWindow(b)
}

func (s *plainSink) Emit(b *batch.Batch) error {
	for {
		if s.table.Rows > 0 {
			if err := s.encoder.Emit(); err != nil {
				return err
			}
		}
		if s.next == b.Records {
			return nil
		}
		if err := s.prepareWindow(b); err != nil {
			return err
		}
	}
}

func (s *plainSink) prepareWindow(b *batch.Batch) error {
	s.nextFrame(b)
	s.table.Rows, s.table.Views = s.frame.rows, s.table.Views[:0]
	if s.table.Rows == 0 {
		return nil
	}
	for i, c := range s.columns {
		s.scratch[i].Reset()
		s.table.Views = append(s.table.Views, c.view(&s.frame, &s.scratch[i]))
	}
	return s.encoder.Prepare(&s.table)
}

// nextFrame sets the frame to the rows of the next records.
func (s *plainSink) nextFrame(b *batch.Batch) {
	s.frame = frame{batch: b, names: &s.names, codes: s.frame.codes}
	if s.DropGenotypes && s.picked.records == nil {
		s.frame.rows, s.next = b.Records, b.Records
		return
	}
	s.records, s.calls, s.samples = s.records[:0], s.calls[:0], s.samples[:0]
	source, start, order := int32(-1), int32(0), []int32(nil)
	for ; s.next < b.Records && len(s.records) < windowRows; s.next++ {
		record, calls := s.next, b.CallSpan(s.next)
		if !s.picked.record(record) {
			continue
		}
		if s.DropGenotypes || calls.Start == calls.End {
			s.records, s.calls, s.samples = append(s.records, int32(record)), append(s.calls, -1), append(s.samples, -1)
			continue
		}
		if b.Source(record) != source {
			source = b.Source(record)
			if order = s.chosen[source].order; s.withNames {
				start = s.namesOf(s.chosen[source].samples)
			}
		}
		s.addCalls(int32(record), calls, start, order)
	}
	s.frame.rows, s.frame.records, s.frame.calls, s.frame.samples = len(s.records), s.records, s.calls, s.samples
}

// addCalls adds a row for each picked call of a record whose samples begin at start in names.
func (s *plainSink) addCalls(record int32, calls columnar.Span, start int32, order []int32) {
	first, most := len(s.calls), calls.End-calls.Start
	rows, n := slices.Grow(s.calls, most)[:first+most], first
	for i := range most {
		call := calls.Start + i
		if order != nil {
			call = calls.Start + int(order[i])
		}
		rows[n] = int32(call)
		n += int(columnar.BoolValue(s.picked.call(call)))
	}
	s.calls = rows[:n]
	for _, call := range rows[first:n] {
		s.records, s.samples = append(s.records, record), append(s.samples, start+call-int32(calls.Start))
	}
}

// namesOf returns where a list of samples starts in names.
func (s *plainSink) namesOf(samples *store.Samples) int32 {
	start, known := s.starts[samples]
	if !known {
		start = int32(len(s.names.Values))
		s.starts[samples] = start
		for _, id := range samples.IDs() {
			s.names.Values = append(s.names.Values, s.names.KeepString(id))
		}
	}
	return start
}
