// Package remote reads stores and input files over HTTP and from S3.
//
//	https://host/prefix                  any server that honours Range
//	https://user:password@host/prefix    the same with basic authentication
//	https://host/prefix?token=...        the query goes with every request
//	s3://bucket/prefix                   credentials, region and endpoint as the AWS SDK finds them
//
// A read gives bytes of one version of a file, or an error. Credentials go only to the host that they were given
// for, and never appear in errors.
//
// A request is abandoned after 15 seconds without progress. Broken connections, stalls and statuses that say
// "later" are tried five times in all, with growing pauses.
//
// The package does no work at start-up, because every local lookup links it.
package remote

import (
	"errors"
	"time"
)

// ErrChanged means that a file was replaced between two requests for it.
var ErrChanged = errors.New("the file changed while it was being read; run the command again")

// Options says how to reach a URL.
type Options struct {
	// NoSignRequest reads from S3 anonymously, without looking for credentials.
	NoSignRequest bool

	// Zero means defaultStall and defaultPause.
	stall, pause time.Duration
}
