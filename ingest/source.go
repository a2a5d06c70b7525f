package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/disk"
	"github.com/vcf2pq/vcf2pq/internal/inflate"
	"github.com/vcf2pq/vcf2pq/internal/part"
	"github.com/vcf2pq/vcf2pq/internal/store"
	"github.com/vcf2pq/vcf2pq/internal/vcf"
	"github.com/vcf2pq/vcf2pq/schema"
)

// source is one input on its way into the store.
type source struct {
	name string // for messages
	store.Source
	origin store.Origin // its Ranges are in the file's own spelling until the commit
	// duplicateOf is the ID of the source that makes this one needless, or 0.
	duplicateOf int32
	declared    []vcf.Contig

	// While it is read.
	intake *intake
	plain  io.ReadCloser
	reader *vcf.Reader
	parse  vcf.Source

	mutex  sync.Mutex
	schema *schema.Schema // as promoted so far

	// chains has, for each partition, stretches of the input that are each sorted. A stretch is several runs
	// if a promotion fell inside it. Once the source is sorted, runs has one run for each partition instead.
	chains map[string][][]part.Run
	runs   []part.Run
}

// explain names the source in an error.
func (s *source) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", s.name, err)
}

// open starts reading an input, and plans its conversion from its header. It returns a source even with an error.
func (j *job) open(ctx context.Context, in Input, id int32) (s *source, err error) {
	s = &source{name: in.name(), Source: store.Source{ID: id}}
	s.origin = store.Origin{
		ID: id, Kind: store.KindVariants, FileName: in.fileName(), Time: time.Now().UTC().Truncate(time.Second),
		Options: store.Options{
			InfoFields: j.options.InfoFields, FormatFields: j.options.FormatFields,
			Codec: j.out.Compression.Codec.String(), Level: j.options.Level, TargetSize: j.out.TargetSize,
		},
	}
	var archive *disk.File
	if !j.options.ArchiveByReference {
		s.origin.Archive = store.ArchivePath(id, s.origin.FileName)
		archive = j.staging.Create(s.origin.Archive)
	} else if s.origin.Reference, err = in.reference(); err != nil {
		return s, err
	}
	raw, err := in.open(ctx, j.options.NoSignRequest)
	if err != nil {
		return s, err
	}
	if err = j.start(ctx, s, raw, archive); err == nil {
		err = j.chooseSamples(s, in.SampleID)
	}
	if err == nil {
		err = j.plan(s)
	}
	if err == nil {
		err = j.checkEarly(ctx, s, in)
	}
	if err != nil {
		s.close()
	}
	return s, err
}

// start reads the header from raw, which the source then owns. The archive may be nil.
func (j *job) start(ctx context.Context, s *source, raw io.ReadCloser, archive *disk.File) error {
	s.intake = newIntake(ctx, raw, archive, &j.progress)
	plain, err := inflate.Open(s.intake, cap(j.workers))
	if err != nil {
		return err
	}
	s.plain = plain
	s.reader, err = vcf.NewReader(plain)
	return err
}

// close releases the input. It was only read, so closing it cannot lose anything.
func (s *source) close() {
	if s.intake != nil {
		_ = s.intake.Close()
	}
	if s.plain != nil {
		_ = s.plain.Close()
	}
	s.intake, s.plain, s.reader, s.parse = nil, nil, nil, vcf.Source{}
}

// plan gives the header's keys their columns and its contigs their partitions, by the source's recorded options.
func (j *job) plan(s *source) (err error) {
	h := s.reader.Header
	if err := s.chooseColumns(); err != nil {
		return err
	}
	if s.Header, err = j.staging.WriteHeader(h.Text); err != nil {
		return err
	}
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.schema, s.parse.Binding = h.Bind(j.schema, s.origin.Options.Fields())
	s.schema = j.schema
	for _, contig := range h.Contigs {
		j.partitions.Choose(contig.Name, contig.Length)
	}
	for t, keys := range s.origin.Options.Fields() {
		for _, key := range keys {
			if section := schema.Table(t).Section(); h.Declares(section, key) {
				j.choices[choice{section, key}] = true
			}
		}
	}
	return nil
}

// chooseColumns tells the parser of the header, and of the sample columns that the recorded options keep.
func (s *source) chooseColumns() error {
	h := s.reader.Header
	s.parse, s.declared = vcf.Source{Header: h, ID: s.ID}, h.Contigs
	if columns := s.origin.Options.Columns; columns != nil {
		s.parse.Keep = make([]bool, len(h.Samples))
		for _, column := range columns {
			if column >= len(h.Samples) {
				return errors.New("it has fewer samples than the store recorded")
			}
			s.parse.Keep[column] = true
		}
	}
	return nil
}

// checkEarly spares the conversion of a file that is a duplicate, or that its header already rules out.
// The commit makes these checks again, and is the one that counts.
func (j *job) checkEarly(ctx context.Context, s *source, in Input) error {
	size, regular := in.size()
	if regular && slices.ContainsFunc(j.base.Origins, func(o *store.Origin) bool { return o.Size == size }) {
		var err error
		if s.origin.SHA256, s.origin.Size, err = in.digest(ctx, false); err != nil {
			return err
		}
		if s.duplicateOf = findDuplicate(j.base, s); s.duplicateOf != 0 {
			return nil
		}
	}
	if err := newContigRegistry(j.base.Contigs).check(s); err != nil || !regular {
		return err // a pipe may yet turn out to be a duplicate
	}
	// The size of a file that a purge has derived is not known, so this one may yet be its duplicate.
	clashes := slices.DeleteFunc(findClashes(j.base, s), func(c clash) bool { return j.base.Origin(c.source).DerivedFrom != "" })
	if len(clashes) > 0 && !j.options.Replace && !j.options.SameSample {
		return refusal(j.base, clashes)
	}
	return nil
}

// convertInput converts the records of an opened source, and closes it.
func (j *job) convertInput(ctx context.Context, s *source) (err error) {
	defer s.close()
	if s.duplicateOf != 0 {
		return nil
	}
	if err := j.convert(ctx, s); err != nil {
		return err
	}
	s.origin.SHA256, s.origin.Size, err = s.intake.finish()
	return err
}

// currentSchema returns the source's schema after the given promotions.
func (s *source) currentSchema(promotions []vcf.Promotion) *schema.Schema {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, p := range promotions {
		if promoted := s.schema.Promote(p.Table, p.Column); !promoted.Equal(s.schema) {
			s.schema = promoted
		}
	}
	return s.schema
}
