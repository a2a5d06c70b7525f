package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

// alleleFlags is the flags that ask about single alleles across all samples.
type alleleFlags struct{}

func (f *alleleFlags) bind(*pflag.FlagSet, *regionquery.Query) {}

func (f *alleleFlags) resolve(context.Context, *request) error { return nil }
