package ingest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/vcf2pq/vcf2pq/internal/disk"
	"github.com/vcf2pq/vcf2pq/internal/remote"
)

// name returns the input's path as messages show it.
func (in Input) name() string {
	switch {
	case in.Reader != nil && (in.Path == "" || in.Path == "-"):
		return "stdin"
	case remote.IsURL(in.Path):
		return remote.Redact(in.Path)
	}
	return in.Path
}

func (in Input) fileName() string { return path.Base(filepath.ToSlash(in.name())) }

// size returns the size of an input that is a regular file, which can be read twice.
func (in Input) size() (int64, bool) {
	if in.Reader != nil || remote.IsURL(in.Path) {
		return 0, false
	}
	info, err := os.Stat(in.Path)
	if err != nil || !info.Mode().IsRegular() {
		return 0, false
	}
	return info.Size(), true
}

// reference returns where the input can be found again.
func (in Input) reference() (string, error) {
	if in.Reader == nil && remote.IsURL(in.Path) {
		return in.name(), nil
	}
	if _, regular := in.size(); !regular {
		return "", errors.New("a pipe cannot be archived by reference: save it as a file, or use --archive copy")
	}
	return filepath.Abs(in.Path)
}

func (in Input) open(ctx context.Context, noSignRequest bool) (io.ReadCloser, error) {
	if in.Reader != nil {
		return io.NopCloser(in.Reader), nil
	}
	if remote.IsURL(in.Path) {
		r, _, err := remote.OpenStream(ctx, in.Path, remote.Options{NoSignRequest: noSignRequest})
		return r, err
	}
	f, err := os.Open(in.Path)
	if err != nil {
		return nil, errors.Unwrap(err) // the caller names the file
	}
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(errors.New("it is a folder: name the files in it"), f.Close())
	}
	return f, nil
}

// progress adds up the bytes that all inputs have given.
type progress struct {
	mutex       sync.Mutex
	done, total int64
	report      func(done, total int64)
}

func (p *progress) expect(inputs []Input) {
	for _, in := range inputs {
		size, known := in.size()
		if !known {
			p.total = 0
			return
		}
		p.total += size
	}
}

func (p *progress) add(n int) {
	if p.report != nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.done += int64(n)
		p.report(p.done, p.total)
	}
}

// intake reads an input ahead of its use, and hashes and archives it on the way.
// Its Read can be cancelled even while a pipe is silent.
type intake struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	source io.Closer
	free   chan []byte
	ready  chan []byte   // closed at the end of the input
	ended  chan struct{} // closed once nothing more is written
	held   []byte
	rest   []byte
	taken  atomic.Int64 // by Read

	// These may be read once Read has given io.EOF.
	sum  hash.Hash
	size int64
}

const (
	intakeBuffers     = 4
	intakeBufferBytes = 256 << 10
)

// newIntake starts reading. The archive may be nil. The intake owns both files.
func newIntake(ctx context.Context, source io.ReadCloser, archive *disk.File, progress *progress) *intake {
	in := &intake{
		source: source, sum: sha256.New(), ended: make(chan struct{}),
		free: make(chan []byte, intakeBuffers), ready: make(chan []byte, intakeBuffers),
	}
	in.ctx, in.cancel = context.WithCancelCause(ctx)
	for range intakeBuffers {
		in.free <- nil
	}
	read := make(chan []byte, intakeBuffers)
	go in.pump(source, read)
	go func() {
		defer close(in.ended)
		err := in.keep(read, archive, progress)
		if archive != nil {
			err = errors.Join(err, archive.Close())
		}
		if err != nil {
			in.cancel(err)
			return
		}
		close(in.ready)
	}()
	return in
}

func (in *intake) pump(source io.Reader, read chan<- []byte) {
	for {
		var buffer []byte
		select {
		case buffer = <-in.free:
		case <-in.ctx.Done():
			return
		}
		if buffer == nil {
			buffer = make([]byte, intakeBufferBytes)
		}
		n, err := source.Read(buffer[:intakeBufferBytes])
		if read <- buffer[:n]; errors.Is(err, io.EOF) {
			close(read)
			return
		} else if err != nil {
			in.cancel(err)
			return
		}
	}
}

func (in *intake) keep(read <-chan []byte, archive *disk.File, progress *progress) error {
	for {
		select {
		case buffer, more := <-read:
			if !more {
				return nil
			}
			if archive != nil {
				if _, err := archive.Write(buffer); err != nil {
					return err
				}
			}
			in.sum.Write(buffer)
			in.size += int64(len(buffer))
			progress.add(len(buffer))
			in.ready <- buffer
		case <-in.ctx.Done():
			return context.Cause(in.ctx)
		}
	}
}

func (in *intake) Read(p []byte) (int, error) {
	for len(in.rest) == 0 {
		if in.held != nil {
			in.free <- in.held
		}
		select {
		case in.held = <-in.ready:
			if in.rest = in.held; in.held == nil {
				return 0, io.EOF
			}
		case <-in.ctx.Done():
			in.held = nil
			return 0, context.Cause(in.ctx)
		}
	}
	n := copy(p, in.rest)
	in.rest = in.rest[n:]
	in.taken.Add(int64(n))
	return n, nil
}

// finish reads what is left of the input, and returns its SHA-256 and size.
func (in *intake) finish() (string, int64, error) {
	if _, err := io.Copy(io.Discard, in); err != nil {
		return "", 0, err
	}
	return hex.EncodeToString(in.sum.Sum(nil)), in.size, nil
}

// Close stops reading. Nothing is written to the archive after it returns.
func (in *intake) Close() error {
	in.cancel(fmt.Errorf("the input was closed: %w", context.Canceled))
	<-in.ended
	return in.source.Close()
}
