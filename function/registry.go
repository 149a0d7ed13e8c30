package function

// Registry holds the declared functions by each of their lower-case names.
type Registry struct {
	Scalars    map[string]*Scalar
	Aggregates map[string]*Aggregate
	Windows    map[string]*Window
	Generators map[string]*Generator
}
