package types

import (
	"math"
	"testing"
)

// parseAs returns the text of what s parses to, or NULL.
func parseAs(t Type, s []byte) string {
	var n int64
	var ok bool
	switch t.Kind {
	case KindBigInt:
		n, ok = ParseInt(s)
	case KindInt:
		n, ok = ParseIntLenient(s)
	case KindBoolean:
		if b, ok := ParseBool(s); ok {
			return BoolValue(b).String()
		}
	case KindFloat, KindDouble:
		if f, ok := ParseFloat(s, 8*t.Physical().Width()); ok {
			return FloatValue(t, f).String()
		}
	case KindDecimal:
		if v, status := ParseDecimal(s, int(t.Precision), int(t.Scale)); status == Parsed {
			return DecimalValue(t, v).String()
		}
	case KindDate:
		days, valid := ParseDate(s)
		n, ok = int64(days), valid
	case KindTimestamp:
		n, ok = ParseTimestamp(s, UTC)
	case KindTimestampNTZ:
		n, ok = ParseTimestampNTZ(s)
	default:
		n, ok = ParseInterval(s, t)
	}
	if !ok {
		return "NULL"
	}
	return IntValue(t, n).String()
}

var textCases = []struct {
	t         Type
	parsed    map[string]string
	malformed []string
}{
	{BigInt, map[string]string{" +12\t": "12", "-9223372036854775808": "-9223372036854775808"},
		[]string{"", "-", "1.0", "9223372036854775808", "18446744073709551617", "1 2"}},
	{Int, map[string]string{"12.9": "12", "-.5": "0", "3.": "3"}, []string{"1e3", "1.2.3", "1.x"}},
	{Boolean, map[string]string{" YES ": "true", "f": "false"}, []string{"on", ""}},
	{Double, map[string]string{
		"1e7": "1.0E7", "1234567": "1234567.0", ".0001": "1.0E-4", "-0": "-0.0", "1.5d": "1.5", "-INF": "-Infinity", "nan": "NaN",
		"1e999": "Infinity", "5e-324": "4.9E-324", "0x1p3": "8.0", "0.30000000000000004": "0.30000000000000004",
	}, []string{".", "1_0", "1,5", "1e", "-", "0x10", "infd"}},
	{Float, map[string]string{"1.1": "1.1", "1e10": "1.0E10", "1e39": "Infinity"}, nil},
	{Decimal(4, 2), map[string]string{"1.005": "1.01", "-.005": "-0.01", "1E1": "10.00", "1e-9": "0.00", "0e99": "0.00"},
		[]string{"99.995", "1e99", "x", "1.5d"}},
	{Date, map[string]string{
		"2024": "2024-01-01", "2024-3": "2024-03-01", "2024-2-29Tx": "2024-02-29", "-0044-03-15": "-0044-03-15", "12345-1-1": "+12345-01-01",
	}, []string{"2023-02-29", "2024-0:-01", "2024-03,01", "2024-03-011", "20240301", "24-03-01", "2024-03 x", "2024-03-01x", "2024-", "9999999-01-01"}},
	{Timestamp, map[string]string{
		"2024-03-01T10:00:00.120+08:00": "2024-03-01 02:00:00.12", "2024-3-1 1": "2024-03-01 01:00:00",
		"1969-12-31 23:59:59.9999999Z": "1969-12-31 23:59:59.999999", "2024-03-01 08:00:00 Asia/Shanghai": "2024-03-01 00:00:00",
	}, []string{"2024-03-01 24:00:00", "2024-03-01T", "2024-03-01 10:00Z", "2024-03-01 10:00:00 x", "300000-01-01", "2024/03/01"}},
	{TimestampNTZ, map[string]string{"2024-03-01 10:00:00+08:00": "2024-03-01 10:00:00"}, []string{"10:00:00"}},
	{YearMonth, map[string]string{"-1-2": "INTERVAL '-1-2' YEAR TO MONTH", "interval -'-1-2' year  to month": "INTERVAL '1-2' YEAR TO MONTH"},
		[]string{"1-12", "1", "INTERVAL '1-2' YEAR", "178956971-0"}},
	{DayTime, map[string]string{"1 2:3:4.5": "INTERVAL '1 02:03:04.5' DAY TO SECOND"}, []string{"1 24:00:00", "1 2", "106751992 0:0:0"}},
	{Interval(Hour, Minute), map[string]string{"-100:5": "INTERVAL '-100:05' HOUR TO MINUTE"}, []string{"1:2.5"}},
}

func TestParseAndFormat(t *testing.T) {
	for _, c := range textCases {
		for text, want := range c.parsed {
			if got := parseAs(c.t, []byte(text)); got != want {
				t.Errorf("%q as %v = %s, want %s", text, c.t, got, want)
			}
		}
		for _, text := range c.malformed {
			if got := parseAs(c.t, []byte(text)); got != "NULL" {
				t.Errorf("%q as %v = %s, want no value", text, c.t, got)
			}
		}
	}
}

// FuzzTextRoundTrip checks that whatever parses prints as text that parses to the same value.
func FuzzTextRoundTrip(f *testing.F) {
	for _, c := range textCases {
		for text := range c.parsed {
			f.Add([]byte(text))
		}
	}
	f.Fuzz(func(t *testing.T, s []byte) {
		for _, c := range textCases {
			if text := parseAs(c.t, s); text != "NULL" && parseAs(c.t, []byte(text)) != text {
				t.Errorf("%q as %v prints as %s, which reads back as %s", s, c.t, text, parseAs(c.t, []byte(text)))
			}
		}
	})
}

func TestPerRowTextDoesNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 256)
	number, stamp, junk := []byte("12345.678901234567890123"), []byte("2024-03-01 10:00:00.5 Europe/Paris"), []byte("1x")
	allocs := testing.AllocsPerRun(10, func() {
		f, _ := ParseFloat(number, 64)
		ParseFloat(junk, 64)
		v, _ := ParseDecimal(number, 38, 20)
		instant, _ := ParseTimestamp(stamp, UTC)
		DecimalFromFloat(DecimalToFloat(v, 20), 38, 20)
		AppendTimestamp(AppendDecimal(AppendFloat(buf, f, 64), v, 20), instant)
	})
	if allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestIntervalUnits(t *testing.T) {
	for text, want := range map[string]string{
		"1 day 2 hours": "INTERVAL '1 02' DAY TO HOUR", "interval 2 Weeks": "INTERVAL '14' DAY", "1 year - 1 month": "INTERVAL '0-11' YEAR TO MONTH",
		"-1.5 seconds 1 microsecond": "INTERVAL '-01.499999' SECOND",
		"":                           "NULL", "1": "NULL", "1.5 days": "NULL", "1 month 1 day": "NULL", "1 eon": "NULL", "999999999 years": "NULL",
	} {
		if v, err := ParseIntervalUnits(text); v.String() != want || (err != nil) != v.IsNull() {
			t.Errorf("%q = %v, %v; want %s", text, v, err, want)
		}
	}
}

func TestValueText(t *testing.T) {
	pair := NestedValue(Struct(Field{"a", Date}, Field{"b", Binary}), []Value{IntValue(Date, 1), BytesValue(Binary, "A")})
	for _, c := range []struct {
		v         Value
		text, sql string
	}{
		{Value{}, "NULL", "NULL"},
		{StringValue("it's\n\x1b"), "it's\n\x1b", `'it\'s\n\u001B'`},
		{FloatValue(Float, math.NaN()), "NaN", "CAST('NaN' AS FLOAT)"},
		{NestedValue(Array(BigInt), []Value{IntValue(BigInt, 1), NullOf(BigInt)}), "[1, null]", "array(1L, NULL)"},
		{NestedValue(Map(Boolean, pair.Type), []Value{BoolValue(true), pair}), "{true -> {1970-01-02, A}}",
			"map(true, named_struct('a', DATE '1970-01-02', 'b', X'41'))"},
	} {
		if c.v.String() != c.text || c.v.SQL() != c.sql {
			t.Errorf("got %s and %s, want %s and %s", c.v, c.v.SQL(), c.text, c.sql)
		}
	}
}
