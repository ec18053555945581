package transfer

import (
	"cmp"
	"context"
	"errors"
	"io"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/session"
)

// SaveCaused runs an action, and sends the first download that begins after it has.
func SaveCaused(guarded *page.Call, to api.Destination, action func() error) (api.Download, error) {
	c := session.CallOf(guarded)
	seen := shelfOf(c.Session).count()
	if err := action(); err != nil {
		return api.Download{}, err
	}
	return saveNext(c, to, func(d *download) bool { return d.number > seen })
}

// SaveURL downloads a URL with the browser's cookies, and sends it.
func SaveURL(guarded *page.Call, url string, to api.Destination) (api.Download, error) {
	c := session.CallOf(guarded)
	d := shelfOf(c.Session).add(c.Files.Spool, url, "")
	d.run(func() error { return fetch(c, d, url) })
	return save(c, d, to)
}

// Downloads describes the session's downloads.
func Downloads(c *page.Call) []api.Download {
	all := []api.Download{}
	for _, d := range shelfOf(session.CallOf(c).Session).list() {
		all = append(all, d.describe())
	}
	return all
}

// Save sends a download once it is whole. With no id, that is the first which has not been sent.
func Save(guarded *page.Call, id string, to api.Destination) (api.Download, error) {
	c := session.CallOf(guarded)
	if id == "" {
		return saveNext(c, to, func(d *download) bool { return !d.claimed.Load() })
	}
	if d := shelfOf(c.Session).find(func(d *download) bool { return d.describe().ID == id }); d != nil {
		return save(c, d, to)
	}
	return api.Download{}, fault.New(fault.UnknownHandle, "this session has no download %.20q", id).WithHint("`downloads` lists them.")
}

func saveNext(c *session.Call, to api.Destination, wanted func(*download) bool) (api.Download, error) {
	ctx := context.Context(c)
	if c.Request.Timeout == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(c, 2*page.ActionTimeout)
		defer cancel()
	}
	all := shelfOf(c.Session)
	var next *download
	err := all.changed.Await(ctx, func() bool {
		next = all.find(wanted)
		return next != nil
	})
	if fault.Is(err, fault.Timeout) {
		err = fault.New(fault.Timeout, "no download began").WithHint("Click what starts it first, or give a longer `timeout`.")
	}
	if err != nil {
		return api.Download{}, err
	}
	return save(c, next, to)
}

func save(c *session.Call, d *download, to api.Destination) (api.Download, error) {
	select {
	case <-d.finished:
	case <-c.Done():
		return api.Download{}, fault.From(context.Cause(c)).Within("%s", d.describe().Text())
	}
	wasClaimed := d.claimed.Swap(true)
	if d.failure != nil {
		return api.Download{}, fault.From(d.failure).Within("the download failed")
	}
	result := d.describe()
	out := c.Files.Out(api.FileInfo{Path: cmp.Or(to.File, to.Dir), Name: result.Name})
	copied, err := io.Copy(out, d.content.Reader())
	if unwritten, ok := errors.AsType[*fault.Error](err); ok {
		d.claimed.Store(wasClaimed)
		return api.Download{}, unwritten.WithHint("%s Then `downloads wait %s` saves it.", unwritten.Hint, result.ID)
	} else if err != nil || copied != result.Bytes {
		return api.Download{}, fault.New(fault.FileError, "the broker no longer holds %s", result.ID).WithHint("Download it again.")
	}
	result.File, result.SHA256 = out.Info().ID, out.Info().SHA256
	return result, nil
}
