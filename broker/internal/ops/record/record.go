// Package record records steps, replays them, and exports them as a test.
package record

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/recording"
	"tabwire/broker/api/sheet"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

const (
	shownSteps       = 30
	maxLineRunes     = 200
	maxVariableRunes = 40
	maxOmissions     = 20
	// minSecretBytes keeps a short secret from being taken for a part of every other text.
	minSecretBytes = 4
)

// Handlers lists this domain's operations. The gate must also pass calls through Observe.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.RecordStart, start),
		page.Handle(api.Record, show),
		page.Handle(api.RecordStop, stop),
		page.Handle(api.RecordExport, export),
		page.Handle(api.Replay, replay),
	}
}

// latest is a session's one recording. It stays after it is stopped, in case its file could not be saved.
type latest struct{ atomic.Pointer[recorder] }

// recorder gathers steps. It is safe for concurrent use.
type recorder struct {
	// endWatch is set if the steps are the person's. It returns once the last has been added.
	endWatch func()
	stopped  atomic.Bool
	// backlog counts what the person has done that is not yet a step.
	backlog atomic.Int64

	mu sync.Mutex
	recording.Recording
	bytes int
	tabs  []*page.Tab
	// variables has the variable of each secret: by its value where that is known, and otherwise by its field.
	variables map[string]string
	values    []string
	omitted   []string
}

func start(c *page.Call, p api.RecordStartParams) (api.Done, error) {
	held := page.State[latest](c.Session)
	before := held.Load()
	errRecording := fault.New(fault.InvalidParams, "this session is recording already").WithHint("End that with `record stop`.")
	if before != nil && !before.stopped.Load() {
		return api.Done{}, errRecording
	}
	r, whose := &recorder{variables: map[string]string{}}, "this session's steps"
	if p.Person {
		if err := r.watchPerson(c); err != nil {
			return api.Done{}, err
		}
		whose = "the person's steps, and this session's checks"
	}
	if !held.CompareAndSwap(before, r) {
		r.stop()
		return api.Done{}, errRecording
	}
	return api.Done{Message: "recording " + whose + "; end with record stop"}, nil
}

func (r *recorder) stop() {
	if r.endWatch != nil {
		r.endWatch()
	}
	r.stopped.Store(true)
}

func recorderOf(c *page.Call) (*recorder, error) {
	if r := page.State[latest](c.Session).Load(); r != nil {
		return r, nil
	}
	return nil, fault.New(fault.UnknownHandle, "this session has no recording").WithHint("Start one with `record start`.")
}

func (r *recorder) describe() api.Recording {
	return api.Recording{Steps: len(r.Steps), Variables: r.Variables(), Omitted: slices.Clone(r.omitted)}
}

func show(c *page.Call, _ api.None) (api.Recording, error) {
	r, err := recorderOf(c)
	if err != nil {
		return api.Recording{}, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	result := r.describe()
	for _, step := range r.Steps[max(len(r.Steps)-shownSteps, 0):] {
		result.Lines = append(result.Lines, api.Clip(step.String(), maxLineRunes))
	}
	return result, nil
}

func stop(c *page.Call, p api.SaveParams) (api.Recording, error) {
	r, err := recorderOf(c)
	if err != nil {
		return api.Recording{}, err
	}
	r.stop()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.Steps) == 0 {
		return api.Recording{}, fault.New(fault.NotFound, "the recording has ended with no steps").WithHint("Only navigations, actions and checks that succeed are recorded.")
	}
	result := r.describe()
	result.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "recording.jsonl", MIME: "application/jsonl"}, r.Bytes())
	return result, err
}

func export(c *page.Call, p api.RecordExportParams) (api.Recording, error) {
	if p.File == p.Recording {
		return api.Recording{}, fault.New(fault.InvalidParams, "the test would replace the recording").WithHint("Name it as Playwright expects, such as flow.spec.js.")
	}
	loaded, err := recording.Load(p.Recording, c.Files.Read)
	if err != nil {
		return api.Recording{}, err
	}
	title := titleOf(p.Recording)
	source, err := loaded.Playwright(title)
	if err != nil {
		return api.Recording{}, fault.From(err).Within("%s", p.Recording)
	}
	file, err := c.Files.Send(api.FileInfo{Path: p.File, Name: title + ".spec.js", MIME: "text/javascript"}, source)
	return api.Recording{File: file, Steps: len(loaded.Steps), Variables: loaded.Variables()}, err
}

func titleOf(file string) string {
	name := path.Base(strings.ReplaceAll(file, `\`, "/"))
	return strings.TrimSuffix(name, path.Ext(name))
}

func (r *recorder) omit(what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.omitLocked(what)
}

func (r *recorder) omitLocked(what string) {
	if !slices.Contains(r.omitted, what) && len(r.omitted) < maxOmissions {
		r.omitted = append(r.omitted, what)
	}
}

// variable returns the placeholder of a secret, named after its field. value is empty if it is not known.
func (r *recorder) variable(field, value string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	identity := cmp.Or(value, "\x00"+field)
	if r.variables[identity] == "" {
		// The name must also serve in the environment.
		base := sheet.Key(strings.Map(func(r rune) rune { return map[bool]rune{true: r, false: ' '}[r <= unicode.MaxASCII] }, api.Clip(field, maxVariableRunes)))
		if base == "" || !unicode.IsLetter(rune(base[0])) {
			base = strings.TrimSuffix("secret_"+base, "_")
		}
		name := base
		for n := 2; slices.Contains(r.Secrets, name); n++ {
			name = fmt.Sprint(base, "_", n)
		}
		r.variables[identity], r.Secrets = name, append(r.Secrets, name)
		if len(value) >= minSecretBytes {
			r.values = append(r.values, value)
		}
	}
	return "{{" + r.variables[identity] + "}}"
}

// plain returns the string that stands for a text: its braces escaped, and a secret that was typed earlier as its variable.
func (r *recorder) plain(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	pairs := []string{"{{", recording.Escape("{{")}
	for _, value := range r.values {
		pairs = append(pairs, value, "{{"+r.variables[value]+"}}")
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// address is plain for a URL, with a variable for each credential or token in it.
func (r *recorder) address(url string) string {
	parts := strings.Split(redact.Unless(false).URL(url), redact.Mask)
	// A weak password may be a word of the host or path, which are no secret.
	place, _, _ := strings.Cut(parts[0], "?")
	written := recording.Escape(place) + r.plain(parts[0][len(place):])
	for i, part := range parts[1:] {
		before := strings.TrimSuffix(parts[i], "=")
		name := before[strings.LastIndexAny(before, "?&#;/:")+1:]
		written += r.variable(cmp.Or(name, "credentials"), "") + r.plain(part)
	}
	return written
}

// add appends a step that was taken in a tab which showed a URL. A tab's first step must say how to get there.
func (r *recorder) add(tab *page.Tab, shown string, step recording.Step) {
	r.mu.Lock()
	known := slices.Contains(r.tabs, tab)
	popup := slices.ContainsFunc(r.tabs, func(other *page.Tab) bool { return other.ID == tab.OpenerID() })
	if !known {
		r.tabs = append(r.tabs, tab)
	}
	r.mu.Unlock()
	if !known && !popup && step.Op != api.Navigate.Operation {
		r.add(tab, "", recording.Step{Op: api.Navigate.Operation, Params: map[string]any{"url": r.address(shown)}})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	step.Tab = slices.Index(r.tabs, tab) + 1
	const headerRoom = 64 << 10
	if r.bytes += len(step.String()) + 1; len(r.Steps) >= recording.MaxSteps || r.bytes > recording.MaxBytes-headerRoom {
		r.omitLocked("the steps past a recording's limit")
		return
	}
	r.Steps = append(r.Steps, step)
}

// takeBack removes the last step, which a later one includes.
func (r *recorder) takeBack(step recording.Step) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.Steps) - 1; last >= 0 && r.Steps[last].Op == step.Op {
		r.bytes, r.Steps = r.bytes-len(r.Steps[last].String())-1, r.Steps[:last]
	}
}
