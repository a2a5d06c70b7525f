package sheet

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"
)

// DateOrder says how to read 01/02/2024.
type DateOrder string

// The orders, as --date-order spells them.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// ISO is the pattern of times that this package writes, and reads back unchanged.
const ISO = "2006-01-02T15:04:05.999999"

// Date is a date and time of day as written, perhaps with day and month still to be told apart.
// A zone or offset is dropped: the time is the one on the wall.
type Date struct {
	// Loose marks a spelling that is a date only in a column known to hold dates:
	// a two-digit year, 20240201, or a spreadsheet's day number.
	Loose bool
	// YearMayLead marks 24-02-13, which is read with the year last although that is only one custom.
	YearMayLead bool

	year, month, day int
	clock            time.Duration
	swappable        bool // written with two leading numbers, here taken as day and month
	dotted           bool
}

var (
	clockPattern = regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?[ \x{a0}\x{202f}]?(?:([ap])\.?m\.?)? ?(?:z|utc|gmt)?(?:[+-]\d\d(?::?\d\d)?)?$`)
	monthNames   = strings.Fields("january february march april may june july august september october november december")
)

// ReadDate reads a date with an optional time of day.
func ReadDate(cell []byte) (Date, bool) {
	if date, ok := readDigitDate(cell); ok {
		return date, true
	}
	return readSpelledDate(cell)
}

// readDigitDate is the shortcut for 2024-02-01 and 1/2/2024, alone or with 8:30, 08:30:05 or 8:30 PM.
func readDigitDate(cell []byte) (date Date, ok bool) {
	ok = true
	take := func(c byte) bool {
		found := len(cell) > 0 && cell[0] == c
		if found {
			cell = cell[1:]
		}
		return found
	}
	number := func(fewest, most int) (value int) {
		n := countDigits(cell)
		for _, c := range cell[:n] {
			value = 10*value + int(c-'0')
		}
		ok, cell = ok && n >= fewest && n <= most, cell[n:]
		return value
	}
	lead := countDigits(cell)
	if lead == len(cell) || cell[lead] != '-' && cell[lead] != '/' && cell[lead] != '.' {
		return date, false
	}
	mark := cell[lead]
	first := number(1, 4)
	take(mark)
	if date.month = number(1, 2); !take(mark) {
		return date, false
	}
	if lead == 4 {
		date.year, date.day = first, number(1, 2)
	} else {
		date.day, date.year, date.swappable, date.dotted = first, number(4, 4), true, mark == '.'
	}
	if take(' ') || take('T') {
		hour, timed, minute, second := number(1, 2), take(':'), number(2, 2), 0
		if take(':') {
			second = number(2, 2)
		}
		if half := string(cell); hour <= 12 && (half == " AM" || half == " PM") {
			if hour, cell = hour%12, nil; half == " PM" {
				hour += 12
			}
		}
		date.clock = time.Duration((hour*60+minute)*60+second) * time.Second
		ok = ok && timed && hour < 24 && minute < 60 && second < 60
	}
	return date, ok && len(cell) == 0 && date.Form() != Text
}

func readSpelledDate(cell []byte) (Date, bool) {
	const shortest, longest = 5, 64
	if len(cell) < shortest || len(cell) > longest {
		return Date{}, false
	}
	if number, ok := ParseNumber([]byte(strings.Replace(string(cell), ",", ".", 1)), Point); ok {
		return numberedDate(number)
	}
	text := strings.ToLower(width.Fold.String(string(cell)))
	var clock time.Duration
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		day := strings.TrimRight(text[:colon], "0123456789")
		var ok bool
		if clock, ok = readClock(text[len(day):]); !ok {
			return Date{}, false
		}
		text = strings.TrimSuffix(day, "t")
	}
	date, ok := readDay(text)
	date.clock = clock
	return date, ok && date.Form() != Text
}

// numberedDate reads 20240201, and days since 1899-12-30 from 1927 to 2173.
func numberedDate(number float64) (Date, bool) {
	whole, fraction := math.Modf(number)
	switch {
	case whole >= 1e4 && whole < 1e5:
		year, month, day := time.Date(1899, 12, 30+int(whole), 0, 0, 0, 0, time.UTC).Date()
		return Date{Loose: true, year: year, month: int(month), day: day, clock: time.Duration(math.Round(fraction*86400)) * time.Second}, true
	case whole >= 19e6 && whole < 22e6 && fraction == 0:
		n := int(whole)
		date := Date{Loose: true, year: n / 10000, month: n / 100 % 100, day: n % 100}
		return date, date.Form() != Text
	}
	return Date{}, false
}

func readClock(text string) (time.Duration, bool) {
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour, minute, second := digitsValue(parts[1]), digitsValue(parts[2]), max(0, digitsValue(parts[3]))
	micros := digitsValue((parts[4] + "000000")[:6])
	if half := parts[5]; half != "" {
		if hour > 12 {
			return 0, false
		}
		if hour %= 12; half == "p" {
			hour += 12
		}
	}
	clock := time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(micros)*time.Microsecond
	return clock, minute < 60 && second < 60 && clock <= 24*time.Hour
}

func readDay(text string) (Date, bool) {
	parts := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("-/., \u00a0", c) })
	if len(parts) == 1 && len(parts[0]) == len("01feb2024") && monthNumber(parts[0][2:5]) > 0 {
		parts = []string{parts[0][:2], parts[0][2:5], parts[0][5:]}
	}
	if len(parts) != 3 {
		return Date{}, false
	}
	var date Date
	day, month, year := parts[0], parts[1], parts[2]
	switch {
	case monthNumber(day) > 0:
		day, month = month, day
	case len(day) == 4:
		day, year = year, day
	default:
		date.swappable, date.dotted = monthNumber(month) == 0, strings.Contains(text, ".")
	}
	date.year, date.month, date.day = digitsValue(year), max(monthNumber(month), digitsValue(month)), digitsValue(day)
	if date.year < 0 || len(year) != 2 && len(year) != 4 {
		return Date{}, false
	}
	if date.Loose = len(year) == 2; date.Loose {
		date.year = 1969 + (date.year+31)%100 // 1969 to 2068, as in POSIX
		date.YearMayLead = date.swappable && len(day) == 2 && strings.Contains(text, "-") && inCalendar(2000+date.day, date.month, date.year%100)
	}
	return date, true
}

func monthNumber(word string) int {
	if len(word) >= 3 {
		for i, name := range monthNames {
			if strings.HasPrefix(name, word) {
				return i + 1
			}
		}
	}
	return 0
}

// digitsValue returns -1 unless text is a small number made of digits.
func digitsValue(text string) int {
	n, err := strconv.ParseUint(text, 10, 20)
	if err != nil {
		return -1
	}
	return int(n)
}

// In returns the wall time, in UTC for want of a zone, or false if the calendar has no such day in that order.
func (d Date) In(order DateOrder) (time.Time, bool) {
	month, day := d.month, d.day
	if d.swappable && order == MonthFirst {
		month, day = day, month
	}
	midnight := time.Date(d.year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return midnight.Add(d.clock), inCalendar(d.year, month, day)
}

func inCalendar(year, month, day int) bool {
	const shortestMonth = 28
	return month >= 1 && month <= 12 && day >= 1 &&
		(day <= shortestMonth || day <= time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
}

// Form says which orders the date can be read in. Dots count for day first, since no custom puts the month first with them.
func (d Date) Form() Form {
	dayFirst, monthFirst := inCalendar(d.year, d.month, d.day), d.swappable && inCalendar(d.year, d.day, d.month)
	switch {
	case !dayFirst && !monthFirst:
		return Text
	case !d.swappable || d.day == d.month:
		return Dated
	case !dayFirst:
		return MonthFirstOnly
	case !monthFirst || d.dotted:
		return DayFirstOnly
	}
	return DayOrMonth
}
