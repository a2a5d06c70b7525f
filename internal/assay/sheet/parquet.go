package sheet

import (
	"errors"
	"io"
	"math/big"
	"os"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

func (f *File) parquetRows(yield func(Row) bool) error {
	source, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	file, err := parquet.OpenFile(source, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	row := Row{Line: 1}
	var spellings []spelling
	for _, field := range file.Schema().Fields() {
		var spell spelling
		if field.Leaf() && !field.Repeated() {
			spell = spellingOf(field.Type())
		}
		if spell == nil {
			return f.Errorf(Place{Column: field.Name()}, "not a column of single numbers, times or texts; export the file without it")
		}
		if f.options.Decimal == Comma && field.Type().Kind() != parquet.ByteArray {
			withPoint := spell
			spell = func(v parquet.Value) string { return withComma(withPoint(v)) }
		}
		row.Cells, spellings = append(row.Cells, field.Name()), append(spellings, spell)
	}
	if !yield(row) {
		return nil
	}
	reader := parquet.NewReader(file)
	defer func() { _ = reader.Close() }()
	buffer := make([]parquet.Row, 64)
	for {
		n, err := reader.ReadRows(buffer)
		for _, values := range buffer[:n] {
			row.Line++
			clear(row.Cells)
			for _, value := range values {
				if !value.IsNull() {
					row.Cells[value.Column()] = spellings[value.Column()](value)
				}
			}
			if !yield(row) {
				return nil
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// spelling writes a value as a cell.
type spelling func(parquet.Value) string

// spellingOf returns nil for a type that has no spelling.
func spellingOf(t parquet.Type) spelling {
	if logical := t.LogicalType(); logical != nil {
		switch logical := logical.Value.(type) {
		case *format.DateType:
			return func(v parquet.Value) string { return time.Unix(int64(v.Int32())*86400, 0).UTC().Format(time.DateOnly) }
		case *format.TimestampType:
			return spellTicks(logical.Unit, ISO)
		case *format.TimeType:
			return spellTicks(logical.Unit, "15:04:05.999999")
		case *format.DecimalType:
			return spellDecimal(int(logical.Scale))
		case *format.IntType:
			if !logical.IsSigned {
				return func(v parquet.Value) string {
					if v.Kind() == parquet.Int32 {
						return strconv.FormatUint(uint64(v.Uint32()), 10)
					}
					return strconv.FormatUint(v.Uint64(), 10)
				}
			}
		}
	}
	switch t.Kind() {
	case parquet.Boolean, parquet.Int32, parquet.Int64, parquet.ByteArray:
		return parquet.Value.String
	case parquet.Float:
		return func(v parquet.Value) string { return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32) }
	case parquet.Double:
		return func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }
	default:
		return nil
	}
}

func spellTicks(unit format.TimeUnit, pattern string) spelling {
	perSecond := int64(time.Second / unit.Value.Duration())
	return func(v parquet.Value) string {
		ticks := v.Int64()
		return time.Unix(ticks/perSecond, ticks%perSecond*(1e9/perSecond)).UTC().Format(pattern)
	}
}

func spellDecimal(scale int) spelling {
	const maxScale = 76 // of a 256-bit decimal, the widest that engines write
	if scale < 0 || scale > maxScale {
		return nil
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(v parquet.Value) string {
		units := new(big.Int)
		switch v.Kind() {
		case parquet.Int32:
			units.SetInt64(int64(v.Int32()))
		case parquet.Int64:
			units.SetInt64(v.Int64())
		default:
			raw := v.ByteArray() // big-endian two's complement
			if units.SetBytes(raw); len(raw) > 0 && raw[0] >= 0x80 {
				units.Sub(units, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
			}
		}
		return new(big.Rat).SetFrac(units, divisor).FloatString(scale)
	}
}
