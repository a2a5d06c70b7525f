// Package e2e holds the tests that run the whole product, through the Go API or the built commands,
// and compare it with outside judges.
package e2e
