package logical

import (
	"slices"

	"github.com/joinsql/joinsql/planner/joinspec"
)

// HintsOn returns the hints that apply to n as an input of a join: those below it with no other join between.
func HintsOn(n Node) []*joinspec.Hint {
	switch n := n.(type) {
	case *Hinted:
		return slices.Concat(n.Hints, HintsOn(n.Input))
	case *Computed:
		return HintsOn(n.Original)
	case *With:
		return HintsOn(n.Body)
	}
	if inputs := n.Inputs(); len(inputs) == 1 {
		return HintsOn(inputs[0])
	}
	return nil
}
