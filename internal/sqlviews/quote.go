package sqlviews

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// literal returns a constant with the given text. Control characters are spelled as calls,
// since DuckDB's shell reads its input by lines.
func literal(text string) string {
	var out strings.Builder
	out.WriteByte('\'')
	for _, r := range text {
		switch {
		case r == '\'':
			out.WriteString("''")
		case unicode.IsControl(r):
			fmt.Fprintf(&out, "' || chr(%d) || '", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String() + "'"
}

// table returns a constant of rows of cells, which hold no tabs or line breaks. It is one string,
// because DuckDB takes long over a list of thousands of constants.
func table(rows [][]string) string {
	escape := strings.NewReplacer("%", "%25", "'", "%27", "+", "%2B", "\r", "%0D", "\x00", "%00")
	lines := make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			cells[j] = escape.Replace(cell)
		}
		lines[i] = strings.Join(cells, "%09")
	}
	return "url_decode('" + strings.Join(lines, "%0A") + "')"
}

func identifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// withoutGlobs returns a pattern that only the given path matches.
func withoutGlobs(path string) string {
	return strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]").Replace(path)
}

// names hands out names that differ by more than case, which DuckDB ignores.
type names map[string]bool

func takenNames(list ...string) names {
	taken := names{}
	for _, name := range list {
		taken.take(name)
	}
	return taken
}

// take returns the name, with _2, _3 and so on added if that is needed.
func (n names) take(base string) string {
	name := base
	for i := 2; n[strings.ToLower(name)]; i++ {
		name = base + "_" + strconv.Itoa(i)
	}
	n[strings.ToLower(name)] = true
	return name
}
