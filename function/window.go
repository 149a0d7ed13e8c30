package function

// Window is a function of a row's place in its partition, such as rank or lag.
type Window struct {
	Info
	Resolve Resolver
	// NeedsOrder says that the window must have an ORDER BY.
	NeedsOrder bool
	// Framed says that the function reads its frame, as nth_value does and rank does not.
	Framed bool
}
