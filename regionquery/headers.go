package regionquery

import (
	"context"

	"github.com/vcf2pq/vcf2pq/internal/ordered"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// headersAtOnce is how many headers are fetched together, since each may take a round trip.
const headersAtOnce = 64

// eachHeader reads and parses the sources' distinct headers, several at once. It then gives each to take,
// one at a time and in order, with the IDs of the sources that share it.
func eachHeader[T any](ctx context.Context, s *Store, sources []store.Source, parse func([]byte) (T, error), take func(header T, ids []int32) error) error {
	var files []store.File
	sharing := map[store.File][]int32{}
	for _, source := range sources {
		if sharing[source.Header] == nil {
			files = append(files, source.Header)
		}
		sharing[source.Header] = append(sharing[source.Header], source.ID)
	}
	taken := 0
	return ordered.Run(ctx, min(max(len(files), 1), headersAtOnce), func(ctx context.Context, submit ordered.Submit[T]) (err error) {
		for i := 0; i < len(files) && err == nil; i++ {
			err = submit(func() (header T, err error) {
				text, err := files[i].Read(ctx, s.snapshot.Bucket)
				if err != nil {
					return header, err
				}
				return parse(text)
			})
		}
		return err
	}, func(header T) error {
		taken++
		return take(header, sharing[files[taken-1]])
	})
}

// unparsed is the parse of [eachHeader] that leaves a header as text.
func unparsed(text []byte) ([]byte, error) { return text, nil }
