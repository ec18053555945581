package act

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	runModule = "act/run.js"
	// toggleKey is what a run presses on a checkbox or a radio.
	toggleKey = "Space"
)

// assignment is extension/page/act/step.js's Assignment.
type assignment struct {
	Query any    `json:"query"`
	Text  string `json:"text"`
	On    *bool  `json:"on,omitempty"`
}

func assignmentsOf(main *page.Frame, fields api.Pairs) (assignments []assignment) {
	for _, field := range fields {
		query, here := main.Query(field.Key)
		// Only a text of one line arrives as exactly one input event.
		if !here || field.Value == "" || strings.ContainsFunc(field.Value, unicode.IsControl) {
			break
		}
		wanted := assignment{Query: query, Text: field.Value}
		if on, err := parseSwitch(field.Value); err == nil {
			wanted.On = &on
		}
		assignments = append(assignments, wanted)
	}
	return assignments
}

// enterRun fills as many of the first fields as the page can take in one go, which may be none.
// A failure comes with the fields before the one that it concerns.
func enterRun(c *page.Call, fields api.Pairs) ([]entry, error) {
	main, assignments, keys := beginRun(c, fields, "")
	if len(keys) == 0 {
		return nil, nil
	}
	outcome := main.Start(runModule, "outcome")
	sent, err := sendRun(c, main, assignments, keys)
	if sent {
		main.Tidy(runModule, "endRun")
	}
	var filled []page.Found
	switch err := cmp.Or(err, main.Wait(outcome, &filled)); {
	case fault.Is(err, fault.StaleRef):
		return nil, fault.New(fault.OutcomeUnknown, "the page was left while this field and the %d after it were filled", len(keys)-1)
	case err != nil:
		return nil, err
	}
	var entries []entry
	for i, field := range filled {
		field.Frame = main
		entered := entryOf(field, keys[i], assignments[i])
		// The run went past each of the others only when it had changed.
		if keys[i] == toggleKey && i == len(filled)-1 {
			if err := confirmFlip(c, field, *assignments[i].On); err != nil {
				return entries, err
			}
		}
		entries = append(entries, entered)
	}
	return entries, nil
}

// sendRun abandons a run that is cut short. One that was sent whole is the caller's to end.
func sendRun(c *page.Call, main *page.Frame, assignments []assignment, keys []string) (sent bool, err error) {
	err = page.SendInput(c, func(in *page.Input) {
		for i, key := range keys {
			if key == "" {
				in.InsertText(assignments[i].Text)
			} else {
				in.Press(namedKey(key)...)
			}
		}
	})
	if sent = err == nil && c.Tab.Dialog() == nil; !sent {
		main.Tidy(runModule, "abandonRun")
	}
	return sent, err
}

func entryOf(field page.Found, key string, wanted assignment) entry {
	entered := entry{Element: field.Element, reading: reading{ActionResult: api.ActionResult{Action: "filled", Target: field.Label}}, unread: key != toggleKey}
	switch key {
	case "":
	case toggleKey:
		entered.Action = flipped(*wanted.On)
	default:
		entered.Action = actionSelected
	}
	return entered
}

func confirmFlip(c *page.Call, field page.Found, on bool) error {
	control := switchable{Found: field, State: strconv.FormatBool(!on)}
	if done, err := control.awaitFlip(c, on); !done {
		return cmp.Or(err, control.errStuck(on))
	}
	return nil
}

// beginRun returns the key for each field of the run, or "" where its text is inserted. It reports no error:
// nothing has been entered, and a single field waits out or names what is in the way.
func beginRun(c *page.Call, fields api.Pairs, binding string) (main *page.Frame, assignments []assignment, keys []string) {
	// A page can move the focus into a frame, where nothing would stop the remaining input.
	if len(c.Tab.Frames()) > 1 {
		return nil, nil, nil
	}
	main, err := page.Main(c)
	if err != nil {
		return nil, nil, nil
	}
	if assignments = assignmentsOf(main, fields); len(assignments) < 2 {
		return nil, nil, nil
	}
	if binding != "" {
		main.Target.Post("Runtime.addBinding", page.Params{"name": binding, "executionContextId": main.World.ID})
	}
	if main.Call(runModule, "beginRun", &keys, assignments, arrowsSelect(c), binding) != nil {
		return nil, nil, nil
	}
	return main, assignments, keys
}
