package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

// This file states the rules of docs/alleles.md in the plainest way, on text, with no code of the product.

type modelCall struct{ sample, gt, gq, dp string }

type modelRecord struct {
	chrom           string
	pos, end        int
	id, ref, filter string
	alts            []string
	calls           []modelCall
}

type modelSource struct {
	samples []string
	records []*modelRecord
}

type modelAllele struct {
	chrom    string
	pos, end int
	ref, alt string
}

type modelVerdict struct {
	line, count, called int
	genotype, gq        string
}

func modelUnspecified(alt string) bool { return alt == "<*>" || alt == "<NON_REF>" }
func modelSequence(alt string) bool    { return !strings.Contains(alt, "<") }

func (r *modelRecord) block() bool {
	return !slices.ContainsFunc(r.alts, func(alt string) bool { return !modelUnspecified(alt) })
}

func (r *modelRecord) allele(alt string) modelAllele {
	if !modelSequence(alt) {
		return modelAllele{r.chrom, r.pos, r.end, r.ref, alt}
	}
	ref, alt := strings.ToUpper(r.ref), strings.ToUpper(alt)
	for len(ref) > 1 && len(alt) > 1 && ref[len(ref)-1] == alt[len(alt)-1] {
		ref, alt = ref[:len(ref)-1], alt[:len(alt)-1]
	}
	return modelAllele{r.chrom, r.pos, r.pos + len(ref) - 1, ref, alt}
}

func (r *modelRecord) lists(a modelAllele) bool {
	return r.pos == a.pos && slices.ContainsFunc(r.alts, func(alt string) bool { return r.allele(alt) == a })
}

// drawModelSource makes a gVCF or a plain file, whose few positions and alleles often meet those of other sources.
func drawModelSource(r *rand.Rand, samples []string, records int) modelSource {
	source, gvcf := modelSource{samples: samples}, r.IntN(3) > 0
	for _, chrom := range []string{"chr1", "chr2"} {
		for pos, n := 1, 0; n < records/2; pos, n = pos+drawOne(r, 0, 1, 1, 2, 3), n+1 {
			record := &modelRecord{chrom: chrom, pos: pos, id: drawOne(r, ".", fmt.Sprint("rs", r.IntN(99))), filter: drawOne(r, "PASS", "PASS", "PASS", "low")}
			record.ref = drawOne(r, "A", "A", "AT", "ATT", "att")
			record.end = pos + len(record.ref) - 1
			switch kind := r.IntN(12); {
			case gvcf && kind < 6:
				record.ref, record.end = "A", pos+drawOne(r, 0, 1, 2, 5, 9, 40)
				record.alts = drawOne(r, []string{"<NON_REF>"}, []string{"<*>"}, nil)
			case kind == 6:
				record.ref, record.end, record.alts = "A", pos+drawOne(r, 4, 7), []string{"<DEL>"}
			default:
				tail := record.ref[1:]
				for range drawOne(r, 1, 1, 2, 3) {
					record.alts = append(record.alts, drawOne(r, "C"+tail, "G"+tail, "AT"+tail, "A"+tail[min(len(tail), 1):]+drawOne(r, "", "", "G"), "*"))
				}
				if gvcf {
					record.alts = append(record.alts, "<NON_REF>")
				}
			}
			for _, sample := range samples {
				copies := make([]string, drawOne(r, 2, 2, 2, 2, 1, 3))
				for i := range copies {
					if copies[i] = drawOne(r, "0", "0", strconv.Itoa(r.IntN(len(record.alts)+1))); !record.block() {
						copies[i] = strconv.Itoa(r.IntN(len(record.alts) + 1))
					}
					if r.IntN(6) == 0 {
						copies[i] = "."
					}
				}
				gt := strings.Join(copies, drawOne(r, "/", "/", "|"))
				record.calls = append(record.calls, modelCall{sample, gt, drawOne(r, "0", ".", "10", "50", "50", "99"), drawOne(r, "0", ".", "8", "30", "30", "30")})
			}
			source.records = append(source.records, record)
		}
	}
	return source
}

func (s modelSource) text() []byte {
	text := []byte(`##fileformat=VCFv4.2
##contig=<ID=chr1,length=20000000>
##contig=<ID=chr2,length=20000000>
##FILTER=<ID=low,Description="">
##INFO=<ID=END,Number=1,Type=Integer,Description="">
##FORMAT=<ID=GT,Number=1,Type=String,Description="">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="">
##FORMAT=<ID=DP,Number=1,Type=Integer,Description="">
#CHROM	POS	ID	REF	ALT	QUAL	FILTER	INFO	FORMAT	` + strings.Join(s.samples, "\t") + "\n")
	for _, r := range s.records {
		info := "."
		if r.end >= r.pos+len(r.ref) {
			info = fmt.Sprint("END=", r.end)
		}
		text = fmt.Appendf(text, "%s\t%d\t%s\t%s\t%s\t.\t%s\t%s\tGT:GQ:DP", r.chrom, r.pos, r.id, r.ref, cmp.Or(strings.Join(r.alts, ","), "."), r.filter, info)
		for _, c := range r.calls {
			text = fmt.Appendf(text, "\t%s:%s:%s", c.gt, c.gq, c.dp)
		}
		text = append(text, '\n')
	}
	return text
}

// modelGoodCalls is the one expression that the model knows.
const modelGoodCalls = "FMT/GQ>20"

// modelQuery answers a query with at most: regions, samples, -f PASS, modelGoodCalls, IDs, carriers and a rule for the unknown.
type modelQuery struct {
	regionquery.Query
	sources []modelSource
}

func (q modelQuery) samples() (chosen []string) {
	for _, source := range q.sources {
		for _, sample := range source.samples {
			if !slices.Contains(chosen, sample) {
				chosen = append(chosen, sample)
			}
		}
	}
	if q.Samples != nil {
		return q.Samples
	}
	return chosen
}

func (q modelQuery) callPasses(r *modelRecord, c modelCall) bool {
	gq, _ := strconv.Atoi(c.gq)
	return (q.Include == "" || gq > 20) && (q.Filters == nil || r.filter == "PASS" || r.block())
}

func (q modelQuery) names(a modelAllele) bool {
	return slices.ContainsFunc(q.Regions, func(r regionquery.Region) bool {
		return r.Ref != "" && (&modelRecord{chrom: r.Contig, pos: int(r.Start), ref: r.Ref}).allele(r.Alt) == a
	})
}

func (q modelQuery) wants(a modelAllele) bool {
	return q.Regions == nil || q.names(a) || slices.ContainsFunc(q.Regions, func(r regionquery.Region) bool {
		return r.Ref == "" && r.Contig == a.chrom && int64(a.pos) <= r.End && (int64(a.pos) >= r.Start || !q.ByPos && int64(a.end) >= r.Start)
	})
}

// verdict returns what a call says of an allele, with the line of the table in the docs that applies.
func (q modelQuery) verdict(a modelAllele, r *modelRecord, c modelCall) modelVerdict {
	v, lists := modelVerdict{gq: c.gq}, r.lists(a)
	switch {
	case lists:
		v.line = 1
	case !modelSequence(a.alt):
		return modelVerdict{line: 6}
	case r.block():
		v.line = 4
	case r.pos == a.pos && slices.ContainsFunc(r.alts, modelSequence):
		v.line = 3
	default:
		return modelVerdict{line: 6}
	}
	void := !q.callPasses(r, c) || r.block() && (c.gq == "0" || c.dp == "0" || strings.Contains(c.gt, "1"))
	v.genotype = strings.Map(func(x rune) rune {
		switch {
		case x < '0' || x > '9':
			return x
		case void || x > '0' && !lists && modelUnspecified(r.alts[x-'1']):
			return '.'
		case x > '0' && r.allele(r.alts[x-'1']) == a:
			v.count, v.called = v.count+1, v.called+1
			return '1'
		}
		v.called++
		return '0'
	}, c.gt)
	if v.called == 0 {
		v.line = map[int]int{1: 2, 3: 5, 4: 5}[v.line]
	}
	return v
}

func (v modelVerdict) status() string {
	return [...]string{1: "called", "no-call", "called", "reference block", "no-call", "unknown"}[v.line]
}

func (v modelVerdict) copies() string {
	if v.called == 0 {
		return "."
	}
	return strconv.Itoa(v.count)
}

type modelRow struct {
	modelAllele
	id       string
	verdicts []modelVerdict // by sample
}

func (q modelQuery) rows() (rows []modelRow) {
	samples := q.samples()
	chosen := func(sample string) bool { return slices.Contains(samples, sample) }
	var records []*modelRecord
	oneCohort := true
	for _, source := range q.sources {
		if slices.ContainsFunc(source.samples, chosen) || slices.ContainsFunc(q.Regions, func(r regionquery.Region) bool { return r.Ref != "" }) {
			records = append(records, source.records...)
			oneCohort = oneCohort && !slices.ContainsFunc(samples, func(id string) bool { return !slices.Contains(source.samples, id) })
		}
	}
	if oneCohort && q.Filters != nil && q.IDs == nil {
		// Every sample then has a call in a record that passes, and of its no-calls that one is shown.
		records = slices.DeleteFunc(records, func(r *modelRecord) bool { return r.filter != "PASS" })
	}
	slices.SortStableFunc(records, func(a, b *modelRecord) int { return cmp.Or(cmp.Compare(a.chrom, b.chrom), a.pos-b.pos) })
	over, places := map[modelAllele][]*modelRecord{}, map[modelAllele]int{}
	for _, r := range records {
		for pos := r.pos; pos <= r.end; pos++ {
			over[modelAllele{chrom: r.chrom, pos: pos}] = append(over[modelAllele{chrom: r.chrom, pos: pos}], r)
		}
		sitePasses := (q.Filters == nil || r.filter == "PASS") && (q.IDs == nil || slices.Contains(q.IDs, r.id))
		passes := sitePasses && (q.Include == "" || slices.ContainsFunc(r.calls, func(c modelCall) bool { return chosen(c.sample) && q.callPasses(r, c) }))
		wants := q.wants
		if !slices.ContainsFunc(r.calls, func(c modelCall) bool { return chosen(c.sample) }) {
			passes, wants = sitePasses, q.names
		}
		for _, alt := range r.alts {
			if a := r.allele(alt); passes && !modelUnspecified(alt) && wants(a) {
				if _, seen := places[a]; !seen {
					places[a], rows = len(rows), append(rows, modelRow{modelAllele: a, id: "."})
				}
				if row := &rows[places[a]]; row.id == "." {
					row.id = r.id
				}
			}
		}
	}
	for i, row := range rows {
		for _, sample := range samples {
			best := modelVerdict{line: 6, genotype: ".", gq: "."}
			for _, r := range over[modelAllele{chrom: row.chrom, pos: row.pos}] {
				if at := slices.IndexFunc(r.calls, func(c modelCall) bool { return c.sample == sample }); at >= 0 {
					if v := q.verdict(row.modelAllele, r, r.calls[at]); cmp.Or(v.line-best.line, best.count-v.count, best.called-v.called) < 0 {
						best = v
					}
				}
			}
			if best.line == 6 && q.Unknown == regionquery.MissingToRef {
				best.genotype, best.called = "0/0", 2
			}
			rows[i].verdicts = append(rows[i].verdicts, best)
		}
	}
	return slices.DeleteFunc(rows, func(row modelRow) bool {
		return q.Carriers && !slices.ContainsFunc(row.verdicts, func(v modelVerdict) bool { return v.count > 0 })
	})
}
