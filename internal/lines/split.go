package lines

import "strings"

// Split appends to dst the columns of a line whose first column holds no separator, as the name of a contig or gene
// does not. So the separator is the first one in the line: a tab, a comma, a semicolon, or any run of blanks.
// It drops the spaces and quotes around each column, and empty columns at the end.
func Split(dst []string, line string) []string {
	line = strings.Trim(line, " ")
	return splitAt(dst, line, separatorOf(line))
}

// Columns is Split for a line whose first column may hold any character, as a path or a sample's name may.
// The separator is the first of the given ones that the line has outside quotes.
func Columns(line, separators string) []string {
	line = strings.Trim(line, " ")
	for ; len(separators) > 1; separators = separators[1:] {
		if _, _, found := cut(line, separators[0]); found {
			break
		}
	}
	return splitAt(nil, line, separators[0])
}

func splitAt(dst []string, line string, separator byte) []string {
	first := len(dst)
	for more := true; more; {
		var column string
		column, line, more = cut(line, separator)
		dst = append(dst, column)
	}
	for len(dst) > first && dst[len(dst)-1] == "" {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func separatorOf(line string) byte {
	for i := range len(line) {
		switch c := line[i]; {
		case c == '\t' || c == ',' || c == ';':
			return c
		case i > 0 && line[i-1] == ' ' && c != ' ':
			return ' '
		}
	}
	return '\t'
}

// cut returns the first column, and what follows its separator if there is one.
func cut(line string, separator byte) (column, rest string, more bool) {
	for line != "" && (line[0] == ' ' || line[0] == '\t' && separator == ' ') {
		line = line[1:]
	}
	end := 0
	for quoted := line != "" && line[0] == '"'; quoted; quoted = strings.HasPrefix(line[end:], `"`) {
		closing := strings.IndexByte(line[end+1:], '"')
		if closing < 0 {
			break
		}
		end += closing + 2
	}
	next := strings.IndexByte(line[end:], separator)
	if separator == ' ' {
		next = strings.IndexAny(line[end:], " \t")
	}
	if end += next; next < 0 {
		end = len(line)
	}
	if more = end < len(line); more {
		rest = line[end+1:]
	}
	if column = strings.TrimSpace(line[:end]); len(column) >= 2 && column[0] == '"' && column[len(column)-1] == '"' {
		column = strings.TrimSpace(strings.ReplaceAll(column[1:len(column)-1], `""`, `"`))
	}
	return column, rest, more
}
