// Package perf measures a page's speed and memory.
package perf

import (
	"cmp"
	"context"
	"slices"

	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/profile"
	"tabwire/broker/internal/redact"
	"tabwire/broker/internal/session"
)

const vitalsModule = "perf/vitals.js"

// thresholds has the highest good value of each vital, and the highest that is not poor.
var thresholds = map[string][2]float64{"LCP": {2500, 4000}, "CLS": {0.1, 0.25}, "INP": {200, 500}, "FCP": {1800, 3000}, "TTFB": {800, 1800}}

// Handlers lists this domain's operations.
func Handlers(launched *profile.Launched) []session.Handler {
	return []session.Handler{
		session.Handle(api.Perf, counters),
		session.Handle(api.PerfVitals, vitals),
		session.Handle(api.PerfFrames, longFrames),
		session.Handle(api.PerfAnimations, animations),
		session.Handle(api.TraceStart, profile.StartTrace),
		session.Handle(api.TraceStop, profile.StopTrace),
		session.Handle(api.PerfHeap, launched.Heap),
		session.Handle(api.PerfLighthouse, launched.Lighthouse),
	}
}

// counting is the target whose Performance domain a session keeps on: Chrome counts work only meanwhile.
type counting struct {
	target *bridge.Target
	forget func()
}

func counters(c *session.Call, _ api.None) (api.Counters, error) {
	root, err := c.Tab.Root()
	if err != nil {
		return api.Counters{}, err
	}
	if held := session.State[counting](c.Tab); held.target != root {
		release, err := root.Use(c, "Performance")
		if err != nil {
			return api.Counters{}, err
		}
		if held.forget != nil {
			held.forget()
		}
		held.target, held.forget = root, c.Tab.Defer(func(context.Context) { release() })
	}
	var reply struct {
		Metrics []struct {
			Name  string
			Value float64
		}
	}
	err = root.Send(c, "Performance.getMetrics", nil, &reply)
	result := api.Counters{Counters: map[string]float64{}}
	for _, metric := range reply.Metrics {
		result.Counters[metric.Name] = metric.Value
	}
	return result, err
}

// vitals measures and rates the main frame's load so far.
func vitals(c *session.Call, _ api.None) (result api.Vitals, err error) {
	main, err := page.Main(c)
	if err != nil {
		return result, err
	}
	err = main.Call(vitalsModule, "vitals", &result.Vitals)
	for i, vital := range result.Vitals {
		switch limits := thresholds[vital.Name]; {
		case vital.Value <= limits[0]:
			result.Vitals[i].Rating = api.RatingGood
		case vital.Value <= limits[1]:
			result.Vitals[i].Rating = api.RatingMiddling
		default:
			result.Vitals[i].Rating = api.RatingPoor
		}
	}
	return result, err
}

func longFrames(c *session.Call, p api.FramesParams) (result api.LongFrames, err error) {
	main, err := page.Main(c)
	if err != nil {
		return result, err
	}
	err = main.Call(vitalsModule, "longFrames", &result.Frames)
	redactor := redact.Unless(false)
	for _, frame := range result.Frames {
		result.Count, result.BlockingMS = result.Count+1, result.BlockingMS+frame.BlockingMS
		for i, script := range frame.Scripts {
			// A script that ran as it loaded is its own invoker.
			if script.Invoker == script.URL {
				frame.Scripts[i].Invoker = "load of"
			}
			frame.Scripts[i].URL = redactor.URL(script.URL)
		}
	}
	slices.SortStableFunc(result.Frames, func(a, b api.LongFrame) int { return cmp.Compare(b.MS, a.MS) })
	result.Frames = result.Frames[:min(len(result.Frames), p.Limit)]
	return result, err
}

func animations(c *session.Call, _ api.None) (api.Animations, error) {
	frames, err := page.Gather(c, func(frame *page.Frame) (running []api.Animation, err error) {
		err = frame.Call("perf/animations.js", "running", &running)
		return running, err
	})
	return api.Animations{Animations: append([]api.Animation{}, slices.Concat(frames...)...)}, err
}
