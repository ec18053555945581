package audit

import (
	"encoding/json"
	"fmt"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	// maxAxeBytes is several times the size of axe.js before it is minified.
	maxAxeBytes = 8 << 20
	// axeWorld is apart from the library's, since the file is the agent's and could be any script.
	axeWorld = "tabwire-axe"
)

type accessibilityReading struct {
	Findings   []api.Finding
	Unmeasured int
	version    string
}

func checkAccessibility(r *run) error {
	r.Summary = "built-in checks of names, labels, headings and contrast"
	var source []byte
	switch {
	case r.params.Axe == "" || r.params.Builtin:
	case r.RequireScriptRight(r.main.Slot.Site()) != nil:
		r.Summary += " (on this site axe-core needs the scope eval)"
	default:
		var err error
		if source, err = r.Files.Read(r.params.Axe, maxAxeBytes); err != nil {
			return err
		}
	}
	readings, err := page.Gather(r.Call, func(frame *page.Frame) (reading accessibilityReading, err error) {
		if source != nil && r.RequireScriptRight(frame.Slot.Site()) == nil {
			return runAxe(r, frame, string(source))
		}
		err = frame.Call("audit/accessibility.js", "check", &reading, frame.Slot.IsMain())
		return reading, err
	})
	unmeasured := 0
	for _, reading := range readings {
		if unmeasured += reading.Unmeasured; reading.version == "" {
			r.take(reading.Findings...)
		} else {
			r.Summary, r.Findings = "axe-core "+reading.version, append(r.Findings, reading.Findings...)
		}
	}
	if unmeasured > 0 {
		r.Summary += fmt.Sprintf("; %s over a picture or layer not measured", api.Count(unmeasured, "text"))
	}
	return err
}

func runAxe(r *run, frame *page.Frame, source string) (reading accessibilityReading, err error) {
	var world struct{ ExecutionContextID int }
	if err := frame.Target.Send(r, "Page.createIsolatedWorld", page.Params{"frameId": frame.Slot.ID(), "worldName": axeWorld}, &world); err != nil {
		return reading, err
	}
	invocation, err := page.Invocation("audit/axe.js", frame.Slot.IsMain())
	if err != nil {
		return reading, err
	}
	var evaluation page.Evaluation
	for _, script := range []string{"delete globalThis.axe", source + "\n;0", invocation} {
		// The world must be of the document whose site was checked.
		if !frame.Current() {
			return reading, fault.New(fault.StaleRef, "%w", page.ErrDocumentGone)
		}
		params := page.Params{"expression": script, "contextId": world.ExecutionContextID, "returnByValue": true, "awaitPromise": true, "silent": true}
		if err := frame.Target.Send(r, "Runtime.evaluate", params, &evaluation); err != nil {
			return reading, err
		}
		if evaluation.Thrown() != "" {
			break
		}
	}
	var outcome struct {
		Version    string
		Violations []struct {
			ID, Help, Impact string
			Nodes            []struct {
				Path   []string
				Detail string
			}
		}
	}
	if evaluation.Thrown() != "" || json.Unmarshal(evaluation.Result.Value, &outcome) != nil || outcome.Version == "" {
		return reading, fault.New(fault.InvalidFile, "%s did not run as axe-core %s", r.params.Axe, api.Clip(api.OneLine(evaluation.Thrown()), maxDetailRunes)).
			WithHint("Give the path of axe-core's axe.min.js, or `builtin`.")
	}
	reading.version = outcome.Version
	paths := [][]string{}
	for _, violation := range outcome.Violations {
		level := api.LevelWarning
		if violation.Impact == "critical" || violation.Impact == "serious" {
			level = api.LevelError
		}
		for _, node := range violation.Nodes {
			paths = append(paths, node.Path)
			reading.Findings = append(reading.Findings, api.Finding{Rule: violation.ID, Level: level, Message: violation.Help, Detail: node.Detail})
		}
	}
	var places []api.Finding
	err = frame.Call("audit/findings.js", "placesOf", &places, paths)
	for i, place := range places {
		finding := &reading.Findings[i]
		finding.Element, finding.Ref, finding.Selector = place.Element, place.Ref, place.Selector
	}
	return reading, err
}
