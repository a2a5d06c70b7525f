package ingest

import (
	"cmp"
	"errors"
	"runtime"

	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/partition"
)

// Resources bounds what a call uses. The zero value is the default.
type Resources struct {
	// Threads is the number of cores to use. The default is all.
	Threads int
	// Memory is about how many bytes to use. The default is 448 MiB, or 28 MiB a thread if that is more.
	// A single record is held whole, however large.
	Memory int64
}

// WithDefaults returns the resources with every default filled in.
func (r Resources) WithDefaults() Resources {
	r.Threads = cmp.Or(r.Threads, runtime.GOMAXPROCS(0))
	r.Memory = cmp.Or(r.Memory, int64(max(16, r.Threads))*workerBytes)
	return r
}

// workerBytes is the least memory that one busy thread needs.
const workerBytes = 28 << 20

// Layout says how parts are written. The zero value is the default.
type Layout struct {
	// Codec is zstd (the default), snappy, gzip or none.
	Codec string
	// Level is the level of zstd (default 3) or gzip.
	Level int
	// TargetSize is the soft cap on the bytes of a part's file. The default is 1 GiB.
	TargetSize int64
}

func (l Layout) targetSize() int64 { return cmp.Or(l.TargetSize, partition.DefaultTargetSize) }

// Options controls an ingest. The zero value is the default.
type Options struct {
	Resources
	Layout

	// Strict makes every Finding an error.
	Strict bool
	// InfoFields and FormatFields name the keys that get columns. Other keys stay in the extra maps,
	// but for the eight that every store has. Nil means every declared key.
	InfoFields, FormatFields []string

	// Samples names the samples to keep, as the files name them; or with ExcludeSamples those to leave out.
	// Nil keeps all.
	Samples        []string
	ExcludeSamples bool
	// Rename maps names in the files to sample IDs.
	Rename map[string]string
	// Replace removes a sample's older calls where the new ones would otherwise be refused.
	Replace bool
	// SameSample allows a sample ID that is in the store already: the files are of the same person.
	SameSample bool

	// ArchiveByReference records each input's path and checksum instead of copying it into the store.
	ArchiveByReference bool
	// NoSignRequest reads s3 URLs without credentials.
	NoSignRequest bool
	// Progress, if set, is called often, one call at a time, with the input bytes read and their total, 0 if unknown.
	Progress func(done, total int64)
}

// OptionError is an option whose value cannot be used, whatever the input.
type OptionError struct{ error }

func (o *Options) check() error {
	_, err := columnar.ParseCompression(o.Codec, o.Level)
	switch {
	case err != nil:
	case o.Threads < 0:
		err = errors.New("the number of threads cannot be negative")
	case o.Memory < 0 || o.Memory > 0 && o.Memory < 2*workerBytes:
		err = errors.New("the memory must be at least 56 MiB")
	case o.TargetSize < 0 || o.TargetSize > 0 && o.TargetSize < partition.MinTargetSize:
		err = errors.New("the target size must be at least 32 KiB")
	case o.Replace && o.SameSample:
		err = errors.New("--replace drops a sample's older calls and --same-sample keeps them: choose one")
	default:
		return nil
	}
	return OptionError{err}
}
