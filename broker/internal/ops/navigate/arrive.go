package navigate

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/aftermath"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

// dataTimeout is how long a short page's own requests are waited for, once it has controls to show.
const dataTimeout = time.Second

// arrive waits for a navigation to commit and load, and describes the page.
func arrive(c *page.Call, before page.Progress, arrival api.Arrival) (api.PageResult, error) {
	tab := c.Tab
	if err := tab.Await(c, func() bool { return tab.Progress().Commits > before.Commits || tab.Dialog() != nil || !tab.Attached() }); err != nil {
		return api.PageResult{}, giveUp(c, err)
	}
	result := api.PageResult{Tab: tab.ID}
	var err error
	var loading bool
	// A page may send the browser straight on to another, which is then the one to describe.
	for again := true; again; {
		if loading, err = page.AwaitStage(c, arrival.Until); err != nil {
			return api.PageResult{}, err
		}
		if err := tab.Attach(c); err != nil && tab.Dialog() == nil {
			return api.PageResult{}, cmp.Or(tab.Permit(), err)
		}
		if err := errUnreached(c); err != nil {
			c.TakeEffects(tab)
			return api.PageResult{}, err
		}
		if err := tab.Permit(); err != nil {
			c.TakeEffects(tab)
			return api.PageResult{}, fault.From(err).Within("the navigation led to %s", c.ShownURL(tab.URL()))
		}
		// A page that is still being parsed may not answer for long.
		if arrival.Until == api.UntilCommit {
			break
		}
		err = describe(c, &result, arrival)
		if again = page.IsOutOfReach(err) && c.Err() == nil; !again && err != nil && !fault.Is(err, fault.DialogOpen, fault.TooLarge) {
			return api.PageResult{}, err
		}
	}
	result.URL = tab.URL()
	if request, found := c.Tab.Activity.Document(); found && tab.Progress().Documents > before.Documents && request.ID == tab.Progress().LoaderID {
		result.Status = request.Status
	}
	overlay := result.Overlay
	result.Effects = aftermath.OfLoad(c)
	result.Navigated, result.Loading, result.Overlay = "", loading, overlay
	return result, nil
}

func describe(c *page.Call, result *api.PageResult, arrival api.Arrival) error {
	main, err := page.Main(c)
	if err != nil {
		return err
	}
	if main.Slot.Failed() {
		request, _ := c.Tab.Activity.Document()
		return fault.New(fault.NavigationFailed, "cannot load %s: %s", api.ShortURL(c.Tab.URL()), cmp.Or(request.Failure, "Chrome shows its error page"))
	}
	firstRequest := 0
	if request, found := c.Tab.Activity.Document(); found {
		firstRequest = request.Seq
	}
	if !c.Caller.Has(auth.ScopeRead) {
		return nil
	}
	if err := main.Call("title.js", "titleOf", &result.Title); err != nil {
		return err
	}
	result.Title = api.Clip(result.Title, api.MaxTitleRunes)
	awaitOverlay(c, firstRequest)
	if arrival.Brief {
		if c.Tab.HasErrors() {
			_, result.Overlay = sources.DevServer(c)
		}
		return nil
	}
	shown, err := outline.OnArrival(c)
	// An app that draws itself from a fetch has little to show at load.
	limit := dataTimeout
	if !strings.Contains(shown.Outline, "[e") {
		limit = page.LoadTimeout
	}
	if err == nil && (shown.Whole || limit == page.LoadTimeout) && page.AwaitRequests(c, firstRequest, limit) {
		if err = main.Call("act/timers.js", "afterDrawing", nil); err == nil {
			shown, err = outline.OnArrival(c)
		}
	}
	result.Controls, result.Whole, result.Overlay = shown.Outline, shown.Whole, shown.Overlay
	return err
}

// awaitOverlay gives a dev server that could not build a file the time to say why, which it does over its socket.
func awaitOverlay(c *page.Call, firstRequest int) {
	isUnbuilt := func(r page.LoggedRequest) bool {
		return r.Type == "script" && r.Status == http.StatusInternalServerError
	}
	if !slices.ContainsFunc(c.Tab.Activity.Requests.Since(firstRequest).Entries, isUnbuilt) {
		return
	}
	ctx, cancel := page.ShortOfDeadline(c, page.LoadTimeout)
	defer cancel()
	_ = page.Poll(ctx, func() (bool, error) {
		server, overlay := sources.DevServer(c)
		return server == "" || overlay != nil, nil
	})
}

// errUnreached is the failure of a navigation that ended at a localhost port with no server behind it.
func errUnreached(c *page.Call) error {
	request, _ := c.Tab.Activity.Document()
	if !request.Explained {
		return nil
	}
	c.Tab.ForgetUnreached()
	return fault.New(fault.NavigationFailed, "cannot load %s: %s", api.ShortURL(c.ShownURL(request.URL)), strings.TrimSuffix(request.Failure, "."))
}
