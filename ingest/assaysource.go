package ingest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"sync"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/assay"
	"github.com/vcf2pq/vcf2pq/internal/assay/layout"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/disk"
	"github.com/vcf2pq/vcf2pq/internal/remote"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// kindSampleMap is the kind of a source that assays' sources name their samples by. It lasts as long as one of them.
const kindSampleMap = "sample_map"

// assaySource is a file of an assay, on its way into the store or in it.
type assaySource struct {
	*store.Origin
	settings assaySettings

	input     Input // of a new one
	report    AssaySourceReport
	mayRepeat bool
	// givenName is the name that a new one came with, which FileName may conceal.
	givenName string
	naming    func() layout.Naming
}

// assaySettings is an assay source's Settings.
type assaySettings struct {
	layout.Options
	// MapSum is the SHA-256 that the sample map was added with.
	MapSum string `json:"sample_map_sha256,omitempty"`
	ReadAs string `json:"read_as"`
	// Unmapped says that some rows have no sample_id, since the map lacks their IDs.
	Unmapped bool `json:"unmapped,omitempty"`
}

func (s *assaySettings) encode() (json.RawMessage, error) { return json.Marshal(s) }

// recordedAssaySources returns the sources of an assay. Their origins are copies.
func recordedAssaySources(state *store.State, name string) (sources []*assaySource, err error) {
	for _, o := range assay.Origins(&state.Details, name) {
		s := &assaySource{Origin: new(*o), report: AssaySourceReport{Name: fmt.Sprintf("source %d (%s)", o.ID, o.FileName)}}
		if json.Unmarshal(o.Settings, &s.settings) != nil {
			return nil, fmt.Errorf("%s: %w: its options cannot be decoded", s.report.Name, columnar.ErrDamaged)
		}
		sources = append(sources, s)
	}
	return sources, nil
}

// listAssaySources returns a source for each file that the inputs stand for.
func listAssaySources(name string, inputs []Input, options *AssayOptions) (sources []*assaySource, err error) {
	for _, in := range inputs {
		files := []layout.Input{{Path: in.Path, Name: in.fileName()}}
		if in.Reader == nil && !remote.IsURL(in.Path) {
			if files, err = layout.Inputs(in.Path); err != nil {
				if missing, ok := errors.AsType[*fs.PathError](err); ok {
					err = fmt.Errorf("%s: %w", in.Path, missing.Err)
				}
				return nil, err
			}
		}
		for _, file := range files {
			s := &assaySource{Origin: newOrigin(store.KindAssay, file.Name), input: Input{Path: file.Path, Reader: in.Reader}, givenName: file.Name}
			s.Assay, s.report.Name, s.settings.Options = name, s.input.name(), options.reading()
			s.settings.Sample = cmp.Or(in.SampleID, options.Sample)
			sources = append(sources, s)
		}
	}
	return sources, nil
}

func newOrigin(kind, fileName string) *store.Origin {
	return &store.Origin{Kind: kind, FileName: fileName, Time: time.Now().UTC().Truncate(time.Second)}
}

// archive stages a copy of each file. The copies are what is read, so the tables are of the very bytes that are kept.
func (a *assayAddition) archive(ctx context.Context, firstID int32, options *AssayOptions) error {
	if options.SampleMap != "" {
		in := Input{Path: options.SampleMap}
		a.sampleMap = newOrigin(kindSampleMap, in.fileName())
		if err := a.archiveAs(ctx, in, a.sampleMap, firstID+int32(len(a.sources))); err != nil {
			return err
		}
	}
	return a.inParallel(ctx, len(a.sources), func(ctx context.Context, i int) error {
		s := a.sources[i]
		if a.sampleMap != nil {
			s.settings.MapSum = a.sampleMap.SHA256
		}
		s.naming = sync.OnceValue(func() layout.Naming { return layout.NamingOf(a.layoutInput(s), s.settings.Options) })
		err := a.archiveAs(ctx, s.input, s.Origin, firstID+int32(i))
		if err == nil && s.settings.Sample != "" && s.input.Reader == nil && s.naming() == layout.NamesPerson {
			err = a.concealName(s.Origin)
		}
		return err
	})
}

func (j *job) layoutInput(s *assaySource) layout.Input {
	return layout.Input{Path: j.archivedFile(s.Origin), Name: cmp.Or(s.givenName, s.FileName)}
}

var exportSuffix = regexp.MustCompile(`(?i)(\.(csv|tsv|txt|xlsx))?(\.gz)?$`)

// concealName gives a staged source a name that says nothing, but is the same for files of the same name.
func (j *job) concealName(o *store.Origin) error {
	staged, sum := j.staging.Path(o.Archive), sha256.Sum256([]byte(o.FileName))
	o.FileName = fmt.Sprintf("cgm-%x%s", sum[:4], exportSuffix.FindString(o.FileName))
	o.Archive = store.ArchivePath(o.ID, o.FileName)
	return disk.Rename(staged, j.staging.Path(o.Archive))
}

func (j *job) archiveAs(ctx context.Context, in Input, o *store.Origin, id int32) (err error) {
	o.ID, o.Archive = id, store.ArchivePath(id, o.FileName)
	if o.SHA256, o.Size, err = in.copyTo(ctx, j.staging.Create(o.Archive), j.options.NoSignRequest); err != nil {
		return fmt.Errorf("%s: %w", in.name(), err)
	} else if o.Size == 0 {
		return fmt.Errorf("%s: the file is empty; export it again", in.name())
	}
	return nil
}

// sampleMapOf returns the source that has the sample map with a SHA-256, or what a purge left of it; or nil.
func sampleMapOf(origins []*store.Origin, sum string) (found *store.Origin) {
	for _, o := range origins {
		if o.Kind == kindSampleMap && sum != "" && (o.SHA256 == sum || o.DerivedFrom == sum && found == nil) {
			found = o
		}
	}
	return found
}

func idsOf(origins []*store.Origin) (ids []int32) {
	for _, o := range origins {
		ids = append(ids, o.ID)
	}
	return ids
}
