// Package menus looks for a setting in a site's menus, and in the pages that they lead to.
package menus

import (
	"bytes"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html/charset"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// pageTimeout keeps one slow page from using up the call.
	pageTimeout = 10 * time.Second
	// reportReserve is the part of the call's time that is kept for reporting what was found.
	reportReserve  = 10
	maxLinks       = 2000
	maxHitsPerPage = 3
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler { return []page.Handler{page.Handle(api.Menus, search)} }

type hunt struct {
	words  []string
	origin string
	seen   map[string]bool
	queue  []link
	hits   []api.MenuMatch
}

func search(c *page.Call, p api.MenusParams) (result api.MenuSearch, err error) {
	h := hunt{words: strings.Fields(strings.ToLower(p.Words)), hits: []api.MenuMatch{}}
	if len(h.words) == 0 {
		return result, fault.New(fault.InvalidParams, "`text` is empty").WithHint("Give a word or two of the setting's name.")
	}
	main, err := page.Main(c)
	if err != nil {
		return result, err
	}
	here, err := readLive(main)
	if err != nil {
		return result, err
	}
	h.origin, h.seen = api.OriginOf(here.url), map[string]bool{}
	h.take(link{url: here.url}, here)
	result.Read = 1

	deadline, _ := c.Deadline()
	ctx, cancel := context.WithDeadline(c, deadline.Add(-time.Until(deadline)/reportReserve))
	defer cancel()
	read := func(c *page.Call, address string) (sheet, error) { return fetch(main.Under(c), address) }
	if p.Render && p.Pages > 0 {
		scratch, done, err := page.ScratchTab(c)
		if err != nil {
			return result, err
		}
		defer done()
		read = func(c *page.Call, address string) (sheet, error) { return render(scratch.With(c), address) }
	}
	for ; p.Pages > 0 && len(h.queue) > 0 && len(h.hits) < p.Limit && ctx.Err() == nil; p.Pages-- {
		next := h.queue[0]
		h.queue = h.queue[1:]
		patient, cancel := context.WithTimeout(ctx, pageTimeout)
		content, err := read(c.With(patient), next.url)
		cancel()
		if err != nil || api.OriginOf(content.url) != h.origin {
			result.Failed++
			continue
		}
		result.Read++
		h.take(next, content)
	}
	result.Matches, result.Unread = h.hits[:min(len(h.hits), p.Limit)], len(h.queue)
	return result, context.Cause(c)
}

// score counts the words that text has. Spaces do not count, so "time zone" finds "Timezone" and the reverse.
func (h *hunt) score(text string) (count int) {
	text = strings.ReplaceAll(strings.ToLower(text), " ", "")
	for _, word := range h.words {
		if strings.Contains(text, word) {
			count++
		}
	}
	return count
}

func (h *hunt) take(via link, content sheet) {
	h.seen[via.url] = true
	labels := slices.DeleteFunc(content.labels, func(label string) bool { return h.score(label) < len(h.words) })
	for _, label := range labels[:min(len(labels), maxHitsPerPage)] {
		h.hits = append(h.hits, api.MenuMatch{Menu: append([]string{}, via.path...), URL: via.url, Label: label})
	}
	for _, each := range content.links {
		if h.seen[each.url] || len(h.seen) >= maxLinks || api.OriginOf(each.url) != h.origin {
			continue
		}
		h.seen[each.url] = true
		// A link that only this page has belongs to its own menu.
		if !slices.Equal(each.path[:min(len(via.path), len(each.path))], via.path) {
			each.path = slices.Concat(via.path, each.path)
		}
		if h.score(each.path[len(each.path)-1]) == len(h.words) {
			h.hits = append(h.hits, api.MenuMatch{Menu: each.path, URL: each.url})
		}
		if !each.acts() {
			each.promise = h.score(strings.Join(each.path, " ") + " " + each.url)
			h.queue = append(h.queue, each)
		}
	}
	slices.SortStableFunc(h.queue, func(a, b link) int { return b.promise - a.promise })
}

func readLive(frame *page.Frame) (sheet, error) {
	var content struct{ Parts []struct{ Text string } }
	if err := frame.Call("read/markup.js", "sourceHTML", &content, 0); err != nil {
		return sheet{}, err
	}
	var markup strings.Builder
	for _, part := range content.Parts {
		markup.WriteString(part.Text)
	}
	return parse(frame.Slot.URL(), strings.NewReader(markup.String()))
}

func fetch(frame *page.Frame, address string) (sheet, error) {
	response, err := frame.Fetch(page.Request{URL: address, Unlogged: true, Headers: api.Pairs{{Key: "Accept", Value: "text/html"}}})
	if err != nil {
		return sheet{}, err
	}
	kind := response.Headers.Get("Content-Type")
	if response.Status != http.StatusOK || !strings.Contains(kind, "html") {
		return sheet{}, fault.New(fault.NavigationFailed, "it is no page")
	}
	text, err := charset.NewReader(bytes.NewReader(response.Body), kind)
	if err != nil {
		return sheet{}, err
	}
	return parse(response.URL, text)
}

func render(c *page.Call, address string) (sheet, error) {
	if err := page.Visit(c, address); err != nil {
		return sheet{}, err
	}
	main, err := page.Main(c)
	if err != nil {
		return sheet{}, err
	}
	return readLive(main)
}
