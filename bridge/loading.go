package bridge

import "time"

// Load is how far the main frame's document has come. Later stages are greater.
type Load int

// The stages of a load.
const (
	LoadCommitted Load = iota
	LoadInteractive
	LoadComplete
)

// Progress is the main frame's navigation at one moment.
type Progress struct {
	// Requested is when the page asked to navigate, if that has neither begun nor ended.
	// Chrome says nothing when a script cancels the request.
	Requested time.Time
	// Underway is true from the start of a navigation until it commits or is given up.
	Underway bool
	// Commits counts new documents and changes of URL within one.
	Commits int
	// Documents counts new documents alone.
	Documents int
	LoaderID  string
	Load      Load
}

// Progress returns the state of the main frame's navigation. The counts start anew with each attach.
func (t *Tab) Progress() Progress {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.attached == nil {
		return Progress{}
	}
	return t.attached.loading
}

func (a *debugging) trackLoading(event Event) {
	if event.Target.Type != TargetPage {
		return
	}
	var change struct {
		Frame                                                      frameInfo
		FrameID, LoaderID, Name, Disposition, Type, NavigationType string
	}
	// Until the frame tree is read, events are the replay of the main frame's state, which comes first.
	ofMainFrame := func() bool {
		return event.Decode(&change) && (a.main == nil || change.FrameID == a.main.ID || change.Frame.ID == a.main.ID)
	}
	progress := &a.loading
	switch event.Method {
	case "Page.frameRequestedNavigation":
		if ofMainFrame() && change.Disposition == "currentTab" {
			progress.Requested = time.Now()
		}
	case "Page.frameStartedNavigating", "Page.frameStartedLoading":
		if ofMainFrame() {
			progress.Requested, progress.Underway = time.Time{}, true
		}
	case "Page.frameNavigated":
		if ofMainFrame() {
			*progress = Progress{Commits: progress.Commits + 1, Documents: progress.Documents + 1, LoaderID: change.Frame.LoaderID}
			if change.Type == "BackForwardCacheRestore" {
				progress.Load = LoadComplete
			}
		}
	case "Page.navigatedWithinDocument":
		if ofMainFrame() {
			progress.Commits++
			progress.Requested = time.Time{}
		}
	case "Page.lifecycleEvent":
		if ofMainFrame() && (progress.LoaderID == "" || progress.LoaderID == change.LoaderID) {
			progress.Load = max(progress.Load, loadAfter(change.Name))
		}
	case "Page.frameStoppedLoading":
		if ofMainFrame() {
			progress.Underway, progress.Load = false, LoadComplete
		}
	case "Page.downloadWillBegin":
		if ofMainFrame() {
			progress.Requested, progress.Underway = time.Time{}, false
		}
	}
}

func loadAfter(lifecycleEvent string) Load {
	switch lifecycleEvent {
	case "DOMContentLoaded":
		return LoadInteractive
	case "load":
		return LoadComplete
	default:
		return LoadCommitted
	}
}
