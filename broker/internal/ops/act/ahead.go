package act

import (
	"cmp"
	"strconv"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/aftermath"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// progressBinding is how a batch's run tells of each step. Unlike a reply, that comes in order
// with the page's requests and errors, and gets out before a dialog or the next page.
const progressBinding = "tabwireRunProgress"

// dialogMark is over extension/page/act/run.js's HANDLER_LIMIT_MS.
const dialogMark = 30 * time.Millisecond

// stepNews is extension/page/act/run.js's News.
type stepNews struct {
	// Entered is a field that has got its input. Without it, the one before is done, and the next begins.
	Entered *page.Found
	Value   *string
}

// progress is what a run has told so far.
type progress struct {
	mu    sync.Mutex
	news  []string
	marks []aftermath.Mark
}

// plainFills lists the fields of a step and of those after it, as long as each only fills one in the same tab.
func plainFills(c *page.Call, first api.FillParams, ahead *page.Lookahead) (fields api.Pairs) {
	add := func(p api.FillParams) bool {
		isPlain := p == api.FillParams{Target: api.Target{Target: p.Target.Target}, Text: p.Text}
		if isPlain {
			fields = append(fields, api.Pair{Key: p.Target.Target, Value: p.Text})
		}
		return isPlain
	}
	if ahead == nil || !add(first) {
		return nil
	}
	for _, step := range ahead.Steps {
		if step.Op != api.Fill.Operation || step.Timeout != c.Request.Timeout || !add(*step.Params.(*api.FillParams)) {
			break
		}
	}
	return fields
}

// fillAhead does a batch's adjacent fills as one run, with the result that each would have had alone. The page ends
// the run at a field that changes its text, sets a timer or opens something. If done is false, nothing was entered.
func (f filler) fillAhead(c *page.Call, p api.FillParams) (result api.ActionResult, done bool, err error) {
	ahead := c.TakeAhead()
	fields := plainFills(c, p, ahead)
	if len(fields) < 2 || transfer.Capture(c) != nil {
		return result, false, nil
	}
	begun := aftermath.Begin(c)
	entries, marks, err := enterSteps(c, fields, ahead)
	if begun.End(); len(entries) == 0 {
		return result, err != nil, err
	}
	effects := begun.Apportion(false, marks[:min(len(marks), len(entries)-1)])
	outcomes, fetched := make([]page.StepOutcome, len(entries)), begun.Fetched()
	// A reply may be why the field lost its text, so then the step is left to run alone.
	if err != nil && !(fetched && fault.Is(err, fault.NoEffect)) {
		outcomes = append(outcomes, page.StepOutcome{Err: err})
	}
	for i, field := range entries {
		if i < len(effects) {
			field.Effects = effects[i]
		}
		outcomes[i].Result = field.ActionResult
	}
	// Alone, each fill would have waited for a reply, and so come after whatever that does to its field.
	for i := 1; fetched && i < len(entries); i++ {
		if !wasOverwritten(c, entries[i], fields[i].Value) {
			continue
		}
		again, err := f.enterText(c, api.FillParams{Target: api.Target{Target: fields[i].Key}, Text: fields[i].Value})
		if err = cmp.Or(err, again.failure()); err != nil {
			outcomes = append(outcomes[:i], page.StepOutcome{Err: err})
			break
		}
		again.Effects = outcomes[i].Result.(api.ActionResult).Effects
		outcomes[i].Result = again.ActionResult
	}
	ahead.Done = outcomes[1:]
	return outcomes[0].Result.(api.ActionResult), true, nil
}

// enterSteps returns the steps that succeeded, with the start of each but the first. An error is that of the next.
func enterSteps(c *page.Call, fields api.Pairs, ahead *page.Lookahead) (entries []entry, marks []aftermath.Mark, err error) {
	var told progress
	defer c.Tab.Listen(func(event page.Event) {
		var called struct{ Name, Payload string }
		if event.Decode(&called) && called.Name == progressBinding {
			told.mu.Lock()
			defer told.mu.Unlock()
			told.news, told.marks = append(told.news, called.Payload), append(told.marks, aftermath.MarkNow(c.Tab))
		}
	}, "Runtime.bindingCalled")()
	main, assignments, keys := beginRun(c, fields, progressBinding)
	if len(keys) == 0 {
		return nil, nil, nil
	}
	var lastHolds bool
	sent, err := sendRun(c, main, assignments, keys)
	if sent {
		_, err = ask(c, main, main.Start(runModule, "finishRun"), &lastHolds)
	}
	if c.Tab.Dialog() != nil {
		time.Sleep(dialogMark) // Nobody may answer it sooner, since only by its length can the run tell.
	}
	told.mu.Lock()
	news, moments := told.news, told.marks
	told.mu.Unlock()
	var last *page.Found
	for i, text := range news {
		var step stepNews
		if main.Decode(text, &step) != nil {
			break
		}
		if last = step.Entered; last != nil {
			last.Frame = main
			entries = append(entries, entryOf(*last, keys[len(entries)], assignments[len(entries)]))
		} else {
			entries[len(entries)-1].Value, marks = step.Value, append(marks, moments[i])
		}
	}
	ahead.Futile = len(entries) < 2
	if last == nil {
		return entries, marks, err
	}
	at := len(entries) - 1
	if lastHolds && keys[at] == toggleKey {
		return entries, marks, err
	}
	if err = cmp.Or(err, finishStep(c, &entries[at], *last, keys[at], assignments[at])); err != nil {
		return entries[:at], marks, err
	}
	return entries, marks, nil
}

// finishStep confirms a run's last field as a single fill does.
func finishStep(c *page.Call, entered *entry, field page.Found, key string, wanted assignment) (err error) {
	switch key {
	case toggleKey:
		return confirmFlip(c, field, *wanted.On)
	case "":
		err = readBack(c, field.Element, wanted.Text, true, &entered.reading)
	default:
		err = takeReading(c, field.Element, field.Start(optionsModule, "finishSelect", []string{wanted.Text}), &entered.reading)
	}
	return cmp.Or(err, entered.failure())
}

// wasOverwritten reports whether a field no longer holds its text.
func wasOverwritten(c *page.Call, field entry, text string) bool {
	var now struct {
		State   string
		Differs bool
	}
	if !field.Frame.Current() {
		return false
	}
	if !field.unread {
		on, _ := parseSwitch(text)
		_, err := ask(c, field.Frame, field.Start("act/field.js", "toggleState"), &now)
		return fault.Is(err, fault.StaleRef) || now.State == strconv.FormatBool(!on)
	}
	_, err := ask(c, field.Frame, field.Frame.Start("act/form.js", "readField", field.Number, text), &now)
	return fault.Is(err, fault.StaleRef) || now.Differs
}
