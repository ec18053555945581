// Package batch runs several steps in one call.
package batch

import (
	"encoding/json"
	"slices"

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
	var outcomes []page.StepOutcome
	if p.Parallel {
		outcomes = make([]page.StepOutcome, len(requests))
		fanout.Do(len(requests), maxParallelSteps, func(_, i int) { outcomes[i].Result, outcomes[i].Err = c.RunDecoded(requests[i]) })
	} else {
		outcomes = runInTurn(c, requests)
	}
	result := api.BatchResult{Steps: make([]api.StepResult, len(outcomes))}
	for i, outcome := range outcomes {
		step := &result.Steps[i]
		if step.Op = requests[i].Op.Name; outcome.Err == nil {
			step.Result, outcome.Err = json.Marshal(outcome.Result)
			step.OK, step.Shown = outcome.Err == nil, outcome.Result.Text()
		}
		if outcome.Err != nil && err == nil {
			err = atStep(outcome.Err, i, p.Steps[i])
		}
	}
	return result, err
}

// runInTurn stops after the first failure.
func runInTurn(c *page.Call, requests []*api.Decoded) (outcomes []page.StepOutcome) {
	for futile := false; len(outcomes) < len(requests); {
		ahead := &page.Lookahead{Futile: futile}
		if !futile {
			ahead.Steps = requests[len(outcomes)+1:]
			if other := slices.IndexFunc(ahead.Steps, func(step *api.Decoded) bool { return step.Tab != requests[len(outcomes)].Tab }); other >= 0 {
				ahead.Steps = ahead.Steps[:other]
			}
		}
		result, err := c.RunAhead(requests[len(outcomes)], ahead)
		outcomes, futile = append(append(outcomes, page.StepOutcome{Result: result, Err: err}), ahead.Done...), ahead.Futile
		if err != nil || outcomes[len(outcomes)-1].Err != nil {
			break
		}
	}
	return outcomes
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

func atStep(err error, index int, step api.Step) error {
	return fault.From(err).Within("step %d (%.40s)", index+1, step.Op)
}
