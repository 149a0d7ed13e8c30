package types

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	dates := []int32{math.MinInt32 + 7, math.MaxInt32 - 7}
	for i := range int32(daysPerEra + 1) {
		dates = append(dates, i-daysPerEra/2, int32(r.Int64N(4e9)-2e9))
	}
	for _, days := range dates {
		want := time.Unix(int64(days)*86400, 0).UTC()
		year, month, day := CivilFromDays(days)
		back, ok := MakeDate(year, month, day)
		weekYear, week := ISOWeek(days)
		wantYear, wantWeek := want.ISOWeek()
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || !ok || back != days ||
			(Weekday(days)+1)%7 != int(want.Weekday()) || DayOfYear(days) != want.YearDay() || weekYear != wantYear || week != wantWeek {
			t.Fatalf("day %d is %d-%d-%d, week %d of %d; want %v", days, year, month, day, week, weekYear, want)
		}
	}
}

func TestZoneIDs(t *testing.T) {
	for id, minutes := range map[string]int64{
		"UTC": 0, "Z": 0, "+8": 480, "+08:00": 480, "-3:30": -210, "+05:3": 303, "-0330": -210, "GMT+8": 480,
		"UTC-01:00": -60, "+010000": 60, "Asia/Kolkata": 330, "PST": -480, "EST": -300, "Etc/GMT+8": -480, "GMT0": 0,
	} {
		zone, err := LoadZone(id)
		if err != nil || zone.Offset(0) != minutes*MicrosPerMinute || zone.String() != id {
			t.Errorf("%s: %+v, %v; want %d minutes", id, zone, err, minutes)
		}
	}
	for _, id := range []string{"", "8", "+19", "+1:60", "+123", "Local", "Mars/Olympus", "Asia", "Asia/../UTC", "GMT+"} {
		if _, err := LoadZone(id); err == nil {
			t.Errorf("%q was accepted", id)
		}
	}
}

func TestGapsAndOverlaps(t *testing.T) {
	zone, err := LoadZone("America/Los_Angeles")
	if err != nil {
		t.Fatal(err)
	}
	for local, want := range map[string]string{
		"2024-03-10 01:59:59": "2024-03-10 09:59:59", "2024-03-10 02:30:00": "2024-03-10 10:30:00",
		"2024-03-10 03:00:00": "2024-03-10 10:00:00", "2024-11-03 01:30:00": "2024-11-03 08:30:00",
		"2024-11-03 02:00:00": "2024-11-03 10:00:00", "2124-07-01 00:00:00": "2124-07-01 07:00:00",
	} {
		instant, _ := ParseTimestamp([]byte(local), zone)
		if got := IntValue(Timestamp, instant).String(); got != want {
			t.Errorf("%s in Los Angeles is %s, want %s", local, got, want)
		}
	}
}

func TestRegionTablesAgreeWithPackageTime(t *testing.T) {
	for _, id := range []string{"America/Los_Angeles", "Africa/Cairo", "Africa/Casablanca", "Australia/Lord_Howe", "Pacific/Apia"} {
		zone, err := LoadZone(id)
		if err != nil {
			t.Fatal(err)
		}
		for instant := int64(-400 * MicrosPerDay); instant < 1<<52+400*MicrosPerDay; instant += 25 * MicrosPerHour {
			if _, want := time.UnixMicro(instant).In(zone.region.location).Zone(); zone.Offset(instant) != int64(want)*MicrosPerSecond {
				t.Fatalf("%s at %d has the offset %d, want %d s", id, instant, zone.Offset(instant), want)
			}
		}
	}
}
