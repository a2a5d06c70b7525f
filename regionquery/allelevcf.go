package regionquery

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/allele"
	"github.com/vcf2pq/vcf2pq/internal/batch"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/number"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// alleleVCF is a scan that is written as VCF: a line for each allele, with every sample's GT.
type alleleVCF struct {
	*alleleScan
	// fixed has the columns CHROM to FILTER, and info the annotations.
	fixed, info []alleleColumn
	inherited   splitInfo
	withCalls   bool
}

func (q *query) newAlleleVCF(ctx context.Context, noUpdate bool) (*alleleVCF, error) {
	if len(q.Join) > 0 || q.By.Name != "" {
		return nil, invalid("VCF has no place for an assay: drop --join and --by, or choose another format")
	}
	if err := q.checkPerAllele(); err != nil {
		return nil, err
	}
	s, err := q.newAlleleScan(ctx)
	if err == nil && q.Freq {
		err = s.checkFreq(ctx)
	}
	if err != nil {
		return nil, err
	}
	v := &alleleVCF{alleleScan: s, info: s.annotationColumns(), withCalls: !q.Freq && !s.sitesOnly && len(s.samples) > 0}
	// Without genotypes, a source's own counts stand if they are of the same samples.
	recounts := v.withCalls || len(s.samples) > 0 && (q.Samples != nil || !s.oneCohort)
	s.needs.verdicts, s.needs.tallies = v.withCalls, q.Freq || recounts && !noUpdate
	var all []table.Column
	for _, c := range v.info {
		all = append(all, c.Column)
	}
	for _, name := range strings.Fields(alleleColumnNames + " qual filters") {
		c, err := s.alleleColumn(ctx, name, false)
		if err != nil {
			return nil, err
		}
		v.fixed = append(v.fixed, c)
	}
	return v, distinctNames(all, 0)
}

// writeAlleleVCF writes the query's alleles as VCF.
func (q *query) writeAlleleVCF(ctx context.Context, w io.Writer, output Output) error {
	v, err := q.newAlleleVCF(ctx, output.NoUpdate)
	if err != nil {
		return err
	}
	if v.inherited.fields, err = v.infoFields(ctx); err != nil {
		return err
	}
	v.inherited.replaced = map[string]bool{}
	for _, f := range v.ownFields() {
		v.inherited.replaced[f.Key] = true
	}
	if !output.NoHeader {
		header, err := v.header(ctx)
		if err != nil {
			return err
		}
		if _, err := w.Write(header); err != nil {
			return err
		}
	}
	return v.sweep(ctx, windowCells/max(len(v.samples), 1), func() windowSink {
		calls := batch.New(q.plan.Schema)
		calls.Variants[schema.FormatKeys].SetString(0, "GT")
		return &alleleVCFSink{alleleVCF: v, out: w, calls: calls, formatter: vcf.NewFormatter(q.plan.Schema), scratch: make([]columnScratch, len(v.fixed)+len(v.info))}
	})
}

// countAlleleVCF returns the number of records that writeAlleleVCF would write.
func (q *query) countAlleleVCF(ctx context.Context) (int64, error) {
	v, err := q.newAlleleVCF(ctx, false)
	if err != nil {
		return 0, err
	}
	var total int64
	v.needs, v.annotators = alleleNeeds{}, nil
	err = v.sweep(ctx, windowRows, func() windowSink { return &alleleCounter{total: &total} })
	return total, err
}

type alleleCounter struct {
	total   *int64
	alleles int
}

func (c *alleleCounter) prepare(w *window) error {
	c.alleles = len(w.alleles)
	return nil
}

func (c *alleleCounter) emit() error {
	*c.total += int64(c.alleles)
	return nil
}

type alleleVCFSink struct {
	*alleleVCF
	out       io.Writer
	formatter *vcf.Formatter
	calls     *batch.Batch // one record of GT alone, for the formatter
	rows      alleleRows
	scratch   []columnScratch
	views     []table.View
	text      []byte
}

func (s *alleleVCFSink) prepare(w *window) error {
	s.rows.window = w
	s.rows.layOutAlleles(1)
	s.views = s.rows.appendViews(s.rows.appendViews(s.views[:0], s.fixed, s.scratch), s.info, s.scratch[len(s.fixed):])
	s.calls.Records, s.calls.CallEnds, s.calls.Genotypes = 1, []int32{int32(len(s.samples))}, w.sweeper.Genotypes
	text, inherited := s.text[:0], s.inherited.splitter(&frame{batch: w.chunk.Batch, rows: s.rows.rows, records: s.rows.record}, s.formatter)
	for row := range w.alleles {
		for i := range s.fixed {
			text = append(table.AppendCell(text, &s.fixed[i].Column, &s.views[i], s.views[i].Row(row)), '\t')
		}
		if text = s.appendInfo(text, row, &inherited); s.withCalls {
			s.calls.Codes = w.codesOf(row)
			text = s.formatter.AppendCalls(text, s.calls, 0)
		}
		text = append(text, '\n')
	}
	s.text = text
	return nil
}

func (s *alleleVCFSink) appendInfo(text []byte, row int, inherited *infoSplitter) []byte {
	start := len(text)
	entry := func(key string, n int64) { text = append(number.AppendInt(append(text, key...), n), ';') }
	if a := &s.rows.alleles[row]; allele.Symbolic(a.Alt) && a.End > schema.NewSpan(a.Pos, len(a.Ref)).End {
		entry("END=", a.End)
	}
	if s.needs.tallies {
		t := s.rows.tallies[row]
		entry("AC=", t.Count)
		if entry("AN=", t.Called); s.Freq {
			text = append(vcf.AppendElement(append(text, "AF="...), columnar.Double, nil, frequency(t)), ';')
			entry("UNKNOWN=", t.Unknown)
		}
	}
	text = inherited.appendEntries(text, s.rows.alleles[row].first)
	for i := range s.info {
		c, view := s.info[i].Column, &s.views[len(s.fixed)+i]
		switch x := view.Vector.At(row); {
		case c.Type == columnar.Bool && x == 1:
			text = append(append(text, c.Name...), ';')
		case c.Type != columnar.Bool && hasCell(&c, view, row):
			c.Separator = ','
			text = append(append(text, c.Name...), '=')
			at := len(text)
			// An ID may be several, joined by what ends an INFO value.
			if text = table.AppendCell(text, &c, view, row); bytes.IndexByte(text[at:], ';') >= 0 {
				text = append(text[:at], bytes.ReplaceAll(text[at:], []byte(";"), []byte("%3B"))...)
			}
			text = append(text, ';')
		}
	}
	if len(text) == start {
		return append(text, '.')
	}
	return text[:len(text)-1]
}

func (s *alleleVCFSink) emit() error {
	_, err := s.out.Write(s.text)
	return err
}
