package partition

// DefaultTargetSize is the soft cap on the bytes of a part's file.
const DefaultTargetSize = 1 << 30

// Caps that keep a part's footer to a few megabytes.
const (
	maxRows   = 250_000_000
	maxChunks = 50_000
)

// Size measures the larger of a part's two files.
type Size struct {
	Bytes, Rows, Chunks int64
}

// Plus returns the size of two pieces together.
func (s Size) Plus(other Size) Size {
	return Size{s.Bytes + other.Bytes, s.Rows + other.Rows, s.Chunks + other.Chunks}
}

// Fits reports whether a part of this size is within the target.
func (s Size) Fits(target int64) bool {
	return s.Bytes <= target && s.Rows <= maxRows && s.Chunks <= maxChunks
}

// FitsWithTail reports whether this size is within one and a half times the target,
// which a part may reach so as not to leave a small one after it.
func (s Size) FitsWithTail(target int64) bool {
	return Size{s.Bytes - s.Bytes/3, s.Rows - s.Rows/3, s.Chunks - s.Chunks/3}.Fits(target)
}
