package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vcf2pq/vcf2pq/internal/judge"
)

// A snippet is a page's block of code, and the block of text after it, if any, which is what it prints.
type snippet struct{ language, code, shown string }

func snippetsOf(t *testing.T, page string) (snippets []snippet) {
	t.Helper()
	text := judge.ReadText(t, page)
	blocks := regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(string(text), -1)
	if len(blocks) == 0 || 2*len(blocks) != bytes.Count(text, []byte("```")) {
		t.Fatalf("%s: found %d blocks, which is not all", page, len(blocks))
	}
	for _, block := range blocks {
		if block[1] == "text" && len(snippets) > 0 {
			snippets[len(snippets)-1].shown += block[2]
		} else {
			snippets = append(snippets, snippet{language: block[1], code: block[2]})
		}
	}
	return snippets
}

// check compares what a snippet printed with what its page shows, whatever the spacing within lines.
func (s snippet) check(t *testing.T, printed string) {
	t.Helper()
	spacing := regexp.MustCompile(`[ \t]+`)
	if spacing.ReplaceAllString(strings.TrimSpace(printed), " ") != spacing.ReplaceAllString(strings.TrimSpace(s.shown), " ") {
		t.Errorf("%s\nprints\n%s\nbut the page shows\n%s", s.code, printed, s.shown)
	}
}

func TestStudyAndSQLPagesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	judge.Tool(t, "duckdb")
	python, binaries, dir := judge.Python(t), judge.Binaries(t), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../testdata/study")); err != nil {
		t.Fatal(err)
	}
	run := func(stdin, name string, args ...string) string {
		var complaints bytes.Buffer
		command := exec.CommandContext(t.Context(), name, args...)
		command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(stdin), &complaints
		command.Env = append(os.Environ(), "PATH="+binaries+string(os.PathListSeparator)+os.Getenv("PATH"))
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s\n%v: %s", stdin, err, &complaints)
		}
		return string(out)
	}
	var (
		inPython []snippet
		session  strings.Builder
	)
	for _, s := range append(snippetsOf(t, "../docs/study.md"), snippetsOf(t, "../docs/sql.md")...) {
		switch s.language {
		case "sh":
			s.check(t, run(s.code, "bash", "-e", "-o", "pipefail"))
		case "sql":
			s.check(t, run(s.code, filepath.Join(binaries, "vcf2pq"), "sql", "study.store"))
		case "python":
			inPython = append(inPython, s)
			session.WriteString(s.code + "print('\\f')\n")
		default:
			t.Errorf("cannot run %q:\n%s", s.language, s.code)
		}
	}
	printed := strings.Split(run(session.String(), python, "-"), "\f")
	for i, s := range inPython {
		s.check(t, printed[i])
	}
	if plot := judge.ReadText(t, filepath.Join(dir, "prot1.svg")); !bytes.Contains(plot, []byte("PROT1")) {
		t.Errorf("the plot does not name the protein:\n%s", plot)
	}
}
