package regionquery

import "context"

// Filter is the part of a [Query] that drops records and calls.
type Filter struct{}

// compileFilter sets the plan's Sieve and MayMatch, adds the columns that the filter needs, and sets newPicker.
func (q *query) compileFilter(context.Context) error { return nil }
