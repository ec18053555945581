package profile

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/bridge/launch"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

const (
	shownFailing = 10
	// passingScore is where Lighthouse's own report turns green.
	passingScore   = 0.9
	maxOutputRunes = 400
)

// Lighthouse runs Lighthouse on the page.
func (l *Launched) Lighthouse(guarded *page.Call, p api.LighthouseParams) (result api.Lighthouse, err error) {
	c := session.CallOf(guarded)
	if err := l.require(c, "it needs a whole browser to itself, outside the person's grants"); err != nil {
		return result, err
	}
	// It would start a browser of its own, on this machine's network.
	if c.Browser.Isolation != nil {
		return result, fault.New(fault.Unsupported, "for an isolated browser, Lighthouse runs on your machine").WithHint("Run `tabwire cdp --isolated -- npx lighthouse URL`.")
	}
	address := c.Tab.URL()
	if api.OriginOf(address) == "" {
		return result, fault.New(fault.Unsupported, "the tab shows no site").WithHint("Load one with `navigate` first.")
	}
	folder, err := os.MkdirTemp("", "tabwire-lighthouse-")
	if err != nil {
		return result, fault.New(fault.FileError, "cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(folder)
	command, err := l.lighthouseCommand(c, address, folder, p)
	if err != nil {
		return result, err
	}
	// Two at once would spoil each other's timings.
	select {
	case l.lighthouseTurn <- struct{}{}:
		defer func() { <-l.lighthouseTurn }()
	case <-c.Done():
		return result, context.Cause(c)
	}
	output, failure := command.CombinedOutput()
	if c.Err() != nil {
		return result, context.Cause(c)
	}
	report, err := os.ReadFile(filepath.Join(folder, "page.report.json"))
	if err != nil {
		return result, fault.New(fault.BrowserError, "Lighthouse made no report (%v): %s", failure, api.Clip(api.OneLine(string(output)), maxOutputRunes)).
			WithHint("Check that `lighthouse URL` works on the browser's machine.")
	}
	if result, err = summarizeLighthouse(report, c.Permit); err != nil {
		return result, err
	}
	info := api.FileInfo{Path: p.File, Name: "lighthouse.json", MIME: "application/json"}
	if !strings.EqualFold(path.Ext(p.File), ".json") {
		info.Name, info.MIME = "lighthouse.html", "text/html"
		if report, err = os.ReadFile(filepath.Join(folder, "page.report.html")); err != nil {
			return result, err
		}
	}
	result.File, err = c.Files.Send(info, report)
	return result, err
}

func (l *Launched) lighthouseCommand(c *session.Call, address, folder string, p api.LighthouseParams) (*exec.Cmd, error) {
	program, err := exec.LookPath("lighthouse")
	if err != nil {
		return nil, fault.New(fault.Unsupported, "Lighthouse is not on the broker's PATH").
			WithHint("On the browser's machine, run `npm install -g lighthouse`. `audit` and `perf vitals` need no tools.")
	}
	browser, err := launch.Find()
	if err != nil {
		return nil, err
	}
	flags := []string{"--headless"}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	for _, flag := range l.launched.Options.Args {
		if name, value, _ := strings.Cut(flag, "="); strings.Contains(value, " ") {
			flag = name + `="` + value + `"`
		}
		flags = append(flags, flag)
	}
	args := []string{
		address, "--quiet", "--no-enable-error-reporting", "--output=json", "--output=html",
		"--output-path=" + filepath.Join(folder, "page"), "--chrome-flags=" + strings.Join(flags, " "),
	}
	if len(p.Category) > 0 {
		args = append(args, "--only-categories="+strings.Join(p.Category, ","))
	}
	if p.Desktop {
		args = append(args, "--preset=desktop")
	}
	if runtime.GOOS == "windows" {
		// npm's shim there is a batch file, to which a URL's & would be a command.
		program, args = "node", append([]string{filepath.Join(filepath.Dir(program), "node_modules", "lighthouse", "cli", "index.js")}, args...)
	}
	command := exec.CommandContext(c, program, args...)
	command.Env = append(os.Environ(), "CHROME_PATH="+browser)
	// On an interrupt it closes its browser.
	command.Cancel, command.WaitDelay = func() error { return command.Process.Signal(os.Interrupt) }, endTimeout
	return command, nil
}

func summarizeLighthouse(content []byte, permit func(url string) error) (result api.Lighthouse, err error) {
	var report struct {
		LighthouseVersion, MainDocumentURL, FinalDisplayedURL string
		RuntimeError                                          struct{ Message string }
		Categories                                            map[string]struct {
			Score     *float64
			AuditRefs []struct {
				ID     string
				Weight float64
			}
		}
		Audits map[string]struct {
			Title, DisplayValue string
			Score               *float64
			Details             json.RawMessage
		}
	}
	if err := json.Unmarshal(content, &report); err != nil {
		return result, fault.New(fault.BrowserError, "Lighthouse's report cannot be read: %w", err).WithHint("Update Lighthouse.")
	}
	// Its browser knows nothing of policy, so a report that strayed is withheld.
	var requests struct {
		Items []struct{ URL, ResourceType string }
	}
	_ = json.Unmarshal(report.Audits["network-requests"].Details, &requests) // Only the performance category has them.
	documents := []string{report.MainDocumentURL, report.FinalDisplayedURL}
	for _, request := range requests.Items {
		if request.ResourceType == "Document" {
			documents = append(documents, request.URL)
		}
	}
	for _, address := range documents {
		if err := permit(address); err != nil && api.OriginOf(address) != "" {
			return result, fault.From(err).Within("in Lighthouse's browser the page loaded a forbidden site")
		}
	}
	if report.RuntimeError.Message != "" {
		return result, fault.New(fault.NavigationFailed, "%s", api.Clip(report.RuntimeError.Message, maxOutputRunes))
	}
	result = api.Lighthouse{Version: report.LighthouseVersion, Scores: map[string]int{}, Failing: []string{}}
	lost := map[string]float64{}
	for name, category := range report.Categories {
		if category.Score != nil {
			result.Scores[name] = int(math.Round(*category.Score * 100))
		}
		for _, ref := range category.AuditRefs {
			if score := report.Audits[ref.ID].Score; score != nil && *score < passingScore && ref.Weight > 0 {
				lost[ref.ID] += ref.Weight * (1 - *score)
			}
		}
	}
	worst := slices.SortedFunc(maps.Keys(lost), func(a, b string) int { return cmp.Or(cmp.Compare(lost[b], lost[a]), cmp.Compare(a, b)) })
	for _, id := range worst[:min(len(worst), shownFailing)] {
		result.Failing = append(result.Failing, api.OneLine(report.Audits[id].Title+" "+report.Audits[id].DisplayValue))
	}
	return result, nil
}
