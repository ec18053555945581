package api

import (
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
)

// The recordings: of steps, to run again, and of pictures, to watch.
var (
	RecordStart = declare[RecordStartParams, Done](NeedsGrant, changes, trusted, Spec{
		Name: "record.start", Summary: "Record the session's steps, or the person's, to replay later.",
		Details: "Refs become stable locators, and secrets become {{variables}}. With `person`, they are asked first, and the page shows that it is recorded.",
		Group:   GroupScript, Scope: auth.ScopeRead, Solo: true, Timeout: personTimeout + 5*time.Second,
	})
	Record = declare[None, Recording](NeedsGrant, readOnly, untrusted, Spec{
		Name: "record", Summary: "Show the steps recorded so far.",
		Group: GroupScript, Scope: auth.ScopeRead,
	})
	RecordStop = declare[SaveParams, Recording](NeedsGrant, changes, untrusted, Spec{
		Name: "record.stop", Summary: "End the recording and save it as JSON lines.",
		Details: "Until the next recording starts, it can be saved again.",
		Example: `{"file": "flow.jsonl"}`, Args: []string{"file"},
		Group: GroupScript, Scope: auth.ScopeRead, Solo: true,
	})
	RecordExport = declare[RecordExportParams, Recording](NeedsToken, readOnly, trusted, Spec{
		Name: "record.export", Summary: "Turn a recording into a Playwright test.",
		Example: `{"recording": "flow.jsonl", "file": "flow.spec.js"}`, Args: []string{"recording", "file"},
		Group: GroupScript,
	})
	Replay = declare[ReplayParams, ReplayResult](NeedsTab, changes, untrusted, Spec{
		Name: "replay", Summary: "Run a recording, once or for each row of a CSV file.",
		Details: "The recording, the variables and every row are checked before the first step runs. A failure names its step and saves a screenshot. " +
			"A variable that is not given is read from the environment: {{password}} from TABWIRE_VAR_PASSWORD.",
		Example: `{"recording": "flow.jsonl", "var": {"email": "a@example.test"}}`, Args: []string{"recording"},
		Group: GroupScript, Scope: auth.ScopeAct, OpensTab: true, Solo: true, Timeout: MaxTimeout,
	})
	VideoStart = declare[VideoStartParams, Done](NeedsPage, changes, trusted, Spec{
		Name: "video.start", Summary: "Start a video of the tab, also in the background.",
		Details: "It runs for up to ten minutes. While the tab holds a forbidden site, even in a frame, the video stands still.",
		Group:   GroupPictures, Scope: auth.ScopeRead,
	})
	VideoStop = declare[SaveParams, Video](NeedsGrant, changes, trusted, Spec{
		Name: "video.stop", Summary: "End the video and save it as an animated GIF, or as WebM.",
		Details: "The file's extension picks the format. WebM needs ffmpeg on the browser's machine. Until the next video starts, it can be saved again.",
		Example: `{"file": "demo.gif"}`, Args: []string{"file"},
		Group: GroupPictures, Scope: auth.ScopeRead, Timeout: profileTimeout,
	})
)

// RecordStartParams is the parameters of RecordStart.
type RecordStartParams struct {
	Person bool `json:"person,omitempty" help:"Record what the person does in the working tab" scope:"act"`
}

// RecordExportParams is the parameters of RecordExport.
type RecordExportParams struct {
	Recording string `json:"recording" help:"From record stop" kind:"infile" is:"required"`
	SaveParams
}

// Recording describes a recording, or the test made of it.
type Recording struct {
	File  string `json:"file,omitempty"`
	Steps int    `json:"steps"`
	// Lines is the latest steps of one that is not saved.
	Lines     []string `json:"lines,omitempty"`
	Variables []string `json:"variables,omitempty"`
	// Omitted says what it lacks of what was done.
	Omitted []string `json:"omitted,omitempty"`
}

// Text implements Result.
func (r Recording) Text() string {
	head := Count(r.Steps, "step")
	if r.File != "" {
		head = "saved " + r.File + ": " + head
	}
	if len(r.Variables) > 0 {
		head += "; variables: " + strings.Join(r.Variables, ", ")
	}
	if len(r.Omitted) > 0 {
		head += "\nleft out: " + strings.Join(r.Omitted, "; ")
	}
	return Lines(head, Lines(r.Lines...))
}

// ReplayParams is the parameters of Replay.
type ReplayParams struct {
	Recording string `json:"recording" help:"From record stop" kind:"infile" is:"required"`
	Var       Pairs  `json:"var,omitempty" help:"Values of the variables"`
	CSV       string `json:"csv,omitempty" help:"Run once for each row; the header names the variables" kind:"infile"`
	AllRows   bool   `json:"all_rows,omitempty" help:"Also run a first or last row that looks like units or totals"`
	Bail      bool   `json:"bail,omitempty" help:"Stop at the first row that fails"`
	JUnit     string `json:"junit,omitempty" help:"Write JUnit XML here" kind:"outfile"`
	Dir       string `json:"dir,omitempty" help:"Save the screenshots of failures in this folder" kind:"outdir"`
}

// The states of a run.
const (
	RunPassed  = "passed"
	RunFailed  = "failed"
	RunSkipped = "skipped"
)

// ReplayRun is one run through a recording.
type ReplayRun struct {
	// Row is the line of the CSV file, if there is one.
	Row   int    `json:"row,omitempty"`
	State string `json:"state"`
	MS    int64  `json:"ms"`
	// Step, counted from 1, is the one that failed, and Line its line in the recording.
	Step       int          `json:"step,omitempty"`
	Line       int          `json:"line,omitempty"`
	Error      *fault.Error `json:"error,omitempty"`
	Screenshot string       `json:"screenshot,omitempty"`
}

// ReplayResult has a run for each row.
type ReplayResult struct {
	Steps int         `json:"steps"`
	Runs  []ReplayRun `json:"runs"`
	JUnit string      `json:"junit,omitempty"`
}

// IsPartial shows the runs, and keeps their files, beside a failure.
func (r ReplayResult) IsPartial() bool { return len(r.Runs) > 0 }

// Tally counts the runs by state.
func (r ReplayResult) Tally() map[string]int {
	tally := map[string]int{}
	for _, run := range r.Runs {
		tally[run.State]++
	}
	return tally
}

// Text implements Result.
func (r ReplayResult) Text() string {
	const shownFailures = 10
	tally := r.Tally()
	lines := []string{fmt.Sprintf("%d of %s passed, of %s each", tally[RunPassed], Count(len(r.Runs), "run"), Count(r.Steps, "step"))}
	if tally[RunSkipped] > 0 {
		lines[0] += fmt.Sprintf("; %d not run", tally[RunSkipped])
	}
	for _, run := range r.Runs {
		if run.State == RunFailed && len(lines) <= shownFailures {
			if lines = append(lines, run.Error.Message); run.Screenshot != "" {
				lines[len(lines)-1] += "\n screenshot: " + run.Screenshot
			}
		}
	}
	if r.JUnit != "" {
		lines = append(lines, "junit: "+r.JUnit)
	}
	return Lines(lines...)
}

// VideoStartParams is the parameters of VideoStart.
type VideoStartParams struct {
	FPS   int `json:"fps,omitempty" help:"Most frames a second" default:"10" min:"1" max:"30"`
	Width int `json:"width,omitempty" help:"Most pixels across" default:"960" min:"160" max:"1920"`
}

// Video is a saved video.
type Video struct {
	File   string `json:"file"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Frames int    `json:"frames"`
	MS     int64  `json:"ms"`
	// Withheld counts the frames that were left out because of a forbidden site.
	Withheld int `json:"withheld,omitempty"`
	// Cut says why it ended before it was stopped.
	Cut string `json:"cut,omitempty"`
}

// Text implements Result.
func (v Video) Text() string {
	text := fmt.Sprintf("saved %s: %dx%d, %s, %.1f s", v.File, v.Width, v.Height, Count(v.Frames, "frame"), (time.Duration(v.MS) * time.Millisecond).Seconds())
	if v.Withheld > 0 {
		text += "; " + Count(v.Withheld, "frame") + " of a forbidden site left out"
	}
	return Lines(text, v.Cut)
}
