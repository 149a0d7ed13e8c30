package warehouse

// SetFault makes f decide whether each change to a file fails, until restore is called.
func SetFault(f func() error) (restore func()) {
	old := fault
	fault = f
	return func() { fault = old }
}
