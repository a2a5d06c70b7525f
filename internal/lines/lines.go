// Package lines reads the small text files that people make by hand: lists of samples, regions, genes and paths.
package lines

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/vcf2pq/vcf2pq/internal/inflate"
	"github.com/vcf2pq/vcf2pq/internal/remote"
)

// MaxLineBytes is the longest line that is read.
const MaxLineBytes = 16 << 20

// Read calls visit with each line of r that is not blank, without its line ending. The text may be compressed,
// and may begin with a byte order mark. An error gets the line's number.
func Read(r io.Reader, visit func(line string) error) error {
	plain, err := inflate.Open(r, 1)
	if err != nil {
		return err
	}
	defer plain.Close()
	scanner := bufio.NewScanner(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, 64<<10), MaxLineBytes)
	number := 1
	for ; scanner.Scan(); number++ {
		switch line := strings.TrimRight(scanner.Text(), "\r"); {
		case strings.TrimSpace(line) == "":
		case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
			err = errors.New("it is not UTF-8 text: save the file as that")
		case strings.ContainsRune(line, '\r'):
			err = errors.New("lines end in a bare carriage return: save the file with LF or CRLF")
		default:
			err = visit(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if errors.Is(scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is over the limit of %d MiB", number, MaxLineBytes>>20)
	}
	return scanner.Err()
}

// ReadFile is Read for a file, or for standard input if the path is "-". An error gets the file's name.
func ReadFile(path string, visit func(line string) error) error {
	if remote.IsURL(path) {
		return fmt.Errorf("%s: a list cannot be read from a URL: download it, or pipe it in as -", remote.Redact(path))
	}
	f, name := os.Stdin, "standard input"
	if path != "-" {
		var err error
		if f, err = os.Open(path); err != nil {
			return err
		}
		defer f.Close()
		name = path
	}
	if err := Read(f, visit); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// PlainName returns a file's name in lower case, without the suffix of its compression.
func PlainName(name string) string {
	name = strings.ToLower(name)
	for _, suffix := range []string{".gz", ".bgz", ".zst"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
