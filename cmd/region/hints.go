package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/internal/cli"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// insteadOf has what to do for flags of bcftools and tabix that region lacks.
var insteadOf = []struct{ flags, advice string }{
	{"t T targets targets-file", "give the regions with -r or -R, and add --regions-overlap pos"},
	{"m M min-alleles max-alleles", "filter on the number of ALT alleles: -m2 -M2 is -i 'N_ALT=1'"},
	{"q Q C min-af max-af min-ac max-ac", "filter on INFO, as in -i 'INFO/AF>=0.01', or count with --freq"},
	{"g genotype", `filter on GT, as in -i 'GT="het"'`},
	{"k n known novel", `filter on ID, with -e 'ID="."' or -i 'ID="."'`},
	{"format", "choose columns with -c, as in -c CHROM,POS,INFO/AF"},
	{"no-version", "leave it out, as region adds no line of its own to a header"},
	{"force-samples", "name only samples that region -l lists"},
	{"list-chroms", "vcf2pq info lists the contigs"},
	{"W write-index", "write BGZF with -o FILE.vcf.gz, and run tabix on it"},
}

// explainFlag returns the error for flags that could not be parsed.
func explainFlag(err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		for _, entry := range insteadOf {
			if slices.Contains(strings.Fields(entry.flags), unknown.GetSpecifiedName()) {
				return cli.Usagef("%w: %s", err, entry.advice)
			}
		}
	}
	return cli.UsageError{Err: err}
}

// explainArgument replaces the error for an argument that is not a region, where it is a common slip.
func explainArgument(store *regionquery.Store, arg string, err error) error {
	if _, listErr := store.ParseRegions(arg); listErr == nil && strings.Contains(arg, ",") {
		return cli.Usagef("%q is several regions: give them as separate arguments, or with -r", arg)
	}
	if info, statErr := os.Stat(arg); statErr == nil && !info.IsDir() {
		return cli.Usagef("%q is a file, not a region: give it with -R", arg)
	}
	if digits, ok := strings.CutPrefix(arg, "rs"); ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
		return cli.Usagef("%q is an ID, not a region: give it with --id", arg)
	}
	// gnomAD writes an allele as 1-100-T-A, and GTEx as chr1_100_T_A.
	if fields := strings.FieldsFunc(arg, func(r rune) bool { return r == '-' || r == '_' }); len(fields) == 4 {
		if _, alleleErr := store.ParseRegion(strings.Join(fields, ":")); alleleErr == nil {
			return cli.Usagef("%q is not a region: write the allele as %s", arg, strings.Join(fields, ":"))
		}
	}
	return err
}
