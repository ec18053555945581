package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

// HopState is what Diagnose found of a hop.
type HopState string

// The states of a hop.
const (
	HopOK     HopState = "ok"
	HopBroken HopState = "broken"
	// HopSkipped is not on this client's way, or lies beyond the broken hop.
	HopSkipped HopState = "skipped"
)

// Hop is one step from a client to a browser.
type Hop struct {
	Name   string       `json:"name"`
	State  HopState     `json:"state"`
	Detail string       `json:"detail"`
	Error  *fault.Error `json:"error,omitempty"`
}

// Diagnosis is every hop, in order.
type Diagnosis struct {
	Hops []Hop `json:"hops"`
	// Status is the broker's, if it answered.
	Status api.StatusResult `json:"-"`
	// Warnings tell of trouble that is not on this client's own way.
	Warnings []string `json:"warnings,omitempty"`
}

// Broken is the failure of the first broken hop, or nil.
func (d Diagnosis) Broken() *fault.Error {
	for _, hop := range d.Hops {
		if hop.Error != nil {
			return hop.Error
		}
	}
	return nil
}

// examination carries what each hop learns to the next.
type examination struct {
	*Client
	to       destination
	reachErr error
	status   api.StatusResult
	err      error
	warnings []string
}

// Diagnose walks the hops up to the first broken one. It starts daemons as a call would.
func (c *Client) Diagnose(ctx context.Context) Diagnosis {
	e := &examination{Client: c}
	var diagnosis Diagnosis
	for _, step := range []struct {
		name    string
		examine func(context.Context) (detail string, err error)
	}{{"client", e.client}, {"link", e.link}, {"carrier", e.carrier}, {"broker", e.broker}, {"extension", e.extension}, {"grant", e.grant}} {
		hop := Hop{Name: step.name, State: HopSkipped, Detail: "not reached"}
		if diagnosis.Broken() == nil {
			switch detail, err := step.examine(ctx); {
			case err != nil:
				hop.State, hop.Error, hop.Detail = HopBroken, withoutDoctor(fault.From(err)), err.Error()
			case detail == "":
				hop.Detail = "not needed on the browser's machine"
			default:
				hop.State, hop.Detail = HopOK, detail
			}
		}
		diagnosis.Hops = append(diagnosis.Hops, hop)
	}
	// Calls do not need the log, so it is a hop only while it fails.
	if failure := e.status.LogError; failure != nil {
		diagnosis.Hops = append(diagnosis.Hops, Hop{Name: "audit log", State: HopBroken, Detail: failure.Message, Error: failure})
	}
	diagnosis.Status, diagnosis.Warnings = e.status, append(e.warnings, e.status.AllWarnings()...)
	diagnosis.Warnings = slices.DeleteFunc(diagnosis.Warnings, func(warning string) bool {
		return slices.ContainsFunc(diagnosis.Hops, func(hop Hop) bool { return hop.Error != nil && strings.HasSuffix(warning, hop.Error.Message) })
	})
	return diagnosis
}

// withoutDoctor replaces the usual hint of a lost connection, which is to run this very diagnosis.
func withoutDoctor(err *fault.Error) *fault.Error {
	if err.Hint != fault.NotConnected.Meaning().Hint {
		return err
	}
	return err.WithHint("Run `tabwire stop` and try again. The daemons' logs are in the tabwire home.")
}

func (e *examination) client(context.Context) (detail string, err error) {
	if e.to, err = e.resolve(false); err != nil {
		return "", err
	}
	// A broker that starts replaces a damaged token, and the broker's hop tells of one that stays.
	if _, err := auth.LocalToken(e.Home()); err != nil && !fault.Is(err, fault.InvalidFile) {
		return "", err
	}
	if _, err := auth.ReadPairingSecret(e.Home()); err != nil && !errors.Is(err, fs.ErrNotExist) && e.to.daemon == home.Broker {
		return "", err
	}
	return fmt.Sprintf("tabwire %s, home %s", api.Version, e.Home().Path()), nil
}

func (e *examination) link(ctx context.Context) (string, error) {
	if e.to.daemon != home.Link {
		return "", nil
	}
	conn, _, err := e.openTo(ctx, e.to, api.Open{Kind: api.StreamReload}, true)
	if err != nil {
		return "", err
	}
	_ = conn.Close()
	return "running", nil
}

func (e *examination) carrier(ctx context.Context) (string, error) {
	var route api.Route
	route, e.reachErr = e.Reach(ctx)
	switch {
	case e.to.daemon != home.Link:
		return "", nil
	case fault.Is(e.reachErr, fault.NotConnected):
		return "", e.reachErr
	case e.reachErr != nil:
		return "reaches the other side", nil // It answered, if only to refuse.
	}
	return route.Carrier, nil
}

func (e *examination) broker(ctx context.Context) (string, error) {
	if e.reachErr != nil {
		return "", e.reachErr
	}
	if e.status, e.err = Run(ctx, e.Client, api.Status, api.None{}); e.status.Owner == "" {
		return "", e.err
	}
	if e.status.Version != api.Version {
		e.warnings = append(e.warnings, fmt.Sprintf("the broker is tabwire %s, and this is %s; %s", e.status.Version, api.Version, e.whatToUpdate()))
	}
	if e.to.daemon == home.Broker {
		owners, _ := Run(ctx, e.Client, api.Owners, api.None{}) // They are beside this client's way.
		for _, owner := range owners.Owners {
			if owner.Attachment != nil && !owner.Connected {
				e.warnings = append(e.warnings, owner.Name+": "+owner.Attachment.Text())
			} else if owner.Attachment != nil && owner.Attachment.SetupError != nil {
				e.warnings = append(e.warnings, owner.Name+": "+api.OneLine(owner.Attachment.SetupError.Message))
			}
		}
	}
	return fmt.Sprintf("%s, tabwire %s; you are the owner %s", e.to.broker, e.status.Version, e.status.Owner), nil
}

func (e *examination) whatToUpdate() string {
	switch {
	case !api.ThisRelease().IsNewerThan(api.Release{Version: e.status.Version}):
		return "update this one"
	case e.to.daemon == home.Broker:
		return "it was started by hand, so start it again"
	}
	return "update tabwire on the browser's machine"
}

func (e *examination) extension(context.Context) (string, error) {
	var names []string
	for _, browser := range e.status.Browsers {
		names = append(names, browser.Name+" "+browser.Version)
		if browser.ExtensionVersion != e.status.Version {
			e.warnings = append(e.warnings, fmt.Sprintf("the extension in %s is version %s, and the broker %s; update the older one",
				browser.Name, browser.ExtensionVersion, e.status.Version))
		}
	}
	if e.err == nil && len(names) > 0 && !slices.ContainsFunc(e.status.Browsers, func(b api.BrowserStatus) bool { return b.Error == nil }) {
		return "", e.status.Browsers[0].Error
	}
	return strings.Join(names, ", "), e.err
}

func (e *examination) grant(context.Context) (string, error) {
	has := func(access string) bool {
		return slices.ContainsFunc(e.status.Browsers, func(b api.BrowserStatus) bool { return b.Access == access })
	}
	switch {
	case has(api.AccessGranted):
		return "the person has allowed " + e.status.Owner, nil
	case has(api.AccessPaused):
		return "", fault.New(fault.Paused, "the person paused all agents")
	}
	return "", fault.New(fault.AccessDenied, "the person has not allowed %q yet", e.status.Owner).
		WithHint("Run `tabwire tabs` to raise the prompt, then click Allow in the tabwire popup.")
}
