package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/cli"
	"github.com/vcf2pq/vcf2pq/regionquery"
)

// formats has the letter and name of each format for -O, and then its other suffixes for -o.
var formats = []option[regionquery.Format]{
	{"t tsv", regionquery.TSV},
	{"c csv", regionquery.CSV},
	{"j jsonl json ndjson", regionquery.JSONLines},
	{"v vcf gvcf", regionquery.VCF},
	{"z", regionquery.VCF},
	{"p parquet pq", regionquery.Parquet},
	{"a arrow arrows", regionquery.Arrow},
}

const insteadOfBCF = "BCF is not written: pipe -O v into bcftools view -O b"

// formatFlag is -O.
type formatFlag struct {
	word   string // empty if not given
	format regionquery.Format
	level  int
}

func (f *formatFlag) Set(word string) error {
	if *f = (formatFlag{word: word}); len(word) == 2 && word[0] == 'z' && word[1] >= '0' && word[1] <= '9' {
		if f.word, f.level = "z", int(word[1]-'0'); f.level == 0 {
			f.level = regionquery.NoCompression
		}
	}
	if letter := strings.TrimRight(word, "0123456789"); letter == "b" || letter == "u" || letter == "bcf" {
		return errors.New(insteadOfBCF)
	}
	return choose(&f.format, formats).Set(f.word)
}

func (f *formatFlag) Type() string    { return "format" }
func (f *formatFlag) String() string  { return f.word }
func (f *formatFlag) names() []string { return choose(&f.format, formats).names() }

// apply sets the format of an output: that of -O, or else the one that the path's suffix stands for, or else TSV.
// A text format is compressed if the path ends in .gz or .bgz.
func (f *formatFlag) apply(output *regionquery.Output, path string) error {
	name := strings.ToLower(filepath.Base(path))
	suffix := filepath.Ext(name)
	output.Format, output.Level, output.BGZF = f.format, f.level, f.word == "z"
	if suffix == ".gz" || suffix == ".bgz" {
		output.BGZF, suffix = true, filepath.Ext(strings.TrimSuffix(name, suffix))
	}
	switch {
	case f.word != "" || len(suffix) < len(".pq"):
	case suffix == ".bcf":
		return cli.Usagef("%s", insteadOfBCF)
	case slices.Contains([]string{".zst", ".bz2", ".xz", ".zip", ".xlsx", ".xls", ".feather", ".ipc"}, suffix):
		return cli.Usagef("%s files are not written: end the name in .tsv, .csv, .jsonl or .vcf, with or without .gz, or in .parquet or .arrows", suffix)
	default:
		_ = choose(&output.Format, formats).Set(suffix[1:]) // any other suffix leaves TSV
	}
	return nil
}
