package function

import "github.com/joinsql/joinsql/types"

// Aggregate is a function of a group of rows. Each also serves as a window function.
type Aggregate struct {
	Info
	Resolve Resolver
	// Empty gives the result over no rows. If it is nil, that is NULL.
	Empty func(result types.Type) types.Value
	// Combine names the aggregate that merges this one's results over parts of a
	// group, as sum does for count, or is empty if there is none.
	Combine string
	// IgnoresDuplicates holds for min and max, which DISTINCT does not change.
	IgnoresDuplicates bool
}

// EmptyValue returns the result over no rows.
func (a *Aggregate) EmptyValue(result types.Type) types.Value {
	if a.Empty == nil {
		return types.NullOf(result)
	}
	return a.Empty(result)
}
