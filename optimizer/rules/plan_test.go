package rules_test

import (
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/joinsql/joinsql/tests/plantest"
)

func TestPlans(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, plantest.Run)
	})
}
