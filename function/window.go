package function

// Window is a function of a row's place in its partition, such as rank or lag.
type Window struct {
	Info
	Kind    WindowKind
	Resolve Resolver
	// NeedsOrder says that the window must have an ORDER BY.
	NeedsOrder bool
	// Framed says that the function reads its frame, as nth_value does and rank does not.
	Framed bool
	// NullTreatment says that a call may have IGNORE NULLS or RESPECT NULLS.
	NullTreatment bool
}

// WindowKind tells the window operator what to compute.
type WindowKind uint8

// The window functions.
const (
	RowNumber WindowKind = iota
	Rank
	DenseRank
	PercentRank
	CumeDist
	Ntile
	Lag
	Lead
	NthValue
)
