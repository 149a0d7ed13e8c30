package parquet

import (
	"cmp"

	"github.com/joinsql/joinsql/storage"
	"github.com/joinsql/joinsql/types"
	"github.com/joinsql/joinsql/vector"
)

// Spark before 3.0, and later in its LEGACY mode, counts days in the hybrid calendar.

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
		days[i] = storage.RebaseDay(day)
	}
	return nil
}

func timestampRebaser(convert converter, zone *types.Zone) converter {
	standard := storage.StandardOffset(zone)
	return func(out *vector.Vector, in stored) error {
		if convert == nil {
			copy(vector.Values[uint8](out), in.data)
		} else if err := convert(out, in); err != nil {
			return err
		}
		instants := vector.Values[int64](out)
		for i, instant := range instants {
			if instant < storage.FirstExactInstant {
				instants[i] = zone.ToUTC(storage.RebaseTime(instant + standard))
			}
		}
		return nil
	}
}
