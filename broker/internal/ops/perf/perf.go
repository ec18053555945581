// Package perf measures a page's speed and memory.
package perf

import (
	"cmp"
	"context"
	"slices"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/profile"
	"tabwire/broker/internal/redact"
)

const vitalsModule = "perf/vitals.js"

// thresholds has the highest good value of each vital, and the highest that is not poor.
var thresholds = map[string][2]float64{"LCP": {2500, 4000}, "CLS": {0.1, 0.25}, "INP": {200, 500}, "FCP": {1800, 3000}, "TTFB": {800, 1800}}

// Handlers lists this domain's operations.
func Handlers(launched *profile.Launched) []page.Handler {
	return []page.Handler{
		page.Handle(api.Perf, counters),
		page.Handle(api.PerfVitals, vitals),
		page.Handle(api.PerfFrames, longFrames),
		page.Handle(api.PerfAnimations, animations),
		page.Handle(api.TraceStart, profile.StartTrace),
		page.Handle(api.TraceStop, profile.StopTrace),
		page.Handle(api.PerfHeap, launched.Heap),
		page.Handle(api.PerfLighthouse, launched.Lighthouse),
	}
}

// counting is the target whose Performance domain a session keeps on: Chrome counts work only meanwhile.
type counting struct {
	target page.Target
	forget func()
}

func counters(c *page.Call, _ api.None) (api.Counters, error) {
	root, err := c.Tab.Root()
	if err != nil {
		return api.Counters{}, err
	}
	if held := page.State[counting](c.Tab); held.target != root {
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
func vitals(c *page.Call, _ api.None) (result api.Vitals, err error) {
	main, err := page.Main(c)
	if err != nil {
		return result, err
	}
	c.Tab.Activity.WarnIfSlowed()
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

func longFrames(c *page.Call, p api.FramesParams) (result api.LongFrames, err error) {
	main, err := page.Main(c)
	if err != nil {
		return result, err
	}
	c.Tab.Activity.WarnIfSlowed()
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

func animations(c *page.Call, _ api.None) (api.Animations, error) {
	frames, err := page.Gather(c, func(frame *page.Frame) (running []api.Animation, err error) {
		err = frame.Call("perf/animations.js", "running", &running)
		return running, err
	})
	return api.Animations{Animations: append([]api.Animation{}, slices.Concat(frames...)...)}, err
}
