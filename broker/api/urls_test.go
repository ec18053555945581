package api

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"testing"
)

// notLoaded is the parameters that speak of a URL or a site, and that no handler loads.
var notLoaded = []string{
	// Compared with URLs that the browser already has.
	"assert url", "har match", "history text", "network match", "network.wait match", "rules.add match", "rules.replay match", "wait url", "watch.start url",
	// Site patterns, and hosts that the browser never sees.
	"access.request site", "forward host", "forward.stop host", "invite address", "invite site", "policy.allow site", "policy.deny site", "policy.remove site",
	"secret.set site",
	// No address at all.
	"cdp.send target_id", "dom attribute",
}

// The gate finds URLs by their mark, so this test goes by everything else: a parameter's name, its help and its example.
func TestEveryURLParameterIsMarked(t *testing.T) {
	speaks := regexp.MustCompile(`(?i)\b(urls?|uris?|href|src|address(es)?|origins?|links?|sites?|hosts?|endpoint|redirect|https?|localhost)\b`)
	listed := slices.Clone(notLoaded)
	for _, op := range Operations() {
		var example map[string]any
		if err := json.Unmarshal([]byte(op.Example), &example); err != nil {
			t.Fatal(op.Name, err)
		}
		for _, param := range op.Params() {
			name := op.Name + " " + param.Name
			isText := (param.Type == TypeString || param.Type == TypeStrings) && len(param.Enum) == 0
			if !isText || param.Kind != "" || !speaks.MatchString(fmt.Sprint(param.Name, " ", param.Help, " ", example[param.Name])) {
				continue
			}
			if !slices.Contains(listed, name) {
				t.Errorf("%s may hold a URL: mark it kind:\"url\", or add it to notLoaded (%s)", name, param.Help)
			}
			listed = slices.DeleteFunc(listed, func(other string) bool { return other == name })
		}
	}
	if len(listed) > 0 {
		t.Errorf("take %v out of notLoaded", listed)
	}
}
