// Package eval runs the agent's JavaScript.
package eval

import (
	"encoding/json"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler { return []page.Handler{page.Handle(api.Eval, eval)} }

func eval(c *page.Call, p api.EvalParams) (api.EvalResult, error) {
	var value json.RawMessage
	var err error
	if p.Target == "" {
		value, err = page.Evaluate(c, p.JS)
	} else {
		var found page.Found
		if found, err = page.Await(c, api.Target(p.OptionalTarget)); err == nil {
			value, err = found.Evaluate(p.JS)
		}
	}
	if err != nil {
		return api.EvalResult{}, err
	}
	return transfer.DeliverValue(c, value, p.File)
}
