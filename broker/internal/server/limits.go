package server

import "time"

// Before a token is checked. The handshake's own time and size are bounded in package tunnel.
const (
	// MaxHandshakes is how many TCP connections may be unauthenticated at once. One more
	// ends the oldest from the busiest address, so a flood cannot keep a quick, valid login out.
	MaxHandshakes = 128
	// An address that failed MaxFailedLogins times within failedLoginWindow has its further
	// failures answered after FailedLoginDelay. A valid login is never delayed or refused.
	MaxFailedLogins   = 10
	failedLoginWindow = time.Minute
	FailedLoginDelay  = time.Second
	// maxFailingAddresses bounds the memory of failed logins.
	maxFailingAddresses = 1024
)

// For each owner, so that one cannot starve the rest.
const (
	// maxTunnels leaves room for tunnels that died unnoticed. One more ends the oldest.
	maxTunnels = 16
	// MaxStreams counts calls and held sessions.
	MaxStreams = 512
	// maxCDPClients is low because each may have tens of megabytes waiting for it.
	maxCDPClients = 16
	// maxBufferedBytes bounds the memory of running requests, and again that of kept results.
	maxBufferedBytes = 64 << 20
	// maxSpooledBytes bounds the files of running requests, and again those of kept results.
	maxSpooledBytes = 4 << 30

	// maxKeptResults is how many results wait for a client that lost its connection, each for keptResultAge.
	maxKeptResults = 256
	keptResultAge  = 10 * time.Minute
	// maxForgottenIDs is how many ids of dropped results are remembered, so that they never run again.
	maxForgottenIDs = 4096
	maxCallIDLength = 64
)

const (
	// doneTimeout is how long a client may take to read a response's tail and say so.
	doneTimeout = 2 * time.Minute
	// drainTimeout is how long a stopping broker lets cancelled calls answer.
	drainTimeout = 2 * time.Second
)
