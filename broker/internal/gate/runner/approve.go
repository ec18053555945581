package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// actionReserve is the most of a call's time that is kept from the wait for the person, to act in after a late yes.
const actionReserve = 3 * time.Second

// approve holds an action to the levels of its tab's sites, and asks the person where they chose that.
// The caller calls done when the action is over.
func (r *Runner) approve(c *session.Call) (done func(), err error) {
	done = func() {}
	if grant := c.Browser.Access().Grants[c.Caller.ID]; grant.ActsEverywhere() || gate.UseOf(c.Request) != gate.Acts {
		return done, nil
	}
	c.Ahead = nil // Each step is judged, and asked about, by itself.
	site, err := r.facts(c).PermitAction(sitesIn(c.Tab)...)
	if err != nil || site == "" {
		return done, err
	}
	asked, err := r.describe(c, site)
	if err != nil {
		return done, err
	}
	if err := awaitApproval(c, asked); err != nil {
		return done, err
	}
	done = func() { c.Browser.Tell(c.Caller.ID, "approval.end", asked) }
	// The page had all that time to put something else in the element's place, and the person to change the level.
	if _, err := r.facts(c).PermitAction(sitesIn(c.Tab)...); err != nil {
		return done, err
	}
	if now, err := r.describe(c, site); err != nil || now != asked {
		return done, fault.New(fault.StaleRef, "the page changed while the person was asked to let you %s, so nothing was done", asked.Action).
			WithHint("Take a `snapshot`, and call again.")
	}
	return done, c.Tab.Request(c, "approval.begin", asked, nil)
}

func sitesIn(tab *session.Tab) []string {
	sites := []string{tab.URL()}
	for _, frame := range tab.Frames() {
		sites = append(sites, frame.Site())
	}
	return sites
}

// approval is extension/worker/approvals.js's Approval.
type approval struct {
	ID     string `json:"id"`
	Action string `json:"action"`
	Site   string `json:"site"`
}

// describe gives the same id to the same action on the same elements, so that a yes serves a call that is made again.
func (r *Runner) describe(c *session.Call, site string) (approval, error) {
	params, err := json.Marshal(c.Request.Params)
	if err != nil {
		return approval{}, err
	}
	labels, err := labelsOf(page.Guard(c), params)
	if err != nil {
		return approval{}, err
	}
	action, _ := gate.Wording(c.Request, labels...)
	identity := fmt.Sprintf("%q", []any{c.Tab.ID, originAt(c.Tab.URL()), c.Request.Op.Name, params, labels})
	return approval{ID: fmt.Sprintf("a%x", maphash.String(r.seed, identity)), Action: api.Printable(action), Site: site}, nil
}

// labelsOf describes what an action is aimed at: its targets, its point, or for keys what has the focus.
func labelsOf(c *page.Call, params []byte) (labels []string, err error) {
	var aim struct {
		api.OptionalTarget
		X, Y *float64
	}
	if c.Request.Op.Needs != api.NeedsPage || json.Unmarshal(params, &aim) != nil {
		return nil, nil
	}
	targets, find := c.Request.Values(api.KindTarget), page.Await
	if form, isForm := c.Request.Params.(*api.FormParams); isForm {
		for _, field := range slices.Backward(form.Fields) {
			targets = slices.Insert(targets, 0, field.Key)
		}
		find = page.Find
	}
	for _, target := range targets {
		found, err := find(c, api.Target{Target: target, Nth: aim.Nth, Recover: aim.Recover})
		if err != nil && len(targets) > 1 && fault.Is(err, fault.NotFound) {
			return nil, fault.From(err).WithHint("The person is asked about all of a call's elements at once. Give one that appears later a call of its own.")
		} else if err != nil {
			return nil, err
		}
		labels = append(labels, found.Label)
	}
	var found page.Found
	switch op := c.Request.Op; {
	case len(labels) > 0:
		return labels, nil
	case aim.X != nil && aim.Y != nil:
		found, err = page.At(c, page.Point{X: *aim.X, Y: *aim.Y})
	case op == api.MouseDown.Operation:
		found, err = page.At(c, c.Tab.Pointer())
	case op == api.Press.Operation, op == api.KeyDown.Operation, op == api.TypeText.Operation, op == api.Paste.Operation:
		found, err = page.Focused(c)
	}
	if found.Label == "" {
		return nil, err
	}
	return []string{found.Label}, err
}

func awaitApproval(c *session.Call, asked approval) error {
	if err := c.Tab.Request(c, "approval.ask", asked, nil); err != nil {
		return err
	}
	deadline, _ := c.Deadline()
	waiting, cancel := context.WithDeadline(c, deadline.Add(-min(actionReserve, time.Until(deadline)/2)))
	defer cancel()
	var state string
	err := c.Session.Hub().Await(waiting, func() bool {
		state = c.Browser.Access().Approval(asked.ID)
		return state != bridge.ApprovalPending || !c.Browser.Connected()
	})
	switch {
	case state == bridge.ApprovalAllowed:
		return nil
	case state == bridge.ApprovalDenied:
		return fault.New(fault.AccessDenied, "the person said no: you may not %s", asked.Action).WithHint("Do not go on with that step.")
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "the person is asked before each action on %s, and has not answered yet, so nothing was done", asked.Site).
			WithHint("The prompt stays. Tell the person, and make the same call again, with a longer `timeout`.")
	case err != nil:
		return err
	case c.Tab.Closed():
		return fault.New(fault.TabNotFound, "the tab closed before the person answered")
	}
	return fault.New(fault.Cancelled, "the prompt went away before the person answered, so nothing was done").WithHint("Call again.")
}
