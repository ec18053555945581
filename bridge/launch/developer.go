package launch

import (
	"context"
	"errors"
	"strconv"
	"time"

	"tabwire/bridge"
)

const (
	// developerModeTimeout is all that a start loses to a browser with no such switch.
	developerModeTimeout = 3 * time.Second
	// settingsPoll is how often a settings page that is still loading is asked again.
	settingsPoll = 50 * time.Millisecond
)

// SetDeveloperMode works the switch on the browser's own extensions page. Outside that mode, Chrome
// turns off an unpacked extension that reloads. It tries until ctx ends.
func (b *Browser) SetDeveloperMode(ctx context.Context, on bool) error {
	var page struct{ TargetID, SessionID string }
	if err := b.Pipe.Call(ctx, "", "Target.createTarget", bridge.Params{"url": "chrome://extensions", "background": true}, &page); err != nil {
		return err
	}
	err := b.Pipe.Call(ctx, "", "Target.attachToTarget", bridge.Params{"targetId": page.TargetID, "flatten": true}, &page)
	for err == nil {
		var set bridge.Evaluation
		script := "chrome.developerPrivate.updateProfileConfiguration({inDeveloperMode: " + strconv.FormatBool(on) + "})"
		if b.Pipe.Call(ctx, page.SessionID, "Runtime.evaluate", bridge.Params{"expression": script, "awaitPromise": true}, &set) == nil && set.Thrown() == "" {
			break
		}
		select {
		case <-time.After(settingsPoll):
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), exitTimeout)
	defer cancel()
	return errors.Join(err, b.Pipe.Call(closing, "", "Target.closeTarget", bridge.Params{"targetId": page.TargetID}, nil))
}
