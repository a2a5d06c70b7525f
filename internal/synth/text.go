package synth

import (
	"io"
	"math"
	"strconv"
)

// text builds VCF lines and hands them to dst, always whole. After the first
// failed write it discards them, and generators stop at the next record.
type text struct {
	dst io.Writer
	buf []byte
	err error
}

func (t *text) str(s string) *text {
	t.buf = append(t.buf, s...)
	return t
}

func (t *text) char(c byte) *text {
	t.buf = append(t.buf, c)
	return t
}

func (t *text) int(n int) *text {
	t.buf = strconv.AppendInt(t.buf, int64(n), 10)
	return t
}

// ints writes values with a separator between them.
func (t *text) ints(separator byte, values ...int) *text {
	for i, n := range values {
		if i > 0 {
			t.char(separator)
		}
		t.int(n)
	}
	return t
}

// fixed writes x like %.*f, for 1 to 4 decimals, at a fraction of the cost.
func (t *text) fixed(x float64, decimals int) *text {
	unit := [...]int{1, 10, 100, 1000, 10000}[decimals]
	n := int(math.Round(math.Abs(x) * float64(unit)))
	if x < 0 && n > 0 {
		t.char('-')
	}
	t.int(n / unit)
	point := len(t.buf)
	t.int(unit + n%unit) // the leading 1 keeps the zeros, then becomes the point
	t.buf[point] = '.'
	return t
}

// float writes x like %.6g, as htslib does.
func (t *text) float(x float64) *text {
	t.buf = strconv.AppendFloat(t.buf, x, 'g', 6, 64)
	return t
}

func (t *text) endLine() {
	t.char('\n')
	if len(t.buf) >= 256<<10 {
		t.err = t.flush()
	}
}

func (t *text) flush() error {
	if t.err == nil && len(t.buf) > 0 {
		_, t.err = t.dst.Write(t.buf)
	}
	t.buf = t.buf[:0]
	return t.err
}
