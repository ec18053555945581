// Package outline turns a page into the lines that an agent reads, within a budget, and compares two of them.
package outline

import (
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/sources"
)

const (
	// controlsTokens holds a long form, or a site's menu and a short one.
	controlsTokens = 450
	// shortPageTokens is what a page may cost to be given whole on arrival.
	shortPageTokens = 600
	// maxRemembered is how many differently asked snapshots of a tab can be compared with later.
	maxRemembered = 8
)

// view is what a snapshot was asked to show. Only outlines of the same view can be compared.
type view struct {
	document                     string
	scope, offset, depth, budget int
	controls                     bool
}

// Baseline is an outline kept to compare a later one with.
type Baseline struct {
	view    view
	outline outline
	frame   *page.Frame
}

// remembered is a session's last snapshots of a tab, the newest last. It is used during the tab's turn.
type remembered struct{ baselines []Baseline }

func (r *remembered) find(wanted view) (Baseline, bool) {
	at := slices.IndexFunc(r.baselines, func(b Baseline) bool { return b.view == wanted })
	if at < 0 {
		return Baseline{}, false
	}
	return r.baselines[at], true
}

func (r *remembered) keep(newest Baseline) {
	r.baselines = slices.DeleteFunc(r.baselines, func(b Baseline) bool { return b.view == newest.view })
	r.baselines = append(slices.Delete(r.baselines, 0, max(0, len(r.baselines)+1-maxRemembered)), newest)
}

// Snapshot outlines a page or a part of it, or says what changed since the last such outline.
func Snapshot(c *page.Call, p api.SnapshotParams) (api.Outline, error) {
	if p.Accessibility && (p.Diff || p.Controls || p.Offset != nil) {
		return api.Outline{}, fault.New(fault.InvalidParams, "snapshot: accessibility does not go with diff, controls or offset").
			WithHint("Leave one of them out.")
	}
	scope, err := ScopeOf(c, p.OptionalTarget)
	if err != nil {
		return api.Outline{}, err
	}
	if p.Accessibility {
		return accessibilityTree(c, scope, p)
	}
	wanted := options{Budget: outlineTokens(p.Budget), Scope: scope.Number, Offset: p.Offset, Controls: p.Controls, Depth: p.Depth}
	asked := viewOf(scope.Frame, wanted)
	memory := page.State[remembered](c.Tab)
	last, known := memory.find(asked)
	compare := p.Diff && known
	if compare {
		wanted.Level = last.outline.Level
	}
	now, err := outlineOf(c, scope.Frame, wanted)
	if err != nil {
		return api.Outline{}, err
	}
	memory.keep(Baseline{view: asked, outline: now})
	result := api.Outline{URL: scope.Frame.Slot.URL(), Title: now.Title, Outline: now.text(), Folded: now.Folded, Overlay: now.overlay(c)}
	if compare {
		if changes := changesText(last.outline, now); len(changes) <= len(result.Outline) || Within(changes, wanted.Budget) == changes {
			result.Outline, result.Diff = changes, true
		}
	}
	return result, nil
}

func viewOf(frame *page.Frame, wanted options) view {
	offset := -1
	if wanted.Offset != nil {
		offset = *wanted.Offset
	}
	return view{frame.Key, wanted.Scope, offset, wanted.Depth, wanted.Budget, wanted.Controls}
}

func changesText(before, after outline) string {
	return strings.Join(diffLines(before.Lines, after.Lines), "\n")
}

// Arrival is what a navigation shows of a page.
type Arrival struct {
	// Outline is of all the page if it is short, and otherwise of its first controls.
	Outline string
	Whole   bool
	Overlay *api.ErrorOverlay
}

// OnArrival outlines the call's tab, briefly.
func OnArrival(c *page.Call) (Arrival, error) {
	shown, err := outlinePage(c, options{Budget: controlsTokens, Controls: true, Whole: shortPageTokens})
	return Arrival{shown.outline.text(), shown.outline.Whole, shown.outline.overlay(c)}, err
}

// overlay is the dev server's error that the outline has left out, if any.
func (o outline) overlay(c *page.Call) (overlay *api.ErrorOverlay) {
	if o.Overlay {
		_, overlay = sources.DevServer(c)
	}
	return overlay
}

// Page outlines the whole of the call's tab, and remembers nothing.
func Page(c *page.Call, budget api.Budget) (string, error) {
	shown, err := outlinePage(c, options{Budget: outlineTokens(budget)})
	return shown.outline.text(), err
}

// TakeBaseline outlines the call's tab before an action. Its budget is deep, so that little hides in folds.
func TakeBaseline(c *page.Call) (Baseline, error) {
	return outlinePage(c, options{Budget: outlineTokens(api.BudgetDeep)})
}

// Diff says what changed since the baseline. For a new document, or changes over the normal budget,
// it gives the page's outline instead.
func (b Baseline) Diff(c *page.Call) (string, error) {
	budget := outlineTokens(api.BudgetNormal)
	if b.frame != nil && b.frame.Current() {
		now, err := outlinePage(c, options{Budget: b.view.budget, Level: b.outline.Level})
		if err != nil {
			return "", err
		}
		if changes := changesText(b.outline, now.outline); now.view == b.view && Within(changes, budget) == changes {
			return api.Outline{Outline: changes, Diff: true, Folded: now.outline.Folded && changes == ""}.Text(), nil
		}
	}
	now, err := outlinePage(c, options{Budget: budget})
	return now.outline.text(), err
}

func outlinePage(c *page.Call, wanted options) (Baseline, error) {
	main, err := page.Main(c)
	if err != nil {
		return Baseline{}, err
	}
	shown, err := outlineOf(c, main, wanted)
	return Baseline{viewOf(main, wanted), shown, main}, err
}
