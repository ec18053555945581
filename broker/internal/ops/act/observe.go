package act

import (
	"slices"
	"strings"

	"tabwire/broker/api"
	"tabwire/broker/internal/aftermath"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/transfer"
)

// observe runs an action and returns its effects, and if asked, how the outline changed.
// Once the action is done nothing here fails: an error would say that it was not.
func observe(c *page.Call, wantDiff bool, action func() error) (effects api.Effects, diff string, err error) {
	if err := transfer.Capture(c); err != nil {
		return effects, "", err
	}
	var baseline outline.Baseline
	if wantDiff {
		if baseline, err = outline.TakeBaseline(c); err != nil {
			return effects, "", err
		}
	}
	begun := aftermath.Begin(c)
	err = action()
	if begun.End(); err != nil {
		return effects, "", err
	}
	effects = begun.Effects(wantDiff)
	if !wantDiff || effects.Closed || effects.Loading || c.Tab.Dialog() != nil {
		return effects, "", nil
	}
	if diff, err = baseline.Diff(c); err != nil {
		diff = "no diff: " + err.Error()
	}
	// The diff has what is still there.
	effects.Opened = slices.DeleteFunc(effects.Opened, func(opened string) bool {
		_, words, _ := strings.Cut(opened, `"`)
		words, _, _ = strings.Cut(words, `"`)
		return !strings.HasPrefix(opened, "alert ") || strings.Contains(diff, words)
	})
	return effects, diff, nil
}
