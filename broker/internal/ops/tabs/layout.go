package tabs

import (
	"bytes"
	"encoding/json"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	layoutVersion  = 1
	maxLayoutBytes = 1 << 20
)

// layout is the file that windows.save writes.
type layout struct {
	Version int           `json:"version"`
	Windows []savedWindow `json:"windows"`
}

type savedWindow struct {
	api.WindowsPlaceParams
	URLs []string `json:"urls"`
}

func saveLayout(c *page.Call, p api.WindowsSaveParams) (api.Done, error) {
	windows, err := readWindows(c)
	if err != nil {
		return api.Done{}, err
	}
	saved := layout{Version: layoutVersion, Windows: []savedWindow{}}
	for _, w := range windows {
		bounds := api.Bounds{Left: &w.Left, Top: &w.Top, Width: &w.Width, Height: &w.Height}
		saved.Windows = append(saved.Windows, savedWindow{api.WindowsPlaceParams{Bounds: bounds, State: w.State}, w.urls})
	}
	content, err := json.MarshalIndent(saved, "", "  ")
	if err != nil {
		return api.Done{}, err
	}
	path, err := c.Files.Send(api.FileInfo{Path: p.File, Name: "layout.json", MIME: "application/json"}, append(content, '\n'))
	return api.Done{Message: "saved " + api.Count(len(windows), "window") + " to " + path}, err
}

func readLayout(c *page.Call, path string) (saved layout, err error) {
	content, err := c.Files.Read(path, maxLayoutBytes)
	if err != nil {
		return saved, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &saved); err != nil || saved.Version == 0 {
		return saved, fault.New(fault.InvalidFile, "%s is not a saved layout", path).WithHint("Make one with `windows save`.")
	}
	if saved.Version > layoutVersion {
		return saved, fault.New(fault.VersionMismatch, "%s has format %d, and this broker reads up to %d", path, saved.Version, layoutVersion)
	}
	for _, w := range saved.Windows {
		for _, url := range w.URLs {
			if err := c.Permit(url); err != nil {
				return saved, err
			}
		}
	}
	return saved, nil
}

func restoreLayout(c *page.Call, p api.WindowsRestoreParams) (api.WindowsResult, error) {
	saved, err := readLayout(c, p.File)
	if err != nil {
		return api.WindowsResult{}, err
	}
	windows, err := readWindows(c)
	if err != nil {
		return api.WindowsResult{}, err
	}
	var placements []placement
	var missing []savedWindow
	for _, wanted := range saved.Windows {
		best := bestMatch(windows, wanted.URLs)
		if best < 0 {
			missing = append(missing, wanted)
			continue
		}
		placements = append(placements, placement{wanted.WindowsPlaceParams, windows[best].ID, windows[best].Own})
		windows = slices.Delete(windows, best, best+1)
	}
	if _, err := place(c, placements...); err != nil {
		return api.WindowsResult{}, err
	}
	for _, wanted := range missing {
		if err := reopen(c, wanted); err != nil {
			return api.WindowsResult{}, err
		}
	}
	return listWindows(c, api.None{})
}

// bestMatch returns the window that shares the most URLs, or -1 if none shares any.
func bestMatch(windows []window, urls []string) int {
	best, most := -1, 0
	for i, w := range windows {
		shared := len(slices.DeleteFunc(slices.Clone(w.urls), func(url string) bool { return !slices.Contains(urls, url) }))
		if shared > most {
			best, most = i, shared
		}
	}
	return best
}

func reopen(c *page.Call, wanted savedWindow) error {
	bounds, windowID := new(page.Bounds(wanted.Bounds)), 0
	for _, url := range wanted.URLs {
		if _, err := openIn(c, bounds, api.TabsOpenParams{URL: url, Arrival: api.Arrival{Until: api.UntilCommit, Brief: true}}); err != nil {
			return err
		}
		opened, err := change(c.On(c.Session.Working()), "tabs.move", page.Params{"index": -1, "window": windowID})
		if err != nil {
			return err
		}
		bounds, windowID = nil, opened.Window
	}
	if windowID == 0 || wanted.State == "" || wanted.State == "normal" {
		return nil
	}
	_, err := place(c, placement{wanted.WindowsPlaceParams, windowID, true})
	return err
}
