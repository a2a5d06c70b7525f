package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vcf2pq/vcf2pq/internal/suggest"
	"github.com/vcf2pq/vcf2pq/schema"
)

// Scope tells what the names in an expression stand for.
type Scope interface {
	// Declared returns the ways in which headers declare a key.
	Declared(t schema.Table, key string) ([]schema.Field, error)
	// Undeclared looks for a key in the records, and reports whether its first use has a value.
	Undeclared(t schema.Table, key string) (found, valued bool, err error)
	// Keys returns the declared keys, to suggest one.
	Keys(t schema.Table) []string
	// CheckFilter returns an error if no header or record has a FILTER name.
	CheckFilter(name string) error
	// CheckSample returns an error if there is no such sample.
	CheckSample(id string) error
	// ReadList returns the names in a file.
	ReadList(path string) ([]string, error)
	// Spelling returns the name under which a stored contig is shown.
	Spelling(contig []byte) []byte
}

type binder struct {
	Scope
	schema *schema.Schema
}

// Bind returns the expression as a condition on batches of a schema. An error is an [*Error] unless it comes
// from the scope or says that the scope lacks a name.
func (e *Expression) Bind(s *schema.Schema, scope Scope) (*Condition, error) {
	return (&binder{scope, s}).bind(e)
}

func (b *binder) bind(e *Expression) (*Condition, error) {
	if e.join == noOperator {
		return b.bindComparison(&e.comparison)
	}
	left, err := b.bind(e.left)
	if err != nil {
		return nil, err
	}
	right, err := b.bind(e.right)
	if err != nil {
		return nil, err
	}
	return joined(e.join, left, right), nil
}

func (b *binder) bindComparison(c *comparison) (*Condition, error) {
	name := strings.ToUpper(c.field.text)
	if !slices.Contains([]string{"CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "TYPE", "N_ALT"}, name) {
		return b.keyComparison(c)
	}
	if c.field.subscripted && name != "ALT" {
		return nil, refuse(c.text, "%s takes no subscript", name)
	}
	switch name {
	case "POS", "QUAL", "N_ALT":
		m, err := numericMatcher(c, name == "QUAL")
		switch {
		case err != nil:
			return nil, err
		case name == "N_ALT":
			return altCountComparison(m), nil
		}
		return newField(b.schema, schema.Variants, m, map[string]int{"POS": schema.Pos, "QUAL": schema.Qual}[name]).condition(), nil
	case "FILTER", "TYPE":
		return b.setComparison(c, name)
	case "ID":
		passes, err := b.wholeTextTest(c)
		if err != nil {
			return nil, err
		}
		return wholeText(schema.ID, passes), nil
	}
	m, err := b.textMatcher(c)
	switch {
	case err != nil:
		return nil, err
	case name == "CHROM":
		return wholeText(schema.Chrom, func(contig []byte) bool { return m.text(b.Spelling(contig)) }), nil
	case name == "REF":
		return newField(b.schema, schema.Variants, m, schema.Ref).condition(), nil
	}
	f := newField(b.schema, schema.Variants, m, schema.Alt)
	if f.elements, err = subscriptIndexes(c, c.field.subscript); f.elements.single() {
		f.beyond, m.absent = m.dot, m.dot // an allele that is not there is a dot
	}
	return f.condition(), err
}

// setComparison is a comparison of FILTER or TYPE, where ~ means "includes".
func (b *binder) setComparison(c *comparison, name string) (*Condition, error) {
	if c.constant.kind != textToken || !c.operator.equates() && !c.operator.matches() {
		return nil, refuse(c.text, "%s takes =, !=, ~ or !~, and a name in quotes", name)
	}
	if name == "TYPE" {
		wanted, err := parseType(c.constant.text)
		return typeComparison(c.operator, wanted), err
	}
	names := strings.Split(c.constant.text, ";")
	if len(names) > 1 && slices.Contains(names, ".") {
		return nil, refuse(c.text, `"." is the missing FILTER, and cannot go with names`)
	}
	for _, name := range names {
		if err := b.CheckFilter(name); err != nil {
			return nil, err
		}
	}
	return filterComparison(c.operator, names), nil
}

// numericMatcher returns the matcher for a field that holds numbers.
func numericMatcher(c *comparison, floats bool) (*matcher, error) {
	switch {
	case c.operator.matches():
		return nil, refuse(c.text, "%s holds numbers, and ~ is for text", c.field.text)
	case c.constant.kind == numberToken:
		return numberMatcher(c.operator, c.constant.number, floats), nil
	case c.constant.kind != textToken || c.constant.text != ".":
		return nil, refuse(c.text, `%s holds numbers: compare it with one, without quotes, or with "."`, c.field.text)
	case !c.operator.equates():
		return nil, refuse(c.text, `"." takes = or !=`)
	}
	return missingMatcher(c.operator), nil
}

// wholeTextTest returns the test for text in which commas and dots are plain characters.
func (b *binder) wholeTextTest(c *comparison) (func([]byte) bool, error) {
	m, err := b.textMatcher(c)
	if err != nil {
		return nil, err
	}
	if c.constant.kind == textToken && c.operator.equates() {
		m = wordMatcher(c.operator, []string{c.constant.text})
	}
	return m.text, nil
}

// textMatcher returns the matcher for a field that holds text.
func (b *binder) textMatcher(c *comparison) (*matcher, error) {
	op, constant := c.operator, c.constant.text
	words := strings.Split(constant, ",")
	switch {
	case c.constant.kind == numberToken:
		return nil, refuse(c.text, `%s holds text: compare it with text in quotes, as in "%s"`, c.field.text, constant)
	case !op.equates() && !op.matches():
		return nil, refuse(c.text, "text takes =, !=, ~ or !~")
	case c.constant.kind == fileToken && op.matches():
		return nil, refuse(c.text, "a file takes = or !=")
	case c.constant.kind == fileToken:
		list, err := b.ReadList(constant)
		return setMatcher(op, newTextSet(list)), err
	case constant == "" || op.equates() && slices.Contains(words, ""):
		return nil, refuse(c.text, `the text is empty: a missing value is "."`)
	case op.equates():
		return wordMatcher(op, words), nil
	}
	matches, err := compilePattern(constant)
	if err != nil {
		return nil, refuse(c.text, "the pattern cannot be used: %v", err)
	}
	negated := op.negated()
	return &matcher{
		text:   func(text []byte) bool { return matches(text) != negated },
		absent: slices.Contains(words, ".") != negated,
		dot:    negated || matches([]byte(".")),
	}, nil
}

func subscriptIndexes(c *comparison, text string) (indexes, error) {
	chosen, ok := parseIndexes(text)
	switch {
	case text == "GT":
		return nil, refuse(c.text, "GT as a subscript is not supported")
	case !ok:
		return nil, refuse(c.text, "a subscript counts from 0, as in [0], [*], [1-] or [0,2-4]; for FORMAT it is [SAMPLE:ELEMENT]")
	}
	return chosen, nil
}

// unknownKey returns the error for a key that none of the tables has.
func (b *binder) unknownKey(c *comparison, key string, tables []schema.Table) error {
	computed := []string{"AC", "AF", "AN", "MAC", "MAF", "ILEN", "N_SAMPLES", "N_MISSING", "F_MISSING"}
	if key == c.field.text && slices.Contains(computed, strings.ToUpper(key)) && !slices.Contains(b.Keys(schema.Variants), strings.ToUpper(key)) {
		return refuse(c.text, "no source has INFO/%s, and computing it as bcftools does is not supported", key)
	}
	var sections, known []string
	for _, t := range tables {
		if i := b.schema.Named(t, key); i >= 0 && b.schema[t][i].Key != "" {
			return refuse(c.text, "an expression names keys, not columns: write %s/%s", t.Section(), b.schema[t][i].Key)
		}
		sections, known = append(sections, t.Section()), append(known, b.Keys(t)...)
	}
	if len(tables) > 1 {
		known = append(known, "QUAL", "FILTER", "TYPE", "CHROM")
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	return fmt.Errorf("no source has the %s key %q: %s", strings.Join(sections, " or "), key, suggest.Hint(key, known, "vcf2pq info lists the keys"))
}
