// Package patch makes reversible changes to a live page. The page's library knows how to take each back.
package patch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxPatches     = 200
	maxChangeRunes = 100
	ledger         = "patch/ledger.js"
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.PatchStyle, patchStyle),
		page.Handle(api.PatchCSS, patchCSS),
		page.Handle(api.PatchText, patchText),
		page.Handle(api.PatchAttribute, patchAttribute),
		page.Handle(api.PatchClass, patchClass),
		page.Handle(api.Patches, list),
		page.Handle(api.PatchRollback, func(c *page.Call, p api.PatchChoice) (api.PatchList, error) { return end(c, p, "rollBack") }),
		page.Handle(api.PatchCommit, func(c *page.Call, p api.PatchChoice) (api.PatchList, error) { return end(c, p, "commit") }),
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
func apply(c *page.Call, on page.Found, kind, change, function string, args func(id string) []any) (api.Patch, error) {
	held := page.State[applied](c.Tab)
	if len(held.patches) >= maxPatches {
		return api.Patch{}, fault.New(fault.RateLimited, "this session already has %d patches in the tab", maxPatches).WithHint("Roll back or commit some.")
	}
	p := &patch{key: rand.Text(), address: on.Frame.Address(), site: on.Frame.Slot.Site(), Patch: api.Patch{
		ID:   fmt.Sprint("p", page.State[numbering](c.Session).last.Add(1)),
		Kind: kind, Element: on.Label, Change: api.Clip(api.OneLine(change), maxChangeRunes), State: api.PatchActive,
	}}
	if err := permitLoads(c, on, kind, args(p.ID)); err != nil {
		return api.Patch{}, err
	}
	order := page.Params{"key": p.key, "number": on.Number, "mayScript": c.RequireScriptRight(p.site) == nil}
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

// permitLoads refuses a patch that names a forbidden site. Its request would carry whatever the agent put in the URL.
func permitLoads(c *page.Call, on page.Found, kind string, args []any) error {
	var origins []string
	if err := on.Frame.Call("patch/addresses.js", "originsLoadedBy", &origins, on.Number, kind, args); err != nil {
		return err
	}
	for _, origin := range origins {
		if err := c.Permit(origin); err != nil {
			return fault.From(err).Within("the patch would load from %s", api.ShortURL(origin))
		}
	}
	return nil
}

// ask calls a function of the ledger, which answers with the patch's state.
func (p *patch) ask(c *page.Call, function string) (api.Patch, error) {
	result := p.Patch
	frame, err := p.address.Open(c)
	if err == nil {
		err = frame.Call(ledger, function, &result.State, p.key)
	}
	// A frame that now shows a forbidden site has left a document that was permitted.
	if errors.Is(err, page.ErrDocumentGone) || (page.IsOutOfReach(err) && c.Permit(p.site) == nil) {
		result.State, err = api.PatchNavigated, nil
	}
	return result, err
}

// reachable leaves out the patches of sites that have been forbidden since.
func reachable(c *page.Call) []*patch {
	return slices.DeleteFunc(slices.Clone(page.State[applied](c.Tab).patches), func(p *patch) bool { return c.Permit(p.site) != nil })
}

func list(c *page.Call, _ api.None) (api.PatchList, error) {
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

func end(c *page.Call, choice api.PatchChoice, function string) (api.PatchList, error) {
	const hint = "List them with `patch`."
	result := api.PatchList{Patches: []api.Patch{}}
	if choice.All == (choice.ID != "") {
		return result, fault.New(fault.InvalidParams, "give a patch's id, or `all`").WithHint(hint)
	}
	chosen := slices.DeleteFunc(reachable(c), func(p *patch) bool { return !choice.All && p.ID != choice.ID })
	if len(chosen) == 0 && !choice.All {
		return result, fault.New(fault.UnknownHandle, "this session has no patch %q in the tab", api.ShortURL(choice.ID)).WithHint(hint)
	}
	held := page.State[applied](c.Tab)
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
