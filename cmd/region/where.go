package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/internal/cli"
	"github.com/vcf2pq/vcf2pq/internal/interval"
	"github.com/vcf2pq/vcf2pq/internal/lines"
	"github.com/vcf2pq/vcf2pq/internal/remote"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// whereFlags is the flags that say where to look.
type whereFlags struct {
	lists, files     []string
	genes, geneFiles []string
	format           regionquery.RegionFormat
}

func (f *whereFlags) bind(flags *pflag.FlagSet, query *regionquery.Query) {
	flags.StringArrayVarP(&f.lists, "regions", "r", nil, "look in this comma `list` of regions")
	flags.StringArrayVarP(&f.files, "regions-file", "R", nil,
		"look in the intervals of a `file` or URL, or - for standard input: BED if named *.bed, 1-based CHROM POS [END] if *.txt or *.tsv")
	flags.Var(choose(&f.format, []option[regionquery.RegionFormat]{{"bed", regionquery.BED}, {"text", regionquery.OneBased}}),
		"regions-format", "read -R as `bed|text`, whatever its name; ranges from a pipe need it")
	flags.Var(choose(&query.ByPos, []option[bool]{{"pos 0", true}, {"record 1", false}}),
		"regions-overlap", "match on `pos|record`: POS alone, or any base that the record covers")
	flags.StringArrayVar(&f.genes, "gene", nil, "look in this comma `list` of gene symbols or IDs, as loaded by vcf2pq genes")
	flags.StringArrayVar(&f.geneFiles, "gene-file", nil, "the same from a `file`, one gene a line")
	flags.Var((*bases)(&query.Flank), "flank", "widen each gene on both sides by a `length`, such as 5000 or 5kb")
	flags.BoolVar(&query.Label, "label", false, "add the name of the matching region, and repeat a record for each")
}

func (f *whereFlags) resolve(ctx context.Context, store *regionquery.Store, args []string, r *request) error {
	query := &r.query
	for _, list := range f.lists {
		regions, err := store.ParseRegions(list)
		if err != nil {
			return explainArgument(ctx, store, list, err)
		}
		query.Regions = append(query.Regions, regions...)
	}
	for _, arg := range args {
		region, err := store.ParseRegion(arg)
		if err != nil {
			return explainArgument(ctx, store, arg, err)
		}
		query.Regions = append(query.Regions, region)
	}
	for _, path := range f.files {
		file, err := f.readRegions(ctx, store, path, r.open)
		if err != nil {
			return err
		}
		query.RegionFiles = append(query.RegionFiles, file)
	}
	return f.resolveGenes(query)
}

func (f *whereFlags) resolveGenes(query *regionquery.Query) error {
	for _, list := range f.genes {
		names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
		if len(names) == 0 {
			return cli.Usagef("--gene names no gene")
		}
		for _, name := range names {
			query.Genes = append(query.Genes, strings.TrimSpace(name))
		}
	}
	for _, path := range f.geneFiles {
		before := len(query.Genes)
		err := lines.ReadFile(path, func(line string) error {
			columns := lines.Split(nil, line)
			if len(columns) > 1 && !strings.HasPrefix(columns[0], "#") && !strings.Contains(line, "\t") {
				return fmt.Errorf("%.60q has more than a name: write one gene a line, with a tab before any note", line)
			} else if len(columns) > 0 && !strings.HasPrefix(columns[0], "#") {
				query.Genes = append(query.Genes, columns[0])
			}
			return nil
		})
		if err != nil {
			return err
		}
		if len(query.Genes) == before {
			return fmt.Errorf("%s names no gene", path)
		}
	}
	return nil
}

// bases is a flag for a length, such as 5000, 5kb or 1.5M.
type bases int64

func (b *bases) Set(text string) error {
	n, ok := interval.Length(strings.TrimSuffix(strings.ToLower(text), "bp"))
	if !ok {
		return errors.New("give a length such as 5000 or 5kb")
	}
	*b = bases(n)
	return nil
}

func (b *bases) Type() string   { return "length" }
func (b *bases) String() string { return strconv.FormatInt(int64(*b), 10) }

func (f *whereFlags) readRegions(ctx context.Context, store *regionquery.Store, path string, open regionquery.OpenOptions) (_ *regionquery.RegionFile, err error) {
	var file io.ReadCloser
	switch {
	case path == "-":
		return store.ReadRegions(os.Stdin, "standard input", f.format)
	case remote.IsURL(path):
		file, _, err = remote.OpenStream(ctx, path, remote.Options{NoSignRequest: open.NoSignRequest})
	default:
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return store.ReadRegions(file, remote.Redact(path), f.format)
}
