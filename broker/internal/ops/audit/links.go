package audit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/fanout"
	"tabwire/broker/internal/page"
)

const (
	linksModule = "audit/links.js"
	maxLinks    = 500
	// parallelLinks is what a browser itself asks of one host at once.
	parallelLinks = 6
	// reportMargin is kept back from the deadline, so that slow links cost only themselves.
	reportMargin = 2 * hopTimeout
)

type link struct {
	URL    string
	Number int
	Acts   bool
	frame  *page.Frame
}

func checkLinks(r *run) error {
	type reading struct {
		Findings []api.Finding
		Links    []link
	}
	readings, err := page.Gather(r.Call, func(frame *page.Frame) (found reading, err error) {
		err = frame.Call(linksModule, "collect", &found)
		for i := range found.Links {
			found.Links[i].frame = frame
		}
		return found, err
	})
	if err != nil {
		return err
	}
	var addresses []string
	byAddress := map[string][]link{}
	for _, found := range readings {
		r.take(found.Findings...)
		for _, each := range found.Links {
			if byAddress[each.URL] == nil {
				addresses = append(addresses, each.URL)
			}
			byAddress[each.URL] = append(byAddress[each.URL], each)
		}
	}

	chains, unchecked := make([]api.Chain, len(addresses)), make([]bool, len(addresses))
	deadline, _ := r.Deadline()
	lastStart := deadline.Add(-min(reportMargin, time.Until(deadline)/2))
	fanout.Do(len(addresses), parallelLinks, func(_, i int) {
		switch address := addresses[i]; {
		case i >= maxLinks || time.Now().After(lastStart):
			chains[i].Problem, unchecked[i] = fmt.Sprintf("past the limit of %d links, or of time", maxLinks), true
		case page.LinkMayAct(address, "") || slices.ContainsFunc(byAddress[address], func(l link) bool { return l.Acts }):
			chains[i].Problem, unchecked[i] = "following it might change something", true
		default:
			chains[i], unchecked[i] = follow(r.Call, address, r.fetchHop)
		}
	})
	var left, moved [][]string
	for i, chain := range chains {
		switch {
		case unchecked[i]:
			left = append(left, []string{addresses[i], chain.Problem})
		case chain.Problem != "":
			first := byAddress[addresses[i]][0]
			finding := api.Finding{Rule: "link-broken", Detail: chain.String()}
			_ = first.frame.Call(linksModule, "place", &finding, first.Number) // A link that has left the page was broken all the same.
			r.take(finding)
		case len(chain.Hops) > 1:
			moved = append(moved, []string{chain.String()})
		}
	}
	r.Summary = fmt.Sprintf("%d of %s checked", len(addresses)-len(left), api.Count(len(addresses), "URL"))
	r.table("Not checked", left, "URL", "Why")
	r.table("Redirected", moved, "Chain")
	return r.Err()
}

func (r *run) fetchHop(address string) answer {
	credentials := "omit"
	if r.params.SignedIn && !page.LinkMayAct(address, "") {
		credentials = "same-origin"
	}
	// Two links may lead to one URL, and each probe must hear its own response.
	turn, _ := r.probing.LoadOrStore(address, new(sync.Mutex))
	turn.(*sync.Mutex).Lock()
	defer turn.(*sync.Mutex).Unlock()
	defer r.Tab.Activity.LeaveOut(address)()
	return probe(r.Call, address, func(ctx context.Context) (got answer) {
		_ = r.main.Under(ctx).Call(linksModule, "request", &got.status, address, credentials, hopTimeout.Milliseconds()) // Then nothing was heard.
		return got
	})
}
