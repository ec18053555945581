// Package batch runs several steps in one call.
package batch

import (
	"encoding/json"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/fanout"
	"tabwire/broker/internal/page"
)

const (
	maxSteps = 200
	// maxParallelSteps keeps one batch from taking the whole browser.
	maxParallelSteps = 5
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler { return []page.Handler{page.Handle(api.Batch, batch)} }

func batch(c *page.Call, p api.BatchParams) (api.BatchResult, error) {
	requests, err := checkSteps(c, p)
	if err != nil {
		return api.BatchResult{}, err
	}
	results, errs := make([]api.StepResult, len(requests)), make([]error, len(requests))
	if p.Parallel {
		fanout.Do(len(requests), maxParallelSteps, func(_, i int) { results[i], errs[i] = runStep(c, requests[i]) })
	} else {
		for i, request := range requests {
			if results[i], errs[i] = runStep(c, request); errs[i] != nil {
				results = results[:i+1]
				break
			}
		}
	}
	for i, err := range errs {
		if err != nil {
			return api.BatchResult{Steps: results}, atStep(err, i, p.Steps[i])
		}
	}
	return api.BatchResult{Steps: results}, nil
}

// checkSteps finds a typo in the last step before the first has changed anything.
func checkSteps(c *page.Call, p api.BatchParams) ([]*api.Decoded, error) {
	switch {
	case len(p.Steps) == 0:
		return nil, fault.New(fault.InvalidParams, "a batch needs a step")
	case len(p.Steps) > maxSteps:
		return nil, fault.New(fault.TooLarge, "a batch has at most %d steps, not %d", maxSteps, len(p.Steps)).WithHint("Split it.")
	}
	var requests []*api.Decoded
	for i, step := range p.Steps {
		request, err := step.Decode()
		if err != nil {
			return nil, atStep(err, i, step)
		}
		if p.Parallel && request.Op.Changes {
			return nil, atStep(fault.New(fault.InvalidParams, "it changes things, so it cannot run in parallel").WithHint("Leave out `parallel`."), i, step)
		}
		for _, scope := range request.Scopes() {
			if err := c.RequireScope(scope); err != nil {
				return nil, atStep(err, i, step)
			}
		}
		requests = append(requests, request)
	}
	return requests, nil
}

func runStep(c *page.Call, request *api.Decoded) (api.StepResult, error) {
	step := api.StepResult{Op: request.Op.Name}
	result, err := c.RunDecoded(request)
	if err != nil {
		return step, err
	}
	step.Result, err = json.Marshal(result)
	step.OK, step.Shown = err == nil, result.Text()
	return step, err
}

func atStep(err error, index int, step api.Step) error {
	return fault.From(err).Within("step %d (%.40s)", index+1, step.Op)
}
