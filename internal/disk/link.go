package disk

import (
	"errors"
	"io"
	"os"
)

// Mkdir makes a folder in one that exists.
func Mkdir(path string) error {
	return do("mkdir", path, func() error { return os.Mkdir(path, 0o777) })
}

// Link gives a file that is never changed a second name. On a file system without hard links, it makes a copy.
func Link(from, to string) error {
	if do("link", to, func() error { return os.Link(from, to) }) == nil {
		return nil
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out := NewFile(to)
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
