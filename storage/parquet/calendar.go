package parquet

import (
	"cmp"

	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Spark before 3.0, and later in its LEGACY mode, counts days in a calendar that is
// Julian before 1582-10-15. Such values are rebased so that they show the same date.
const (
	firstGregorianDay = -141427
	// Before 1900 that calendar also gives every zone its present standard offset.
	firstExactInstant = -25567 * types.MicrosPerDay
)

// rebaser returns the conversion of a leaf followed by the rebasing of its
// values, or nil if they need none. zone stands in for a writer's that is not recorded.
func (m *footer) rebaser(l *leaf, zone *types.Zone) converter {
	marker, since := "legacyDateTime", "3.0.0"
	if l.physical == physicalInt96 {
		marker, since = "legacyINT96", "3.1.0"
	}
	version, bySpark := m.spark["version"]
	if _, marked := m.spark[marker]; !marked && (!bySpark || version >= since) {
		return nil
	}
	switch l.typ.Kind {
	case types.KindDate:
		return rebaseDates
	case types.KindTimestamp:
		if recorded, err := types.LoadZone(m.spark["timeZone"]); err == nil {
			zone = recorded
		}
		return timestampRebaser(l.convert, cmp.Or(zone, types.UTC))
	}
	return nil
}

func rebaseDates(out *vector.Vector, in stored) error {
	days := vector.Values[int32](out)
	copy(vector.Values[uint8](out), in.data)
	for i, day := range days {
		days[i] = rebaseDay(day)
	}
	return nil
}

func timestampRebaser(convert converter, zone *types.Zone) converter {
	const january, july = 20089 * types.MicrosPerDay, 20270 * types.MicrosPerDay // of 2025
	standard := min(zone.Offset(january), zone.Offset(july))
	return func(out *vector.Vector, in stored) error {
		if convert == nil {
			copy(vector.Values[uint8](out), in.data)
		} else if err := convert(out, in); err != nil {
			return err
		}
		instants := vector.Values[int64](out)
		for i, instant := range instants {
			if instant < firstExactInstant {
				day, clock := types.SplitDay(instant + standard)
				instants[i] = zone.ToUTC(int64(rebaseDay(day))*types.MicrosPerDay + clock)
			}
		}
		return nil
	}
}

// rebaseDay returns the Gregorian day with the year, month and day of a Julian
// one. A leap day that the Gregorian calendar lacks becomes March 1.
func rebaseDay(day int32) int32 {
	if day >= firstGregorianDay {
		return day
	}
	const julianMarchOfYearZero = -719470
	sinceMarch := int64(day) - julianMarchOfYearZero
	year := types.FloorDiv(4*sinceMarch+3, 1461) // years that start in March
	dayOfYear := sinceMarch - types.FloorDiv(1461*year, 4)
	return int32(types.DaysFromCivil(int(year), 3, 1) + dayOfYear)
}
