package wait

import (
	"cmp"
	"errors"
	"fmt"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxSeenRunes is enough of an element's text to see why it did not match.
const maxSeenRunes = 200

func assert(c *page.Call, p api.AssertParams) (api.Done, error) {
	if err := checkAssertion(p); err != nil {
		return api.Done{}, err
	}
	defer c.Tab.Pin()()
	last, err := untilMet(c, func() (Finding, error) {
		finding, err := look(c, p)
		if page.IsOutOfReach(err) || errors.Is(err, page.ErrDetached) {
			return Finding{Unmet: err.Error()}, nil
		}
		return finding, err
	})
	if fault.Is(err, fault.Timeout) && last.Unmet != "" {
		return api.Done{}, fault.New(fault.AssertionFailed, "%s", last.Unmet)
	}
	return api.Done{Message: api.OneLine("holds " + last.Target)}, err
}

func checkAssertion(p api.AssertParams) error {
	_, isRef := page.ParseRef(p.Target)
	var problem string
	switch {
	case p == api.AssertParams{}:
		return fault.New(fault.InvalidParams, "there is nothing to check").WithHint("Give target, text, gone, url or title.")
	case p.Target == "" && (p.State != "" || p.Value != nil || p.Counts()):
		problem = "state, value, count, min and max need a target"
	case !p.Counts():
	case isRef || p.Nth != nil || p.Value != nil:
		problem = "a count needs a selector, and neither nth nor value"
	case p.State == "hidden" || p.State == "detached":
		problem = "a count cannot be of " + p.State + " elements; give count 0"
	case p.Count != nil && (p.Min != nil || p.Max != nil):
		problem = "give count, or min and max"
	case p.Min != nil && p.Max != nil && *p.Min > *p.Max:
		problem = "min is above max"
	}
	if problem != "" {
		return fault.New(fault.InvalidParams, "%s", problem).WithHint("See `tabwire help assert`.")
	}
	return nil
}

func look(c *page.Call, p api.AssertParams) (Finding, error) {
	condition := p.Condition
	if p.Counts() {
		condition = api.Condition{URL: p.URL, Load: p.Load, JS: p.JS}
	}
	finding, err := Check(c, condition)
	switch {
	case err != nil:
		return finding, err
	case finding.Unmet != "":
		if p.Target != "" && !p.Counts() && p.Text+p.Gone != "" {
			if seen, err := read(c, p); err == nil {
				finding.Unmet += fmt.Sprintf("; it shows %q", api.Clip(api.OneLine(seen.Value), maxSeenRunes))
			}
		}
		return finding, nil
	case p.Counts():
		finding, err = checkCount(c, p)
	case p.Value != nil:
		finding.Unmet, err = checkValue(c, p)
	}
	if err == nil && finding.Unmet == "" && p.Title != "" {
		finding.Unmet, err = checkTitle(c, p.Title)
	}
	return finding, err
}

type reading struct {
	Label, Value string
	Secret       bool
}

func read(c *page.Call, p api.AssertParams) (seen reading, err error) {
	_, err = page.CallOn(c, api.Target(p.OptionalTarget), "condition.js", "readValue", &seen)
	return seen, err
}

func checkValue(c *page.Call, p api.AssertParams) (unmet string, err error) {
	switch seen, err := read(c, p); {
	case fault.Is(err, fault.NotFound):
		return err.Error(), nil
	case err != nil || seen.Value == *p.Value:
		return "", err
	case seen.Secret && *p.Value != "":
		// Comparing would let a token that may only read guess the secret.
		return "", fault.New(fault.WrongElement, "%s holds a secret, which cannot be compared", seen.Label).WithHint("Only an empty value can be asserted of it.")
	default:
		return fmt.Sprintf("%s holds %q, not %q", seen.Label, api.Clip(seen.Value, maxSeenRunes), api.Clip(*p.Value, maxSeenRunes)), nil
	}
}

func checkCount(c *page.Call, p api.AssertParams) (Finding, error) {
	wanted := page.Params{"state": cmp.Or(p.State, "visible"), "text": p.Text, "gone": p.Gone}
	counts, err := page.Gather(c, func(frame *page.Frame) (count int, err error) {
		err = frame.Call("condition.js", "countMeeting", &count, p.Target, wanted)
		return count, err
	})
	total := 0
	for _, count := range counts {
		total += count
	}
	seen := fmt.Sprintf("%q matches %s", api.Clip(p.Target, maxSeenRunes), api.Count(total, "element"))
	switch {
	case p.Count != nil && total != *p.Count:
		return Finding{Unmet: fmt.Sprintf("%s, not %d", seen, *p.Count)}, err
	case p.Min != nil && total < *p.Min:
		return Finding{Unmet: fmt.Sprintf("%s, fewer than %d", seen, *p.Min)}, err
	case p.Max != nil && total > *p.Max:
		return Finding{Unmet: fmt.Sprintf("%s, more than %d", seen, *p.Max)}, err
	}
	return Finding{Target: seen}, err
}

func checkTitle(c *page.Call, pattern string) (unmet string, err error) {
	main, err := page.Main(c)
	if err != nil {
		return "", err
	}
	var title string
	if err := main.Call("title.js", "titleOf", &title); err != nil || MatchesURL(pattern, title) {
		return "", err
	}
	return fmt.Sprintf("the title is %q", api.Clip(title, maxSeenRunes)), nil
}
