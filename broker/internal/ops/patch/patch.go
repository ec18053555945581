// Package patch makes reversible changes to a live page. The page's library knows how to take each back.
package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	maxPatches     = 200
	maxChangeRunes = 100
	ledger         = "patch/ledger.js"
)

// Handlers lists this domain's operations.
func Handlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.PatchStyle, patchStyle),
		session.Handle(api.PatchCSS, patchCSS),
		session.Handle(api.PatchText, patchText),
		session.Handle(api.PatchAttribute, patchAttribute),
		session.Handle(api.PatchClass, patchClass),
		session.Handle(api.Patches, list),
		session.Handle(api.PatchRollback, func(c *session.Call, p api.PatchChoice) (api.PatchList, error) { return end(c, p, "rollBack") }),
		session.Handle(api.PatchCommit, func(c *session.Call, p api.PatchChoice) (api.PatchList, error) { return end(c, p, "commit") }),
	}
}

type patch struct {
	api.Patch
	// key names it in its document, where other sessions have patches too.
	key     string
	address page.Address
	site    string
	forget  func()
}

// applied is a session's patches in a tab, oldest first. It is used only during the tab's turn.
type applied struct{ patches []*patch }

// numbering makes an id mean one patch in the whole session.
type numbering struct{ last atomic.Int64 }

// apply calls a function of patch/apply.js, with the arguments that args gives for the patch's id.
func apply(c *session.Call, on page.Found, kind, change, function string, args func(id string) []any) (api.Patch, error) {
	held := session.State[applied](c.Tab)
	if len(held.patches) >= maxPatches {
		return api.Patch{}, fault.New(fault.RateLimited, "this session already has %d patches in the tab", maxPatches).WithHint("Roll back or commit some.")
	}
	p := &patch{key: rand.Text(), address: on.Frame.Address(), site: on.Frame.Frame.Site(), Patch: api.Patch{
		ID:   fmt.Sprint("p", session.State[numbering](c.Session).last.Add(1)),
		Kind: kind, Element: on.Label, Change: api.Clip(api.OneLine(change), maxChangeRunes), State: api.PatchActive,
	}}
	order := bridge.Params{"key": p.key, "number": on.Number, "mayScript": c.RequireScriptRight(p.site) == nil}
	result := p.Patch
	if err := on.Frame.Call("patch/apply.js", function, &result.Effects, append([]any{order}, args(p.ID)...)...); err != nil {
		// A call that was cut off may still reach the page.
		on.Frame.Tidy(ledger, "rollBack", p.key)
		return api.Patch{}, err
	}
	p.forget = on.Frame.Defer(ledger, "rollBack", p.key)
	held.patches = append(held.patches, p)
	return result, nil
}

// ask calls a function of the ledger, which answers with the patch's state.
func (p *patch) ask(c *session.Call, function string) (api.Patch, error) {
	result := p.Patch
	frame, err := p.address.Open(c)
	if err == nil {
		err = frame.Call(ledger, function, &result.State, p.key)
	}
	// A frame that now shows a forbidden site has left a document that was permitted.
	if errors.Is(err, bridge.ErrDocumentGone) || (page.IsOutOfReach(err) && c.Permit(p.site) == nil) {
		result.State, err = api.PatchNavigated, nil
	}
	return result, err
}

// reachable leaves out the patches of sites that have been forbidden since.
func reachable(c *session.Call) []*patch {
	return slices.DeleteFunc(slices.Clone(session.State[applied](c.Tab).patches), func(p *patch) bool { return c.Permit(p.site) != nil })
}

func list(c *session.Call, _ api.None) (api.PatchList, error) {
	result := api.PatchList{Patches: []api.Patch{}}
	for _, each := range reachable(c) {
		state, err := each.ask(c, "stateOf")
		if err != nil {
			return result, err
		}
		result.Patches = append(result.Patches, state)
	}
	return result, nil
}

func end(c *session.Call, choice api.PatchChoice, function string) (api.PatchList, error) {
	const hint = "List them with `patch`."
	result := api.PatchList{Patches: []api.Patch{}}
	if choice.All == (choice.ID != "") {
		return result, fault.New(fault.InvalidParams, "give a patch's id, or `all`").WithHint(hint)
	}
	chosen := slices.DeleteFunc(reachable(c), func(p *patch) bool { return !choice.All && p.ID != choice.ID })
	if len(chosen) == 0 && !choice.All {
		return result, fault.New(fault.UnknownHandle, "this session has no patch %q in the tab", api.ShortURL(choice.ID)).WithHint(hint)
	}
	held := session.State[applied](c.Tab)
	for _, each := range slices.Backward(chosen) {
		state, err := each.ask(c, function)
		if err != nil {
			return result, err
		}
		each.forget()
		held.patches = slices.DeleteFunc(held.patches, func(other *patch) bool { return other == each })
		result.Patches = slices.Insert(result.Patches, 0, state)
	}
	return result, nil
}
