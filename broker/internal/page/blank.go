package page

import (
	"context"
	"maps"
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// blanking has a channel for each tab whose frames a capture has blanked, which closes when that ends.
var blanking sync.Map

// takeBlanking makes captures take turns, since one's end would uncover the frames in another's picture.
// The tab's own turn is not enough: a CDP client's commands do not wait for it, or for each other.
func takeBlanking(c *Call) (done func(), err error) {
	mine := make(chan struct{})
	for {
		other, taken := blanking.LoadOrStore(c.Tab.raw.Tab, mine)
		if !taken {
			return func() {
				blanking.Delete(c.Tab.raw.Tab)
				close(mine)
			}, nil
		}
		select {
		case <-other.(chan struct{}):
		case <-c.Done():
			return nil, context.Cause(c)
		}
	}
}

// WithoutForbidden runs a capture while the frames of forbidden sites are blank, and counts them.
// It fails if any forbidden content could have been drawn meanwhile.
func WithoutForbidden(c *Call, capture func() error) (masked int, err error) {
	arrivals := watchArrivals(c)
	defer arrivals.stop()
	forbidden := c.Tab.ForbiddenFrames()
	if len(forbidden) > 0 {
		done, err := takeBlanking(c)
		if err != nil {
			return 0, err
		}
		defer done()
		forbidden = c.Tab.ForbiddenFrames()
	}
	var parents []*Frame
	defer func() {
		if err != nil {
			for _, parent := range parents {
				parent.Tidy("picture/blank.js", "restore")
			}
		}
	}()
	for _, frame := range forbidden {
		if frame.Parent().Gone() {
			return 0, fault.New(fault.URLForbidden, "the tab went to a forbidden site")
		}
		owner, err := OwnerOf(c, frame)
		if err != nil {
			return 0, err
		}
		if !slices.ContainsFunc(parents, func(known *Frame) bool { return known.document == owner.Frame.document }) {
			parents = append(parents, owner.Frame)
		}
		if err := owner.Call("picture/blank.js", "blank", nil); err != nil {
			return 0, err
		}
	}
	if err := capture(); err != nil {
		return 0, err
	}
	for _, parent := range parents {
		var held bool
		if err := parent.Call("picture/blank.js", "restore", &held); err != nil {
			return 0, err
		}
		if !held {
			return 0, fault.New(fault.URLForbidden, "the page would not keep a forbidden site's frame blank")
		}
	}
	return len(forbidden), arrivals.check(c, forbidden)
}

// arrivals is the sites that frames went to during a capture. One may come and go within it.
type arrivals struct {
	stop  func()
	mu    sync.Mutex
	sites map[arrival]bool
}

type arrival struct {
	frame *bridge.Frame
	site  string
}

func watchArrivals(c *Call) *arrivals {
	seen := &arrivals{sites: map[arrival]bool{}}
	seen.stop = c.Tab.raw.Listen(func(event bridge.Event) {
		if event.Method == "Page.frameNavigated" || event.Method == "Target.attachedToTarget" {
			seen.mu.Lock()
			defer seen.mu.Unlock()
			for _, frame := range c.Tab.raw.Frames() {
				seen.sites[arrival{frame, frame.Site()}] = true
			}
		}
	})
	return seen
}

func (a *arrivals) check(c *Call, blanked []Slot) error {
	a.mu.Lock()
	sites := slices.Collect(maps.Keys(a.sites))
	a.mu.Unlock()
	for _, each := range sites {
		hidden := false
		for frame := each.frame; frame != nil && !hidden; frame = frame.Parent() {
			hidden = slices.Contains(blanked, c.Tab.slot(frame))
		}
		if !hidden && c.Permit(each.site) != nil {
			// The gate starts the call again, and the frame is then blanked or the page refused.
			return fault.New(fault.URLForbidden, "a forbidden site loaded: %w", bridge.ErrDocumentGone)
		}
	}
	return nil
}
