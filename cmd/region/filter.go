package main

import (
	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

// filterFlags is the flags that drop records and calls.
type filterFlags struct{}

func (f *filterFlags) bind(*pflag.FlagSet, *regionquery.Query) {}

func (f *filterFlags) resolve(*regionquery.Query) error { return nil }
