package read

import (
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

const (
	sweepModule  = "table/sweep.js"
	maxSweptRows = 100_000
	// sweepSlice is how long the page scrolls before it answers, and sweepReserve the time kept for its last step and the result.
	sweepSlice   = 250 * time.Millisecond
	sweepReserve = 2 * time.Second
)

// sweep reads a grid whole, or as far as the call's deadline allows.
func sweep(c *page.Call, scope outline.Scope, query any, rows *api.Rows) error {
	if err := scope.Frame.Call(sweepModule, "beginSweep", nil, scope.Number, maxSweptRows); err != nil {
		return err
	}
	defer scope.Frame.Tidy(sweepModule, "endSweep")
	for done := false; !done && rows.Stopped == ""; {
		if err := scope.Frame.Call(sweepModule, "continueSweep", &done, sweepSlice.Milliseconds()); err != nil {
			return err
		}
		if !done && page.MillisLeft(c) < sweepReserve.Milliseconds() {
			rows.Stopped = "at the call's `timeout`"
		}
	}
	err := scope.Frame.Call("table/read.js", "readSwept", rows, query)
	if rows.Total >= maxSweptRows {
		rows.Stopped = "at its limit"
	}
	return err
}
