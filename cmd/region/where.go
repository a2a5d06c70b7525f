package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/vcf2pq/vcf2pq/regionquery"
)

// whereFlags is the flags that say where to look.
type whereFlags struct{}

func (f *whereFlags) bind(*pflag.FlagSet, *regionquery.Query) {}

func (f *whereFlags) resolve(_ context.Context, store *regionquery.Store, args []string, query *regionquery.Query) error {
	for _, arg := range args {
		region, err := store.ParseRegion(arg)
		if err != nil {
			return err
		}
		query.Regions = append(query.Regions, region)
	}
	return nil
}
