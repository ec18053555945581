package inspect

import (
	"errors"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const watchLibrary = "inspect/mutations.js"

// watch is used only during the tab's turn.
type watch struct{ *trace }

func startWatch(c *page.Call, target api.OptionalTarget) (api.Done, error) {
	root, err := page.Root(c, target)
	if err == nil {
		_, err = stopWatch(c, api.None{})
	}
	if err != nil {
		return api.Done{}, err
	}
	started := leave(root.Frame, watchLibrary, "stop")
	page.State[watch](c.Tab).trace = &started
	return api.Done{Message: "watching " + root.Label}, root.Frame.Call(watchLibrary, "start", nil, started.key, root.Number)
}

func readWatch(c *page.Call, p api.MutationsParams) (api.MutationLog, error) {
	const hint = "Start one with `mutations start`."
	held := page.State[watch](c.Tab)
	if held.trace == nil {
		return api.MutationLog{}, fault.New(fault.UnknownHandle, "this session has no watch on the tab's DOM").WithHint(hint)
	}
	var log *api.MutationLog
	frame, err := held.address.Open(c)
	if err == nil {
		err = frame.Call(watchLibrary, "read", &log, held.key, p)
	}
	switch {
	case err != nil && !errors.Is(err, page.ErrDocumentGone):
		return api.MutationLog{}, err
	case log == nil:
		return api.MutationLog{}, fault.New(fault.UnknownHandle, "the watch ended when its page was left").WithHint(hint)
	}
	return *log, nil
}

func stopWatch(c *page.Call, _ api.None) (api.Done, error) {
	held := page.State[watch](c.Tab)
	if held.trace != nil {
		if err := held.remove(c); err != nil {
			return api.Done{}, err
		}
		held.trace = nil
	}
	return api.Done{Message: "not watching"}, nil
}
