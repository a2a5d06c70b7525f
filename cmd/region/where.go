package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/internal/cli"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// whereFlags is the flags that say where to look.
type whereFlags struct {
	lists, files []string
	format       regionquery.RegionFormat
}

func (f *whereFlags) bind(flags *pflag.FlagSet, query *regionquery.Query) {
	flags.StringArrayVarP(&f.lists, "regions", "r", nil, "look in this comma `list` of regions")
	flags.StringArrayVarP(&f.files, "regions-file", "R", nil,
		"look in the intervals of a `file`, or - for standard input: BED if named *.bed[.gz], else 1-based CHROM POS [END]")
	flags.Var(choose(&f.format, []option[regionquery.RegionFormat]{{"bed", regionquery.BED}, {"text", regionquery.OneBased}}),
		"regions-format", "read -R as `bed|text`, whatever its name")
	flags.Var(choose(&query.ByPos, []option[bool]{{"pos 0", true}, {"record 1", false}}),
		"regions-overlap", "match on `pos|record`: POS alone, or any base that the record covers")
}

func (f *whereFlags) resolve(_ context.Context, store *regionquery.Store, args []string, query *regionquery.Query) error {
	for _, list := range f.lists {
		regions, err := store.ParseRegions(list)
		if err != nil {
			return err
		}
		query.Regions = append(query.Regions, regions...)
	}
	for _, arg := range args {
		region, err := store.ParseRegion(arg)
		if err != nil {
			return explainArgument(store, arg, err)
		}
		query.Regions = append(query.Regions, region)
	}
	for _, path := range f.files {
		file, err := readRegions(store, path, f.format)
		if err != nil {
			return err
		}
		query.RegionFiles = append(query.RegionFiles, file)
	}
	return nil
}

// explainArgument replaces the error for an argument that is not a region, where it is a common slip.
func explainArgument(store *regionquery.Store, arg string, err error) error {
	if _, listErr := store.ParseRegions(arg); listErr == nil && strings.Contains(arg, ",") {
		return cli.Usagef("%q is several regions: give them as separate arguments, or with -r", arg)
	}
	if info, statErr := os.Stat(arg); statErr == nil && !info.IsDir() {
		return cli.Usagef("%q is a file, not a region: give it with -R", arg)
	}
	return err
}

func readRegions(store *regionquery.Store, path string, format regionquery.RegionFormat) (*regionquery.RegionFile, error) {
	if path == "-" {
		return store.ReadRegions(os.Stdin, "standard input", format)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return store.ReadRegions(f, path, format)
}
