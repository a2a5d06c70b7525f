package regionquery

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vcf2pq/vcf2pq/internal/boxplot"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/summary"
	"github.com/vcf2pq/vcf2pq/internal/table"
	"github.com/vcf2pq/vcf2pq/schema"
)

// summaryRow is one genotype's samples in one series.
type summaryRow struct {
	series *summary.Series
	// group has its Values only for a plot.
	group    summary.Group
	measured int
	summary.Spread
}

// summaryLayout has a row for each allele, series and genotype.
func (s *alleleScan) summaryLayout(ctx context.Context) (layout alleleLayout, err error) {
	loaded, err := s.loadAssays(ctx, s.Join)
	if err != nil {
		return layout, err
	}
	var series []summary.Series
	for _, rows := range loaded {
		own, err := rows.Series()
		if err != nil {
			return layout, err
		}
		for i := 0; len(loaded) > 1 && i < len(own); i++ {
			own[i].Feature = rows.Assay + ":" + own[i].Feature
		}
		series = append(series, own...)
	}
	s.needs.verdicts = true
	layout = alleleLayout{
		defaults: alleleColumnNames, own: summaryColumns(), alleles: windowCells / max(len(s.samples), 32) / len(series),
		layOut: func(r *alleleRows) { r.layOutSummary(series) },
	}
	if s.Plot != nil {
		s.plan.Columns.Add(schema.Variants, schema.ID)
		p := &plot{write: s.Plot}
		layout.take, layout.finish = p.add, p.finish
	}
	return layout, nil
}

func (r *alleleRows) layOutSummary(series []summary.Series) {
	r.layOutAlleles(0)
	r.summaries = r.summaries[:0]
	for i := range r.alleles {
		r.grouper.Set(&r.sweeper.Verdicts, r.codesOf(i))
		for j := range series {
			for _, group := range r.grouper.Groups(&series[j]) {
				row := summaryRow{&series[j], group, len(group.Values), summary.Describe(group.Values)}
				if row.group.Values = nil; r.Plot != nil {
					row.group.Values = slices.Clone(group.Values)
				}
				r.summaries = append(r.summaries, row)
				r.addRowOf(i)
			}
		}
	}
}

func summaryColumns() []alleleColumn {
	column := func(name string, t columnar.Type, value func(*summaryRow, *columnar.Vector) columnar.Value) alleleColumn {
		return alleleColumn{scalarColumn(name, t), func(r *alleleRows, scratch *columnScratch) table.View {
			for row := range r.summaries {
				scratch.vector.Set(row, value(&r.summaries[row], &scratch.vector))
			}
			return table.View{Vector: &scratch.vector}
		}}
	}
	text := func(name string, of func(*summaryRow) string) alleleColumn {
		return column(name, columnar.String, func(row *summaryRow, v *columnar.Vector) columnar.Value {
			if text := of(row); text != "" {
				return v.KeepString(text)
			}
			return columnar.Null
		})
	}
	count := func(name string, of func(*summaryRow) int) alleleColumn {
		return column(name, columnar.Int32, func(row *summaryRow, _ *columnar.Vector) columnar.Value { return columnar.IntValue(int64(of(row))) })
	}
	number := func(name string, of func(*summaryRow) float64) alleleColumn {
		return column(name, columnar.Double, func(row *summaryRow, _ *columnar.Vector) columnar.Value {
			if x := of(row); !math.IsNaN(x) {
				return columnar.DoubleValue(x)
			}
			return columnar.Null
		})
	}
	return []alleleColumn{
		text("feature", func(r *summaryRow) string { return r.series.Feature }),
		text("unit", func(r *summaryRow) string { return r.series.Unit }),
		text("genotype", func(r *summaryRow) string { return r.group.Genotype.String() }),
		count("samples", func(r *summaryRow) int { return r.group.Samples }),
		count("n", func(r *summaryRow) int { return r.measured }),
		count("with_text", func(r *summaryRow) int { return r.group.WithText }),
		number("mean", func(r *summaryRow) float64 { return r.Mean }),
		number("sd", func(r *summaryRow) float64 { return r.SD }),
		number("min", func(r *summaryRow) float64 { return r.Min }),
		number("q1", func(r *summaryRow) float64 { return r.Q1 }),
		number("median", func(r *summaryRow) float64 { return r.Median }),
		number("q3", func(r *summaryRow) float64 { return r.Q3 }),
		number("max", func(r *summaryRow) float64 { return r.Max }),
	}
}

// maxPanels is the most pairs of an allele and a feature that a plot shows.
const maxPanels = 24

// plot gathers the rows of a summary as panels.
type plot struct {
	write  func(svg []byte) error
	panels []boxplot.Panel
}

func (p *plot) add(r *alleleRows) error {
	for i, row := range r.summaries {
		if i == 0 || r.allele[i] != r.allele[i-1] || row.series != r.summaries[i-1].series {
			if len(p.panels) == maxPanels {
				return fmt.Errorf("--plot draws at most %d panels, one for each allele and feature: name fewer, as in chr1:100:A:T --join NAME:FEATURE", maxPanels)
			}
			p.panels = append(p.panels, newPanel(r.window, &r.alleles[r.allele[i]], row.series))
		}
		panel := &p.panels[len(p.panels)-1]
		panel.Groups = append(panel.Groups, row.group)
	}
	return nil
}

func newPanel(w *window, a *windowAllele, series *summary.Series) boxplot.Panel {
	panel := boxplot.Panel{Title: fmt.Sprintf("%s:%d %s>%s", w.chrom(), a.Pos, a.Ref, a.Alt), Axis: series.Feature}
	if a.named >= 0 {
		panel.Title += fmt.Sprintf(" (%s)", w.chunk.Batch.Variants[schema.ID].TextAt(int(a.named)))
	}
	if series.Unit != "" {
		panel.Axis += " (" + series.Unit + ")"
	}
	return panel
}

func (p *plot) finish() error {
	if len(p.panels) == 0 {
		return errors.New("--plot has nothing to draw: no allele was found")
	}
	return p.write(boxplot.Draw(p.panels))
}
