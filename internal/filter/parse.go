// Package filter picks records and calls as bcftools does. It knows this much of bcftools' expressions:
//
//	QUAL>=30 && FILTER="PASS" && (TYPE="snp" || INFO/AF[0]<0.01)
//	GT="het" & FMT/DP>10 & FMT/AD[:1]>=3
//	INFO/CSQ~"missense\|stop_gained" || ID=@ids.txt
//
// Each comparison has a field on one side and a constant on the other. Anything else is an [Error] that names it.
//
// [Parse] reads an expression, and [Expression.Bind] ties it to a store's columns. That gives a [Condition],
// as [AnyFilter], [AnyType], [AnyID] and [Carrier] do. A [Filter] is the conditions that must all hold;
// its [Evaluator] applies them to a batch, a column at a time.
package filter

import (
	"fmt"
	"strings"
)

// The limits of an expression.
const (
	MaxBytes       = 64 << 10
	MaxNesting     = 50
	MaxComparisons = 1000
)

// Error is an expression that cannot be read, makes no sense or is not supported.
type Error struct {
	// Text is the part at fault. It is empty if that is the whole.
	Text   string
	Reason string
}

func (e *Error) Error() string {
	const longest = 60
	switch text := []rune(e.Text); {
	case len(text) == 0:
		return e.Reason
	case len(text) > longest:
		return string(text[:longest]) + "...: " + e.Reason
	}
	return e.Text + ": " + e.Reason
}

func refuse(text, format string, args ...any) error {
	return &Error{text, fmt.Sprintf(format, args...)}
}

// Expression is a comparison, or two expressions that an operator joins.
type Expression struct {
	join        operator
	left, right *Expression
	comparison
}

// comparison has its field on the left, however it was written.
type comparison struct {
	text     string // as written
	field    token
	operator operator
	constant token
}

type parser struct {
	lexer
	next                 token
	nesting, comparisons int
}

// Parse reads an expression. An error is an [*Error].
func Parse(text string) (*Expression, error) {
	if len(text) > MaxBytes {
		return nil, refuse("", "the limit is %d KiB: put long lists in a file, as in ID=@FILE", MaxBytes>>10)
	}
	if strings.TrimSpace(text) == "" {
		return nil, refuse("", "the expression is empty")
	}
	p := &parser{lexer: lexer{text: text}}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	e, err := p.joined(or, orAcross)
	switch {
	case err != nil:
		return nil, err
	case p.next.kind == closeToken:
		return nil, refuse("", "a ) has no ( before it")
	case p.next.kind != endToken:
		return nil, p.expected("&, &&, | or ||")
	}
	return e, nil
}

// take returns the next token and reads the one after it.
func (p *parser) take() (taken token, err error) {
	taken = p.next
	p.next, err = p.scan()
	return taken, err
}

func (p *parser) expected(what string) error {
	switch {
	case p.next.kind == endToken:
		return refuse("", "%s is missing at the end", what)
	case p.next.kind == arithmeticToken && p.next.text == "/":
		return refuse(p.text[p.next.start:], `arithmetic (/) is not supported, nor are subfields: search the whole key, as in CSQ~"|BRCA2|"`)
	case p.next.kind == arithmeticToken, p.next.kind == numberToken && p.next.text[0] == '-':
		return refuse(p.text[p.next.start:], "arithmetic (%c) is not supported", p.next.text[0])
	}
	return refuse(p.text[p.next.start:], "%s must come before this", what)
}

// joined reads operands joined by either of two operators. As in bcftools, they group from the right,
// which matters where both are used.
func (p *parser) joined(within, across operator) (*Expression, error) {
	operand := p.operand
	if within == or {
		operand = func() (*Expression, error) { return p.joined(and, andAcross) }
	}
	left, err := operand()
	join := p.next.operator
	if err != nil || join != within && join != across {
		return left, err
	}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	right, err := p.joined(within, across)
	return &Expression{join: join, left: left, right: right}, err
}

func (p *parser) operand() (*Expression, error) {
	if p.next.kind != openToken {
		return p.compared()
	}
	if p.nesting++; p.nesting > MaxNesting {
		return nil, refuse("", "the limit is %d levels of parentheses", MaxNesting)
	}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	e, err := p.joined(or, orAcross)
	if err != nil {
		return nil, err
	}
	if p.next.kind != closeToken {
		return nil, p.expected("a )")
	}
	p.nesting--
	_, err = p.take()
	return e, err
}

func (p *parser) compared() (*Expression, error) {
	if p.comparisons++; p.comparisons > MaxComparisons {
		return nil, refuse("", "the limit is %d comparisons: put long lists in a file, as in ID=@FILE", MaxComparisons)
	}
	left, err := p.value()
	if err != nil {
		return nil, err
	}
	op := p.next.operator
	if !op.compares() {
		if left.kind == nameToken && (op != noOperator || p.next.kind == endToken) {
			return nil, refuse(left.text, "compare it with something; a flag is tested as %s=1", left.text)
		}
		return nil, p.expected("one of = != < <= > >= ~ !~")
	}
	if _, err := p.take(); err != nil {
		return nil, err
	}
	right, err := p.value()
	if err != nil {
		return nil, err
	}
	if p.next.kind == arithmeticToken {
		return nil, p.expected("an operator")
	}
	c := comparison{p.text[left.start:right.end], left, op, right}
	switch {
	case left.kind == nameToken && right.kind == nameToken:
		return nil, refuse(c.text, `comparing two fields is not supported; if %s is text, write "%[1]s" and put the expression in single quotes`, right.text)
	case left.kind == nameToken:
	case right.kind != nameToken:
		return nil, refuse(c.text, "one side must be a field")
	case op.matches():
		return nil, refuse(c.text, "the pattern must come after the ~")
	default:
		c.field, c.operator, c.constant = right, op.mirrored(), left
	}
	return &Expression{comparison: c}, nil
}

// value reads one side of a comparison.
func (p *parser) value() (token, error) {
	if p.next.kind > fileToken {
		return token{}, p.expected("a field or a value")
	}
	value, err := p.take()
	if err == nil && value.kind == nameToken && p.next.kind == openToken {
		err = refuse(value.text+"()", "functions are not supported")
	}
	return value, err
}
