package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/vcf2pq/vcf2pq/internal/blob"
	"github.com/vcf2pq/vcf2pq/internal/columnar"
	"github.com/vcf2pq/vcf2pq/internal/remote"
	"github.com/vcf2pq/vcf2pq/internal/store"
)

// VerifyOptions controls a verification. The zero value is the default.
type VerifyOptions struct {
	Resources
	// Deep also parses every archived file, and compares its values with those of the tables.
	Deep bool
	// NoSignRequest reads referenced s3 URLs without credentials.
	NoSignRequest bool
	// Progress, if set, is called one call at a time with the bytes checked so far, and their total.
	Progress func(done, total int64)
}

// Verification says what [Verify] found.
type Verification struct {
	Totals
	// Problems has one error for each file or source that is damaged, lost or out of place. It is empty for a sound store.
	Problems []error
	// Remedies says what would heal them.
	Remedies []string
	Elapsed  time.Duration
}

// Verify checks the store in dir: its manifest against its folders, every checksum and page, the order and
// uniqueness of keys, the statistics, the side indexes, calls against variants, and the SHA-256 of every archived file.
// It writes nothing in the store, and may run beside writers. Damage is no error, unless the state itself cannot be read.
func Verify(ctx context.Context, dir string, options VerifyOptions) (*Verification, error) {
	began := time.Now()
	if remote.IsURL(dir) {
		return nil, fmt.Errorf("%s: a store is verified in a local folder: copy it from the bucket first", remote.Redact(dir))
	}
	bucket := store.Local(dir)
	defer func() { _ = bucket.Close() }()
	for {
		survey, err := store.TakeSurvey(ctx, dir, bucket)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		v := &verifier{dir: dir, bucket: bucket, state: survey.State, deep: options.Deep, seed: maphash.MakeSeed()}
		v.job, err = newJob(nil, v.state, Options{Resources: options.Resources, NoSignRequest: options.NoSignRequest, Progress: options.Progress})
		if err == nil {
			err = v.run(ctx, survey)
		}
		if err != nil {
			return nil, err
		}
		// A purge beside this deletes files at once. The store then has a newer state, which is checked instead.
		if !v.overtaken(ctx) {
			slices.SortFunc(v.result.Problems, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
			slices.Sort(v.result.Remedies)
			v.result.Totals, v.result.Elapsed = totalsOf(v.state), time.Since(began)
			return &v.result, nil
		}
	}
}

// verifier checks one state. Its job has no staging.
type verifier struct {
	*job
	dir    string
	bucket blob.Bucket
	state  *store.State
	deep   bool
	seed   maphash.Seed // of every digest

	reporting sync.Mutex
	result    Verification
}

// report records a problem, if there is one, and its remedy.
func (v *verifier) report(problem error, remedy string) {
	v.reporting.Lock()
	defer v.reporting.Unlock()
	if problem == nil {
		return
	}
	if v.result.Problems = append(v.result.Problems, problem); !slices.Contains(v.result.Remedies, remedy) {
		v.result.Remedies = append(v.result.Remedies, remedy)
	}
}

func (v *verifier) reportTable(problem error) {
	v.report(problem, fmt.Sprintf("vcf2pq rebuild %s makes the tables, indexes and headers again", shellWord(v.dir)))
}

func (v *verifier) reportArchive(problem error) {
	v.report(problem, fmt.Sprintf("vcf2pq rebuild %s FILE... restores the archive, given the files that were ingested", shellWord(v.dir)))
}

// overtaken reports whether a problem is with a file that a later commit has replaced.
func (v *verifier) overtaken(ctx context.Context) bool {
	if len(v.result.Problems) == 0 {
		return false
	}
	now, err := store.ReadState(ctx, v.bucket)
	if err != nil {
		return false
	}
	paths := now.Paths()
	for name := range v.state.Paths() {
		if !paths[name] && slices.ContainsFunc(v.result.Problems, func(p error) bool { return strings.Contains(p.Error(), name) }) {
			return true
		}
	}
	return false
}

func (v *verifier) run(ctx context.Context, survey *store.Survey) error {
	v.reportFolders(survey)
	files, seen := slices.Clone(v.state.Tables), map[string]bool{}
	for _, s := range v.state.Sources {
		if !seen[s.Header.Path] {
			files, seen[s.Header.Path] = append(files, s.Header), true
		}
	}
	for _, a := range v.state.Attachments {
		files = append(files, a.File)
	}
	v.progress.total = partBytes(v.state.Parts)
	for _, o := range v.state.Origins {
		v.progress.total += o.Size
	}
	problems := make([]error, len(files))
	if err := v.inParallel(ctx, len(files), func(ctx context.Context, i int) error {
		problems[i] = v.checkFile(ctx, files[i])
		return nil
	}); err != nil {
		return err
	}
	// A damaged file is named once.
	if errors.Join(problems[len(files)-len(v.state.Attachments):]...) == nil {
		problems = append(problems, verifyAssays(ctx, v.bucket, v.state, v.deep)...)
	}
	for _, problem := range problems {
		v.reportTable(problem)
	}
	tables, err := v.checkParts(ctx)
	if err != nil {
		return err
	}
	err = v.inParallel(ctx, len(v.state.Origins), func(ctx context.Context, i int) error {
		if o := v.state.Origins[i]; tables[o.ID] != nil {
			v.compareArchive(ctx, o, tables[o.ID])
		} else {
			v.reportArchive(checkArchived(ctx, archivedFile(v.dir, o), o, v.options.NoSignRequest))
			v.progress.add(int(o.Size))
		}
		return nil
	})
	if err != nil || !v.deep || len(v.state.Attachments) == 0 || len(v.result.Problems) > 0 {
		return err
	}
	return v.compareStudy(ctx)
}

func (v *verifier) reportFolders(survey *store.Survey) {
	strays, displaced := "move the files that are not part of the store out of it: engines that read its folders would take them in", ""
	if survey.Interrupted {
		strays = fmt.Sprintf("a commit was interrupted, so engines that read the folders see a mix: vcf2pq compact %s, or any other writer, undoes it", shellWord(v.dir))
		displaced = strays
	}
	for _, name := range survey.Strays {
		v.report(fmt.Errorf("%s: it is not part of the store", name), strays)
	}
	for _, name := range survey.Displaced {
		if problem := fmt.Errorf("%s: it is out of its folder", name); displaced == "" {
			v.reportTable(problem)
		} else {
			v.report(problem, displaced)
		}
	}
}

// openCommitted opens a file of the state, which a commit may move between the look and the opening.
func (v *verifier) openCommitted(name string) (file *os.File, err error) {
	for range 3 {
		if file, err = os.Open(store.Locate(v.dir, name)); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
	}
	return nil, fmt.Errorf("%s: %w", name, errMissing)
}

// checkFile checks the size and CRC-32 of a whole file.
func (v *verifier) checkFile(ctx context.Context, want store.File) error {
	file, err := v.openCommitted(want.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	sum := crc32.NewIEEE()
	switch size, err := io.Copy(sum, file); {
	case err != nil:
		return err
	case size != want.Size:
		return damaged(want.Path, "it has %d bytes, and %d were written", size, want.Size)
	case sum.Sum32() != want.Sum:
		return damaged(want.Path, "it fails its checksum")
	}
	return nil
}

func damaged(what, format string, args ...any) error {
	return fmt.Errorf("%s: %w: %s", what, columnar.ErrDamaged, fmt.Sprintf(format, args...))
}
