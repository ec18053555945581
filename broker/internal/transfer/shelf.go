package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
)

const (
	// maxDownloads and maxHeldBytes bound what a session's pages can put on the broker's disk.
	// The oldest finished downloads make room.
	maxDownloads = 50
	maxHeldBytes = 2 * spool.MaxFileSize
	// maxRunning bounds the downloads that are being fetched at once.
	maxRunning   = 6
	maxNameRunes = 200
	maxURLRunes  = 2000
)

// shelf holds a session's downloads until the agent takes them.
type shelf struct {
	once    sync.Once
	changed bridge.Signal

	mu    sync.Mutex
	added int
	all   []*download
}

type download struct {
	number int
	url    string
	name   atomic.Pointer[string]
	// navigation is the address that the main frame set out for, if this is what came of it.
	navigation atomic.Pointer[string]
	content    *spool.File
	claimed    atomic.Bool
	finished   chan struct{}
	// failure may be read once finished is closed.
	failure error
}

func shelfOf(s *session.Session) *shelf {
	held := session.State[shelf](s)
	held.once.Do(func() {
		s.Defer(func(context.Context) {
			for _, d := range held.list() {
				d.content.Remove()
			}
		})
	})
	return held
}

func (s *shelf) add(dir spool.Dir, url, name string) *download {
	defer s.changed.Notify()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added++
	d := &download{
		number: s.added, url: api.Clip(url, maxURLRunes), content: dir.Create(api.FileInfo{Name: "the download"}), finished: make(chan struct{}),
	}
	d.rename(name)
	running, held := 0, int64(0)
	for _, other := range s.all {
		held += other.content.Info().Size
		if !other.isFinished() {
			running++
		}
	}
	for len(s.all) >= maxDownloads || held > maxHeldBytes {
		oldest := slices.IndexFunc(s.all, (*download).isFinished)
		if oldest < 0 {
			break
		}
		held -= s.all[oldest].content.Info().Size
		s.all[oldest].content.Remove()
		s.all = slices.Delete(s.all, oldest, oldest+1)
	}
	s.all = append(s.all, d)
	if running >= maxRunning {
		d.finish(fault.New(fault.RateLimited, "%d downloads were already running", maxRunning))
	}
	return d
}

func (s *shelf) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.added
}

func (s *shelf) list() []*download {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.all)
}

func (s *shelf) find(wanted func(*download) bool) *download {
	all := s.list()
	if at := slices.IndexFunc(all, wanted); at >= 0 {
		return all[at]
	}
	return nil
}

func (d *download) rename(name string) {
	d.name.Store(new(api.Clip(cmp.Or(name, "download"), maxNameRunes)))
}

// run fills the download, unless it was refused. It reports whether that succeeded.
func (d *download) run(fill func() error) bool {
	if !d.isFinished() {
		d.finish(fill())
	}
	return d.failure == nil
}

func (d *download) finish(failure error) {
	if d.failure = failure; failure != nil {
		d.content.Remove()
	}
	close(d.finished)
}

func (d *download) isFinished() bool {
	select {
	case <-d.finished:
		return true
	default:
		return false
	}
}

func (d *download) describe() api.Download {
	described := api.Download{ID: fmt.Sprint("d", d.number), Name: *d.name.Load(), URL: d.url, State: api.DownloadRunning, Bytes: d.content.Info().Size}
	switch {
	case !d.isFinished():
	case d.failure != nil:
		described.State, described.Problem = api.DownloadFailed, d.failure.Error()
	case d.claimed.Load():
		described.State = api.DownloadSaved
	default:
		described.State = api.DownloadReady
	}
	return described
}
