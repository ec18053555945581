package forward

import (
	"cmp"
	"context"
	"fmt"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

type offerKey struct{}

// WithOffer returns the context for a call whose stream offered ports of the caller's machine.
func WithOffer(ctx context.Context, open api.Open) context.Context {
	return context.WithValue(ctx, offerKey{}, open)
}

func offerOf(c *session.Call) api.Open {
	open, _ := c.Value(offerKey{}).(api.Open)
	return open
}

// Handlers lists the operations that need the table.
func (t *Table) Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.Forward, t.start),
		session.Handle(api.ForwardList, func(c *session.Call, _ api.None) (api.ForwardListResult, error) {
			return api.ForwardListResult{Forwards: t.List(c.Caller.ID)}, nil
		}),
		session.Handle(api.ForwardStop, t.stop),
		session.Handle(api.OpenForPerson, t.open),
	}
}

// List describes an owner's forwards.
func (t *Table) List(owner string) []api.ForwardInfo {
	list := []api.ForwardInfo{}
	for _, f := range t.bound.Load().forwards {
		if f.Owner == owner {
			list = append(list, f.info())
		}
	}
	return list
}

func (f forward) info() api.ForwardInfo {
	return api.ForwardInfo{
		Port: f.Port, Host: f.Host, BrowserPort: f.BrowserPort, URL: fmt.Sprintf("http://localhost:%d", f.BrowserPort), Relayed: f.Relayed, Until: f.Until,
	}
}

func (t *Table) start(c *session.Call, p api.ForwardParams) (api.ForwardInfo, error) {
	to, now := server{Host: p.Host, Port: p.Port}, t.bound.Load()
	sharesPort := to.Host == "" && !now.isElsewhere(c.Caller.ID)
	switch {
	case c.Caller.OnBrokerSocket && (to.Host != "" || cmp.Or(p.As, p.Port) != p.Port):
		return api.ForwardInfo{}, fault.New(fault.Unsupported, "this is the browser's own machine, so there is nothing to forward").
			WithHint("Use http://%s as it is.", server{Host: cmp.Or(to.Host, "localhost"), Port: to.Port}.address())
	case c.Caller.OnBrokerSocket || (sharesPort && p.As == p.Port):
		return unforwarded("", p.Port).info(), nil
	case sharesPort && now.at(p.Port) != nil:
		return api.ForwardInfo{}, fault.New(fault.URLForbidden, "port %d is itself a forward", p.Port)
	case to.Host != "" && offerOf(c).OfferHost != to.address():
		return api.ForwardInfo{}, fault.New(fault.VersionMismatch, "the tabwire on your machine is too old to forward another host").
			WithHint("Update it, and run `tabwire stop` there.")
	}
	var f *forward
	var news string
	var err error
	if place := (&placement{Table: t, browser: c.Browser, owner: c.Caller.ID, to: to, recheck: true}); p.As != 0 {
		f, err = place.keep(c, p.As)
	} else {
		f, news, err = place.settle(c)
	}
	if err != nil {
		return api.ForwardInfo{}, err
	}
	if f.moved() && news != "" && !sharesPort {
		c.Session.Note(news)
	}
	return f.info(), nil
}

func (t *Table) stop(c *session.Call, p api.ForwardStopParams) (api.Done, error) {
	to, what := server{Host: p.Host, Port: p.Port}, fmt.Sprint("port ", p.Port)
	if to.Host != "" {
		what = to.address()
	}
	if t.release(func(f *forward) bool { return f.Owner == c.Caller.ID && f.server == to }, false) == 0 {
		return api.Done{}, fault.New(fault.UnknownHandle, "%.100s is not forwarded", what).WithHint("`tabwire forward list` shows those that are.")
	}
	return api.Done{Message: "stopped forwarding " + what}, nil
}
