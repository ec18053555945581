package snapshot

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

// query is extension/page/find.js's Query.
type query struct {
	Role    string    `json:"role"`
	Name    string    `json:"name"`
	Phrases api.Pairs `json:"phrases"`
	Exact   bool      `json:"exact"`
	Scope   int       `json:"scope"`
	Skip    int       `json:"skip"`
	Limit   int       `json:"limit"`
}

// frameMatches is what one frame has.
type frameMatches struct {
	api.Found
	frame page.Slot
}

func (m frameMatches) hasVisible() bool { return m.Total > 0 && m.Matches[0].Visible }

func find(c *page.Call, p api.FindParams) (found api.Found, err error) {
	q, err := queryOf(p)
	if err != nil {
		return found, err
	}
	if err := checkValue(p); err != nil {
		return found, err
	}
	// An action waits for its target, as its own operation would.
	err = outline.TryOrWait(c, p.Action != "" || c.Request.Timeout != 0, func() error {
		found, err = search(c, p, q)
		return err
	})
	if err != nil || p.Action == "" {
		return found, err
	}
	if p.Nth == nil && found.Total > 1 {
		var lines []string
		for _, match := range found.Matches {
			lines = append(lines, match.Line)
		}
		return found, fault.New(fault.Ambiguous, "%d elements match: %s", found.Total, strings.Join(lines, ", "))
	}
	result, err := c.Run(actionStep(p, found.Matches[0].Ref))
	if err != nil {
		return found, err
	}
	found.Report = result.Text()
	found.Action, err = json.Marshal(result)
	return found, err
}

func queryOf(p api.FindParams) (query, error) {
	q := query{Role: strings.TrimSpace(p.Role), Name: strings.TrimSpace(p.Name), Exact: p.Exact, Limit: p.Limit}
	// The text comes last, because it may be that of something inside the element.
	q.Phrases = slices.DeleteFunc(api.Pairs{
		{Key: "testid", Value: p.TestID}, {Key: "label", Value: p.Label}, {Key: "placeholder", Value: p.Placeholder},
		{Key: "alt", Value: p.Alt}, {Key: "title", Value: p.Title}, {Key: "text", Value: p.Text},
	}, func(phrase api.Pair) bool { return strings.TrimSpace(phrase.Value) == "" })
	if q.Role == "" && q.Name == "" && len(q.Phrases) == 0 {
		return q, fault.New(fault.InvalidParams, "find: there is nothing to look for").
			WithHint("Give text, role, name, label, placeholder, alt, title or testid.")
	}
	if p.Nth != nil {
		q.Limit = 1
	}
	return q, nil
}

func (q query) String() string {
	var conditions []string
	for _, condition := range append(api.Pairs{{Key: "role", Value: q.Role}, {Key: "name", Value: q.Name}}, q.Phrases...) {
		if condition.Value != "" {
			conditions = append(conditions, fmt.Sprintf("%s=%.80q", condition.Key, condition.Value))
		}
	}
	return strings.Join(conditions, " ")
}

// valueParam names the parameter in which an action's operation takes find's value.
func valueParam(action string) string {
	switch action {
	case "fill", "type":
		return "text"
	case "select":
		return "option"
	}
	return ""
}

func checkValue(p api.FindParams) error {
	if needsValue := valueParam(p.Action) != ""; needsValue != (p.Value != nil) {
		return fault.New(fault.InvalidParams, "find: value goes with the actions fill, type and select, and they need it").
			WithHint(`Example: {"label": "Email", "action": "fill", "value": "a@example.test"}`)
	}
	return nil
}

func actionStep(p api.FindParams, ref string) api.Step {
	params := api.Pairs{{Key: "target", Value: ref}}
	if p.Value != nil {
		params = append(params, api.Pair{Key: valueParam(p.Action), Value: *p.Value})
	}
	op := p.Action
	if op == "uncheck" {
		op, params = api.Check.Name, append(params, api.Pair{Key: "off", Value: "true"})
	}
	raw, _ := params.MarshalJSON() // Strings always marshal.
	return api.Step{Op: op, Params: raw}
}

func search(c *page.Call, p api.FindParams, q query) (api.Found, error) {
	scope, err := outline.ScopeOf(c, api.OptionalTarget{Target: p.Target})
	if err != nil {
		return api.Found{}, err
	}
	q.Scope = scope.Number
	frames, err := matchesByFrame(c, scope.Frame, q, p.Target == "")
	if err != nil {
		return api.Found{}, err
	}
	var all api.Found
	for _, matches := range frames {
		all.Total += matches.Total
		all.Matches = append(all.Matches, matches.Matches[:min(len(matches.Matches), q.Limit-len(all.Matches))]...)
	}
	if all.Total == 0 {
		return all, fault.New(fault.NotFound, "nothing matches %s", q)
	}
	if p.Nth != nil {
		all.Matches, err = nthMatch(c, frames, q, *p.Nth, all.Total)
	}
	return all, err
}

// matchesByFrame leaves out the frames that have only hidden matches, if another has a visible one.
func matchesByFrame(c *page.Call, first *page.Frame, q query, everywhere bool) ([]frameMatches, error) {
	frames, err := outline.Gather(c, first, everywhere, func(frame *page.Frame) (frameMatches, error) {
		matches := frameMatches{frame: frame.Slot}
		err := frame.Call("find.js", "find", &matches.Found, q)
		return matches, err
	})
	if slices.ContainsFunc(frames, frameMatches.hasVisible) {
		frames = slices.DeleteFunc(frames, func(m frameMatches) bool { return !m.hasVisible() })
	}
	return frames, err
}

func nthMatch(c *page.Call, frames []frameMatches, q query, nth, total int) ([]api.Match, error) {
	q.Skip = nth
	if nth < 0 {
		q.Skip += total
	}
	for _, matches := range frames {
		if q.Skip >= 0 && q.Skip < matches.Total {
			frame, err := page.Open(c, matches.frame)
			if err != nil {
				return nil, err
			}
			var found api.Found
			if err := frame.Call("find.js", "find", &found, q); err != nil || len(found.Matches) > 0 {
				return found.Matches, err
			}
		}
		q.Skip -= matches.Total
	}
	return nil, fault.New(fault.NotFound, "nth is %d, and %s has only %s", nth, q, api.Count(total, "result")).
		WithHint("nth counts from 0, and -1 is the last.")
}
