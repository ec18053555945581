package network

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/beacon"
	"tabwire/broker/internal/listing"
	"tabwire/broker/internal/logged"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

// seqOf returns 0 for what is no request's id.
func seqOf(id string) int {
	seq, _ := strconv.Atoi(strings.TrimPrefix(id, "r"))
	return seq
}

func errNoRequest(id string) error {
	return fault.New(fault.UnknownHandle, "this session's record of the tab has no request %q", api.ShortURL(id)).WithHint("List them with `network`.")
}

func summariesOf(requests []page.LoggedRequest) []api.RequestSummary {
	summaries := make([]api.RequestSummary, len(requests))
	for i, request := range requests {
		summaries[i] = logged.SummaryOf(request)
	}
	return summaries
}

// openFiltered is listing.Open and filterOf.
func openFiltered(c *page.Call, filter api.RequestFilter) (func(page.LoggedRequest) bool, error) {
	matches, err := filterOf(filter)
	if err != nil {
		return nil, err
	}
	return matches, resume(c)
}

func list(c *page.Call, p api.NetworkParams) (result api.RequestLog, err error) {
	matches, err := openFiltered(c, p.RequestFilter)
	if err != nil {
		return result, err
	}
	requests, position := listing.Read(c.Tab.Activity.Requests, p.LogWindow, matches)
	result.Requests, err = listing.Deliver(c, summariesOf(listing.Newest(requests, p.LogWindow, &position)), p.LogWindow, &position)
	result.LogPosition, result.Gaps = position, c.Tab.Activity.Gaps()
	return result, err
}

func wait(c *page.Call, p api.NetworkWaitParams) (api.RequestLog, error) {
	matches, err := openFiltered(c, p.RequestFilter)
	if err != nil {
		return api.RequestLog{}, err
	}
	defer c.Tab.Pin()()
	since := c.Tab.Activity.BeforeAction()
	if p.Since != nil {
		since = *p.Since
	}
	var ended []page.LoggedRequest
	var underway int
	err = page.Poll(c, func() (bool, error) {
		if c.Tab.Closed() {
			return false, fault.New(fault.TabNotFound, "the tab closed")
		}
		underway = 0
		settled := true
		for _, request := range c.Tab.Activity.Requests.Since(since).Entries {
			isStream := request.Status != 0 && (request.Type == "websocket" || request.Type == "eventsource")
			over := request.Done || isStream
			switch counted := slices.ContainsFunc(ended, func(other page.LoggedRequest) bool { return other.Seq == request.Seq }); {
			case counted || !matches(request):
			case over || p.Status == logged.StatePending:
				ended = append(ended, request)
			default:
				underway++
			}
			// What has ended needs no second look.
			if settled = settled && over; settled {
				since = request.Seq
			}
		}
		return len(ended) >= p.Count, nil
	})
	if errors.Is(err, context.DeadlineExceeded) {
		return api.RequestLog{}, fault.New(fault.Timeout, "%d of %s ended in time, and %d still ran", len(ended), api.Count(p.Count, "matching request"), underway).
			WithHint("See `network`. To count those before your last action, give `since` 0.")
	}
	if err != nil {
		return api.RequestLog{}, err
	}
	ended = ended[:p.Count]
	cursor := slices.MaxFunc(ended, func(a, b page.LoggedRequest) int { return a.Seq - b.Seq }).Seq
	return api.RequestLog{Requests: summariesOf(ended), LogPosition: api.LogPosition{Cursor: cursor}}, nil
}

func messages(c *page.Call, p api.NetworkMessagesParams) (result api.MessageLog, err error) {
	if err := resume(c); err != nil {
		return result, err
	}
	only := seqOf(p.ID)
	if p.ID != "" && (only < 1 || only > c.Tab.Activity.Requests.Cursor()) {
		return result, errNoRequest(p.ID)
	}
	found, position := listing.Read(c.Tab.Activity.Messages, p.LogWindow, func(m page.SocketMessage) bool {
		return only == 0 || m.Request == only
	})
	redactor := redact.Unless(p.Reveal)
	for _, m := range found {
		if data := redactor.Body("", m.Data); listing.Mentions(data, p.Match) {
			result.Messages = append(result.Messages, api.SocketMessage{
				ID: logged.IDOf(m.Request), Time: m.Time, Sent: m.Sent, Event: m.Event, Data: data, Binary: m.Binary, Bytes: m.Size,
			})
		}
	}
	result.Messages, err = listing.Deliver(c, listing.Newest(result.Messages, p.LogWindow, &position), p.LogWindow, &position)
	result.LogPosition = position
	return result, err
}

func beacons(c *page.Call, p api.NetworkBeaconsParams) (result api.BeaconLog, err error) {
	matches, err := openFiltered(c, api.RequestFilter{})
	if err != nil {
		return result, err
	}
	requests, position := listing.Read(c.Tab.Activity.Requests, p.LogWindow, matches)
	redactor := redact.Unless(false)
	for _, request := range requests {
		if request.Type == "preflight" || request.Type == "script" {
			continue
		}
		body, _ := postDataOf(c, request)
		for _, event := range beacon.Decode(request.URL, body, request.Type == "ping") {
			event.ID = logged.IDOf(request.Seq)
			for i, field := range event.Fields {
				event.Fields[i].Value = redactor.Field(field.Key, field.Value)
			}
			if listing.Mentions(fmt.Sprint(event.Vendor, " ", event.Event), p.Match) {
				result.Beacons = append(result.Beacons, event)
			}
		}
	}
	result.Beacons, err = listing.Deliver(c, listing.Newest(result.Beacons, p.LogWindow, &position), p.LogWindow, &position)
	result.LogPosition = position
	return result, err
}
