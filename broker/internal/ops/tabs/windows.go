package tabs

import (
	"math"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// window is a Window with the URLs of the owner's tabs in it.
type window struct {
	api.Window
	urls []string
}

func readWindows(c *page.Call) ([]window, error) {
	var windows []window
	if err := c.Browser.Request(c, "windows.list", nil, &windows); err != nil {
		return nil, err
	}
	listed, err := c.Browser.Tabs(c)
	for _, tab := range listed {
		if at := slices.IndexFunc(windows, func(w window) bool { return w.ID == tab.Window }); at >= 0 {
			windows[at].Tabs = append(windows[at].Tabs, tab.ID)
			if !tab.Forbidden {
				windows[at].urls = append(windows[at].urls, tab.URL)
			}
		}
	}
	return windows, err
}

func listWindows(c *page.Call, _ api.None) (api.WindowsResult, error) {
	result := api.WindowsResult{Windows: []api.Window{}}
	windows, err := readWindows(c)
	for _, w := range windows {
		result.Windows = append(result.Windows, w.Window)
	}
	return result, err
}

func openWindow(c *page.Call, p api.WindowsOpenParams) (api.PageResult, error) {
	return openIn(c, new(page.Bounds(p.Bounds)), p.TabsOpenParams)
}

// placement is a window and where it is to go.
type placement struct {
	api.WindowsPlaceParams
	ID  int `json:"id"`
	own bool
}

// place asks for consent before it moves any window, so that a refusal leaves them all as they were.
func place(c *page.Call, placements ...placement) (api.WindowsResult, error) {
	if slices.ContainsFunc(placements, func(p placement) bool { return !p.own }) {
		if err := c.RequireConsent(api.ConsentWindows); err != nil {
			return api.WindowsResult{}, err
		}
	}
	for _, each := range placements {
		if err := c.Browser.Request(c, "windows.place", each, nil); err != nil {
			return api.WindowsResult{}, err
		}
	}
	return listWindows(c, api.None{})
}

func placeWindow(c *page.Call, p api.WindowsPlaceParams) (api.WindowsResult, error) {
	if p == (api.WindowsPlaceParams{}) {
		return api.WindowsResult{}, fault.New(fault.InvalidParams, "give bounds or a state")
	}
	windows, err := readWindows(c)
	if err != nil {
		return api.WindowsResult{}, err
	}
	at := slices.IndexFunc(windows, func(w window) bool { return slices.Contains(w.Tabs, c.Tab.ID) })
	if at < 0 {
		return api.WindowsResult{}, fault.New(fault.TabNotFound, "the tab has closed")
	}
	return place(c, placement{p, windows[at].ID, windows[at].Own})
}

func tile(c *page.Call, p api.WindowsTileParams) (api.WindowsResult, error) {
	windows, err := readWindows(c)
	if err != nil {
		return api.WindowsResult{}, err
	}
	if windows = slices.DeleteFunc(windows, func(w window) bool { return !w.Own && !p.All }); len(windows) == 0 {
		return api.WindowsResult{}, fault.New(fault.NotFound, "you have no window of your own").WithHint("Open some with `windows open`, or give `all`.")
	}
	var area api.Window
	if err := c.Browser.Request(c, "windows.area", nil, &area); err != nil {
		return api.WindowsResult{}, err
	}
	columns := map[string]int{"columns": len(windows), "rows": 1, "grid": int(math.Ceil(math.Sqrt(float64(len(windows)))))}[p.Layout]
	rows := (len(windows) + columns - 1) / columns
	width, height := area.Width/columns, area.Height/rows
	var placements []placement
	for i, w := range windows {
		bounds := api.Bounds{Left: new(area.Left + i%columns*width), Top: new(area.Top + i/columns*height), Width: &width, Height: &height}
		placements = append(placements, placement{api.WindowsPlaceParams{Bounds: bounds}, w.ID, w.Own})
	}
	return place(c, placements...)
}
