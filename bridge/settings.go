package bridge

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"sync"
)

// neutralSettings gives, for each command that overrides something, the command that ends the override.
// An empty method is the same one.
var neutralSettings = map[string]struct{ method, params string }{
	"Emulation.setAutoDarkModeOverride":           {"", `{}`},
	"Emulation.setDataSaverOverride":              {"", `{}`},
	"Emulation.setDisabledImageTypes":             {"", `{"imageTypes":[]}`},
	"Emulation.setEmulatedOSTextScale":            {"", `{}`},
	"Emulation.setSafeAreaInsetsOverride":         {"", `{"insets":{}}`},
	"Emulation.setCPUThrottlingRate":              {"", `{"rate":1}`},
	"Emulation.setDefaultBackgroundColorOverride": {"", `{}`},
	"Emulation.setDeviceMetricsOverride":          {"Emulation.clearDeviceMetricsOverride", `{}`},
	"Emulation.clearDeviceMetricsOverride":        {"", `{}`},
	"Emulation.setEmitTouchEventsForMouse":        {"", `{"enabled":false}`},
	"Emulation.setEmulatedMedia":                  {"", `{}`},
	"Emulation.setEmulatedVisionDeficiency":       {"", `{"type":"none"}`},
	"Emulation.setFocusEmulationEnabled":          {"", `{"enabled":false}`},
	"Emulation.setGeolocationOverride":            {"Emulation.clearGeolocationOverride", `{}`},
	"Emulation.clearGeolocationOverride":          {"", `{}`},
	"Emulation.setIdleOverride":                   {"Emulation.clearIdleOverride", `{}`},
	"Emulation.clearIdleOverride":                 {"", `{}`},
	"Emulation.setLocaleOverride":                 {"", `{}`},
	"Emulation.setPageScaleFactor":                {"", `{"pageScaleFactor":1}`},
	"Emulation.setScriptExecutionDisabled":        {"", `{"value":false}`},
	"Emulation.setScrollbarsHidden":               {"", `{"hidden":false}`},
	"Emulation.setTimezoneOverride":               {"", `{"timezoneId":""}`},
	"Emulation.setTouchEmulationEnabled":          {"", `{"enabled":false}`},
	"Emulation.setUserAgentOverride":              {"", `{"userAgent":""}`},
	"Network.setUserAgentOverride":                {"Emulation.setUserAgentOverride", `{"userAgent":""}`},
	"Network.emulateNetworkConditions":            {"", `{"offline":false,"latency":0,"downloadThroughput":-1,"uploadThroughput":-1}`},
	"Network.emulateNetworkConditionsByRule":      {"", `{"offline":false,"matchedNetworkConditions":[]}`},
	"Network.overrideNetworkState":                {"", `{"offline":false,"latency":0,"downloadThroughput":-1,"uploadThroughput":-1}`},
	"Network.setBlockedURLs":                      {"", `{"urls":[]}`},
	"Network.setBypassServiceWorker":              {"", `{"bypass":false}`},
	"Network.setCacheDisabled":                    {"", `{"cacheDisabled":false}`},
	"Network.setExtraHTTPHeaders":                 {"", `{"headers":{}}`},
	"Input.setInterceptDrags":                     {"", `{"enabled":false}`},
	"Page.setBypassCSP":                           {"", `{"enabled":false}`},
	"Page.setInterceptFileChooserDialog":          {"", `{"enabled":false}`},
	"Debugger.setPauseOnExceptions":               {"", `{"state":"none"}`},
	"Debugger.setAsyncCallStackDepth":             {"", `{"maxDepth":0}`},
	"Debugger.setBlackboxPatterns":                {"", `{"patterns":[]}`},
	"Debugger.setBreakpointsActive":               {"", `{"active":true}`},
	"Log.startViolationsReport":                   {"Log.stopViolationsReport", `{}`},
	"Log.stopViolationsReport":                    {"", `{}`},
	"Debugger.setSkipAllPauses":                   {"", `{"skip":false}`},
}

// settings is a target's overrides. Chrome keeps one value of each, and here each party has a layer
// of its own, so that when one leaves, the value of the one before it returns.
type settings struct {
	mu sync.Mutex
	// stacks is by the command that ends the override. The last layer is in force.
	stacks map[neutral][]layer
}

type neutral struct{ method, params string }

type layer struct {
	// holder is nil for the broker's own operations.
	holder any
	method string
	params any
}

func (s *settings) any(matches func(method string) bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, stack := range s.stacks {
		if matches(stack[len(stack)-1].method) {
			return true
		}
	}
	return false
}

// IsSetting reports whether a command's effect is one that Layer can undo.
func IsSetting(method string) bool {
	_, known := neutralSettings[method]
	return known
}

// Ending returns the command that ends a setting's override, and so gives back that of another party.
func Ending(method string) (string, Params) {
	end, params := neutralSettings[method], Params{}
	_ = json.Unmarshal([]byte(end.params), &params) // The table is this file's own.
	return cmp.Or(end.method, method), params
}

// Layer notes a command as the holder's, and returns the one to send. That is the same, unless it ends
// the holder's override and another's remains.
func (t *Target) Layer(holder any, method string, params any) (string, any) {
	end, ok := neutralOf(method, params)
	if !ok {
		return method, params
	}
	s := &t.settings
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stacks == nil {
		s.stacks = map[neutral][]layer{}
	}
	stack := slices.DeleteFunc(s.stacks[end], func(each layer) bool { return each.holder == holder })
	if method != end.method || !sameJSON(params, end.params) {
		stack = append(stack, layer{holder, method, params})
	}
	if len(stack) == 0 {
		delete(s.stacks, end)
		return method, params
	}
	s.stacks[end] = stack
	return stack[len(stack)-1].method, stack[len(stack)-1].params
}

// Withdraw ends all of a holder's overrides.
func (t *Target) Withdraw(holder any) {
	var ends []neutral
	t.settings.mu.Lock()
	for end, stack := range t.settings.stacks {
		if slices.ContainsFunc(stack, func(each layer) bool { return each.holder == holder }) {
			ends = append(ends, end)
		}
	}
	t.settings.mu.Unlock()
	for _, end := range ends {
		method, params := t.Layer(holder, end.method, json.RawMessage(end.params))
		_ = t.Relay(method, params, func(json.RawMessage, error) {}) // A target that is gone has no overrides.
	}
}

func neutralOf(method string, params any) (neutral, bool) {
	if method == "Runtime.addBinding" || method == "Runtime.removeBinding" {
		var binding struct {
			Name string `json:"name"`
		}
		encoded, _ := json.Marshal(params) // Chrome refuses what has no name.
		_ = json.Unmarshal(encoded, &binding)
		encoded, _ = json.Marshal(binding)
		return neutral{"Runtime.removeBinding", string(encoded)}, true
	}
	end, ok := neutralSettings[method]
	return neutral{cmp.Or(end.method, method), end.params}, ok
}

func sameJSON(params any, text string) bool {
	var got, want map[string]any
	encoded, err := json.Marshal(params)
	return err == nil && json.Unmarshal(encoded, &got) == nil && json.Unmarshal([]byte(text), &want) == nil &&
		(len(got)+len(want) == 0 || reflect.DeepEqual(got, want))
}
