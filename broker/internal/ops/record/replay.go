package record

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/recording"
	"tabwire/broker/internal/page"
)

const (
	// maxScreenshots keeps a file of failing rows from filling a folder.
	maxScreenshots = 20
	// tidyTimeout bounds a failure's screenshot, and the closing of a run's tabs.
	tidyTimeout = 10 * time.Second
)

type player struct {
	*page.Call
	recording.Plan
	params      api.ReplayParams
	screenshots int
}

func replay(c *page.Call, p api.ReplayParams) (result api.ReplayResult, err error) {
	loaded, err := recording.Load(p.Recording, c.Files.Read)
	if err != nil {
		return result, err
	}
	pl := &player{Call: c, params: p}
	if pl.Plan, err = recording.NewPlan(loaded, p, c.Files.Read); err != nil {
		return result, err
	}
	if err := pl.check(); err != nil {
		return result, err
	}
	began := time.Now()
	result.Steps = len(pl.Steps)
	var first *fault.Error
	for i, run := range pl.Runs {
		outcome := api.ReplayRun{Row: run.Row, State: api.RunSkipped}
		if c.Err() == nil && !c.Tab.Closed() && (first == nil || !p.Bail) {
			var failure *fault.Error
			outcome, failure = pl.play(run, i == len(pl.Runs)-1)
			first = cmp.Or(first, failure)
		}
		result.Runs = append(result.Runs, outcome)
	}
	if p.JUnit != "" {
		if result.JUnit, err = c.Files.Send(api.FileInfo{Path: p.JUnit, Name: "junit.xml", MIME: "application/xml"}, junit(titleOf(p.Recording), began, result)); err != nil {
			return result, err
		}
	}
	switch {
	case first != nil:
		// Its earlier steps have run, so the call is not one to repeat unseen.
		first.Retry = false
		return result, first
	case result.Tally()[api.RunSkipped] > 0:
		return result, cmp.Or[error](context.Cause(c), fault.New(fault.TabNotFound, "the first tab closed, so the other rows did not run"))
	}
	return result, nil
}

// check finds a missing scope or file, or a malformed selector, before the first step has changed anything.
func (pl *player) check() error {
	for _, run := range pl.Runs {
		for i, call := range run.Calls {
			var err error
			for _, scope := range call.Scopes() {
				err = cmp.Or(err, pl.RequireScope(scope))
			}
			for _, path := range call.Values(api.KindInFile) {
				_, missing := pl.Files.Uploads([]string{path})
				err = cmp.Or(err, missing)
			}
			if err != nil {
				return fault.From(err).Within("%s: line %d", pl.params.Recording, pl.Steps[i].Line)
			}
		}
	}
	return pl.checkSelectors()
}

// checkSelectors has the tab read each target, since only a browser knows what is valid CSS.
func (pl *player) checkSelectors() error {
	ctx, cancel := context.WithTimeout(pl, page.ActionTimeout)
	defer cancel()
	var targets []string
	lines := map[string]int{}
	for _, run := range pl.Runs {
		for i, call := range run.Calls {
			named := call.Values(api.KindTarget)
			if form, ok := call.Params.(*api.FormParams); ok {
				for _, field := range form.Fields {
					named = append(named, field.Key)
				}
			}
			for _, target := range named {
				if lines[target] == 0 {
					targets, lines[target] = append(targets, target), pl.Steps[i].Line
				}
			}
		}
	}
	var invalid struct{ Target, Message string }
	if len(targets) > 0 && pl.Tab.Attach(ctx) == nil {
		// A tab that cannot answer now is about to be navigated, and the step itself will tell.
		if main, err := page.Main(pl.With(ctx)); err == nil {
			_ = main.Call(locatorModule, "firstInvalid", &invalid, targets)
		}
	}
	if invalid.Message != "" {
		return fault.New(fault.InvalidFile, "%s: line %d: %s", pl.params.Recording, lines[invalid.Target], invalid.Message).WithHint("%s", fault.InvalidSelector.Meaning().Hint)
	}
	return nil
}

// play takes one run's steps. The last run's tabs stay open, to be looked at.
func (pl *player) play(run recording.Run, isLast bool) (outcome api.ReplayRun, failure *fault.Error) {
	began, before := time.Now(), pl.Session.Tabs()
	tabs := []*page.Tab{pl.Tab}
	defer func() {
		if outcome.MS = time.Since(began).Milliseconds(); !isLast {
			pl.tidy(before)
		}
	}()
	for i, call := range run.Calls {
		step := pl.Steps[i]
		var err error
		if step.Tab > len(tabs) {
			var opened *page.Tab
			if opened, err = pl.nextTab(step, slices.Concat(before, tabs)); err == nil {
				tabs = append(tabs, opened)
			}
		}
		tab := tabs[min(step.Tab, len(tabs))-1]
		if err == nil {
			call.Tab = tab.ID
			_, err = pl.RunDecoded(call)
		}
		if err == nil {
			continue
		}
		what := api.OneLine(step.Op.Name + " " + api.Clip(cmp.Or(textOf(step.Params["target"]), textOf(step.Params["url"])), maxLineRunes))
		where := fmt.Sprintf("step %d (line %d, %s)", i+1, step.Line, what)
		if run.Row != 0 {
			where = fmt.Sprintf("the row on line %d: %s", run.Row, where)
		}
		failure = fault.From(err).Within("%s", where)
		failure.Message = pl.Mask(run, failure.Message)
		return api.ReplayRun{
			Row: run.Row, State: api.RunFailed, Step: i + 1, Line: step.Line, Error: failure,
			Screenshot: pl.screenshot(tab, run, i+1),
		}, failure
	}
	return api.ReplayRun{Row: run.Row, State: api.RunPassed}, nil
}

// nextTab opens a tab for a navigation, and otherwise waits for the one that a page opens.
func (pl *player) nextTab(step recording.Step, known []*page.Tab) (opened *page.Tab, err error) {
	if step.Op == api.Navigate.Operation {
		return pl.Session.OpenTab(pl, pl.Browser, nil)
	}
	ctx, cancel := context.WithTimeout(pl, page.ActionTimeout)
	defer cancel()
	err = page.Poll(ctx, func() (bool, error) {
		for _, tab := range pl.Session.Tabs() {
			if opened == nil && tab.OpenerID() != "" && !slices.Contains(known, tab) {
				opened = tab
			}
		}
		return opened != nil, nil
	})
	if err != nil {
		return nil, fault.New(fault.TabNotFound, "the page opened no tab %d", step.Tab).WithHint("See the screenshot.")
	}
	return opened, nil
}

// screenshot returns "" if the tab cannot give one.
func (pl *player) screenshot(tab *page.Tab, run recording.Run, step int) string {
	if pl.screenshots++; pl.screenshots > maxScreenshots {
		return ""
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(pl), tidyTimeout)
	defer cancel()
	c := pl.With(ctx)
	request, err := api.Screenshot.Decode([]byte(`{"format": "png"}`))
	if err != nil {
		return ""
	}
	request.Tab = tab.ID
	taken, err := c.RunDecoded(request)
	if err != nil {
		return ""
	}
	picture, _ := taken.(api.Picture)
	content, err := c.Files.TakeBack(picture.File)
	if err != nil {
		return ""
	}
	name := fmt.Sprintf("%s-step-%d.png", titleOf(pl.params.Recording), step)
	if run.Row != 0 {
		name = fmt.Sprintf("%s-line-%d-step-%d.png", titleOf(pl.params.Recording), run.Row, step)
	}
	// A step's failure is worth reporting without its picture.
	path, _ := c.Files.Send(api.FileInfo{Path: pl.params.Dir, Name: name, MIME: "image/png", Show: pl.screenshots == 1}, content)
	return path
}

// tidy closes what a run opened, and a dialog that it left, so that the next row starts as the first did.
func (pl *player) tidy(before []*page.Tab) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(pl), tidyTimeout)
	defer cancel()
	for _, tab := range pl.Session.Tabs() {
		if !slices.Contains(before, tab) && tab.Own() {
			_ = tab.Close(ctx) // One that will not close ends with the session.
		}
	}
	if dialog := pl.Tab.Dialog(); dialog != nil {
		_, _ = pl.Tab.AnswerDialog(ctx, dialog.Type == "beforeunload", nil) // The next row reports one that stays.
	}
}
