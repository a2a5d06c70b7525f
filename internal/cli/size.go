package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Size is a flag for a number of bytes, such as 512M or 1.5GiB. Units count in 1024s, however they are spelled.
type Size int64

// Set reads a size.
func (s *Size) Set(text string) error {
	digits := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
	shift := 0
	if n := len(digits); n > 0 && strings.Contains("KMGT", digits[n-1:]) {
		digits, shift = digits[:n-1], 10*(1+strings.Index("KMGT", digits[n-1:]))
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if value *= float64(int64(1) << shift); err != nil || !(value >= 1 && value < 1<<60) {
		return errors.New("give a size such as 512M or 2G")
	}
	*s = Size(value)
	return nil
}

// Type names the flag's value in help.
func (*Size) Type() string { return "size" }

func (s Size) String() string {
	if s == 0 {
		return "0"
	}
	return Bytes(int64(s))
}

// Bytes spells a size for people.
func Bytes(n int64) string {
	value, unit := float64(n), 0
	for ; value >= 1024 && unit < 4; unit++ {
		value /= 1024
	}
	return fmt.Sprintf("%.*f %s", min(unit, 1), value, [...]string{"B", "KiB", "MiB", "GiB", "TiB"}[unit])
}

// Count spells a number of things for people: 1 record, 4,096 records.
func Count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Thousands(n) + " " + noun
}

// Thousands spells a number that is not negative with commas.
func Thousands(n int64) string {
	text := strconv.FormatInt(n, 10)
	for at := len(text) - 3; at > 0; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}
