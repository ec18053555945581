package wait

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Finding is the outcome of one look at a condition.
type Finding struct {
	// Unmet says what does not hold, and is empty when everything does.
	Unmet  string
	Target string
}

// Check looks at a condition once. A page that is between documents, or passing through a forbidden
// site as a sign-in does, has only not met it yet.
func Check(c *page.Call, condition api.Condition) (finding Finding, err error) {
	if err := c.Tab.Activity.RequireRequests(); err != nil && condition.Load == api.UntilIdle {
		return finding, err
	}
	if finding.Unmet = checkTab(c, condition); finding.Unmet != "" {
		return finding, nil
	}
	if err = c.Tab.Attach(c); err == nil {
		finding, err = checkPage(c, condition)
	}
	if page.IsOutOfReach(err) || errors.Is(err, page.ErrDetached) || errors.Is(err, page.ErrScriptCutOff) {
		return Finding{Unmet: err.Error()}, nil
	}
	return finding, err
}

func checkTab(c *page.Call, condition api.Condition) (unmet string) {
	url, progress := c.Tab.URL(), c.Tab.Progress()
	inFlight, _ := c.Tab.Activity.Traffic()
	switch {
	case c.Permit(url) != nil, condition.URL != "" && !MatchesURL(condition.URL, url):
		return "the URL is " + api.ShortURL(c.ShownURL(url))
	case !c.Tab.Attached() || c.Tab.Dialog() != nil:
		return ""
	case progress.Underway:
		return "the next page has not arrived"
	case condition.Load == api.UntilInteractive && progress.Load < page.LoadInteractive,
		condition.Load != "" && condition.Load != api.UntilInteractive && progress.Load < page.LoadComplete:
		return "the page is still loading"
	case condition.Load == api.UntilIdle && !page.IsIdle(c.Tab):
		return "the network is not idle: " + api.Count(inFlight, "request") + " in flight" + openRequests(c)
	default:
		return ""
	}
}

// openRequests names the newest few that have not ended, without their queries, which may hold secrets.
func openRequests(c *page.Call) (named string) {
	const most = 3
	listed := 0
	for _, request := range slices.Backward(c.Tab.Activity.Requests.Since(0).Entries) {
		if !request.Done && !request.Abandoned && request.Type != "websocket" && request.Type != "eventsource" && listed < most {
			address, _, _ := strings.Cut(request.URL, "?")
			named, listed = named+"; "+request.Method+" "+api.ShortURL(address), listed+1
		}
	}
	return named
}

// MatchesURL reports whether pattern is a part of url or, if it has a *, the whole of it.
func MatchesURL(pattern, url string) bool {
	pieces := strings.Split(pattern, "*")
	if len(pieces) == 1 {
		return strings.Contains(url, pattern)
	}
	rest, ok := strings.CutPrefix(url, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, piece)
		}
	}
	return ok && strings.HasSuffix(rest, pieces[len(pieces)-1])
}

func checkPage(c *page.Call, condition api.Condition) (finding Finding, err error) {
	if dialog := c.Tab.Dialog(); dialog != nil {
		return finding, dialog.Blocking()
	}
	if condition.Target != "" {
		finding, err = checkElement(c, condition)
	} else {
		finding.Unmet, err = checkText(c, condition)
	}
	if err != nil || finding.Unmet != "" || condition.JS == "" {
		return finding, err
	}
	value, err := page.Evaluate(c, condition.JS)
	if slices.Contains([]string{"false", "null", "0", `""`}, string(value)) {
		finding.Unmet = "the script gives " + string(value)
	}
	return finding, err
}

func checkElement(c *page.Call, condition api.Condition) (Finding, error) {
	state := cmp.Or(condition.State, "visible")
	// An element is hidden if none is visible, and detached if none is attached.
	opposite, negated := map[string]string{"hidden": "visible", "detached": "attached"}[state]
	var element struct {
		Label string
		Met   bool
	}
	wanted := page.Params{"state": cmp.Or(opposite, state), "text": condition.Text, "gone": condition.Gone}
	_, err := page.CallOn(c, api.Target(condition.OptionalTarget), "condition.js", "elementMeets", &element, wanted)
	switch absent := fault.Is(err, fault.NotFound, fault.StaleRef) && !errors.Is(err, page.ErrDocumentGone); {
	case absent && negated:
		return Finding{}, nil
	case fault.Is(err, fault.NotFound):
		return Finding{Unmet: err.Error()}, nil
	case err != nil:
		return Finding{}, err
	case element.Met != negated:
		return Finding{Target: element.Label}, nil
	}
	unmet := element.Label + " is not " + state
	if condition.Text != "" {
		unmet += fmt.Sprintf(" with the text %q", condition.Text)
	}
	if condition.Gone != "" {
		unmet += fmt.Sprintf(" without the text %q", condition.Gone)
	}
	return Finding{Unmet: unmet}, nil
}

func checkText(c *page.Call, condition api.Condition) (unmet string, err error) {
	if condition.Text != "" {
		if shown, err := pageShows(c, condition.Text); err != nil || !shown {
			return fmt.Sprintf("the page does not show %q", condition.Text), err
		}
	}
	if condition.Gone != "" {
		if shown, err := pageShows(c, condition.Gone); err != nil || shown {
			return fmt.Sprintf("the page still shows %q", condition.Gone), err
		}
	}
	return "", nil
}

func pageShows(c *page.Call, text string) (bool, error) {
	var anywhere atomic.Bool
	look := func(_ int, frame *page.Frame) error {
		var shown bool
		err := frame.Call("condition.js", "pageShows", &shown, text)
		anywhere.CompareAndSwap(false, shown)
		return err
	}
	main, err := page.Main(c)
	if err == nil {
		err = look(0, main)
	}
	if err == nil && !anywhere.Load() {
		err = page.Each(c, look)
	}
	return anywhere.Load(), err
}
