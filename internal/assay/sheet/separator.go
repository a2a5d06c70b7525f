package sheet

import (
	"bytes"
	"errors"
	"io"
)

// separators lists the candidates, the one least likely to occur inside a cell first.
const separators = "\t;,|"

// findSeparator picks the candidate that splits the most of the first lines, and most evenly.
// Spaces separate only where nothing else does.
func (f *File) findSeparator() error {
	reader, err := f.openText()
	if err != nil {
		return err
	}
	defer func() { _ = reader.Close() }()
	var lines [][]byte
	for size := 0; len(lines) < headRows && size < headBytes; {
		line, err := reader.nextLine()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if hint := separatorHint(line); hint != 0 && reader.line == 1 {
			f.Separator = hint
			return nil
		}
		size += len(line) + 1
		if len(bytes.TrimSpace(line)) > 0 && !IsComment(line) {
			lines = append(lines, bytes.Clone(line))
		}
	}
	best := 0
	for _, candidate := range []byte(separators) {
		if score := f.separatorScore(lines, candidate); score > best {
			best, f.Separator = score, candidate
		}
	}
	if 2*best < len(lines) && f.separatorScore(lines, ' ') > len(lines) {
		f.Separator = ' '
	}
	return nil
}

// separatorScore gives a point for each line that is split, and another for each of the commonest width.
func (f *File) separatorScore(lines [][]byte, separator byte) int {
	splitter := Splitter{file: f, separator: separator}
	widths := map[int]int{}
	split, even := 0, 0
	for _, line := range lines {
		if n := len(splitter.First(Record{Text: line}, MaxColumns)); n > 1 {
			split++
			widths[n]++
			even = max(even, widths[n])
		}
	}
	return split + even
}

// IsComment reports whether text starts like a remark. "#FID" and "#12" do not: they may be a name or an ID.
func IsComment[Text string | []byte](text Text) bool {
	return len(text) > 0 && text[0] == '#' && (len(text) == 1 || text[1] == ' ' || text[1] == '#')
}
