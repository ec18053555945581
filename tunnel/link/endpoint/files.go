package endpoint

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

// downloadBehavior is the parameters of Browser.setDownloadBehavior.
type downloadBehavior struct{ Behavior, DownloadPath, BrowserContextID string }

// transfer moves a file in a call of its own, so that the client's other messages do not wait behind it.
func (r *relay) transfer(move func()) {
	select {
	case r.slots <- struct{}{}:
		r.transfers.Go(func() {
			defer func() { <-r.slots }()
			move()
		})
	case <-r.ctx.Done():
	}
}

func (r *relay) call(op string, params map[string]any) client.Reply {
	params["timeout"] = api.MaxTimeout.String()
	encoded, _ := json.Marshal(params) // They are plain data.
	return r.client.Do(r.ctx, api.Call{Op: op, Params: encoded, Format: api.FormatJSON})
}

func (r *relay) upload(command api.CDPMessage) {
	r.transfer(func() {
		var given struct{ Files []string }
		var failure *fault.Error
		tab, target := api.SplitCDPSessionID(cmp.Or(command.SessionID, r.root))
		if json.Unmarshal(command.Params, &given) != nil || given.Files == nil || target == "" {
			failure = fault.New(fault.InvalidParams, "%s takes a list of files, in a page's session", command.Method)
		} else {
			failure = r.call(api.CDPSend.Name, map[string]any{
				"tab": tab, "target_id": target, "method": command.Method, "params": command.Params, "upload": given.Files,
			}).Error
		}
		r.answer(command, failure)
	})
}

func (r *relay) answer(command api.CDPMessage, failure *fault.Error) {
	reply := api.CDPMessage{ID: command.ID, SessionID: command.SessionID, Result: json.RawMessage("{}")}
	if failure != nil {
		reply.Result, reply.Error = nil, api.CDPRefusal(failure)
	}
	encoded, _ := json.Marshal(reply) // It is plain data.
	_ = r.toClient(encoded)           // The relay notices a client that has left.
}

// saveDownload writes only into the folder that the client named, whatever the broker says.
func (r *relay) saveDownload(data []byte) {
	var message struct{ Params api.CDPAside }
	if json.Unmarshal(data, &message) != nil {
		return
	}
	ready, to := message.Params, r.downloads.Load()
	r.transfer(func() {
		saved := api.CDPAside{GUID: ready.GUID}
		if to != nil && to.DownloadPath != "" {
			params := map[string]any{"id": ready.ID, "dir": to.DownloadPath}
			if to.Behavior == "allowAndName" {
				params = map[string]any{"id": ready.ID, "file": filepath.Join(to.DownloadPath, client.SafeName(ready.GUID))}
			}
			if reply := r.call(api.DownloadsWait.Name, params); reply.OK && len(reply.Files) == 1 {
				saved.Path = reply.Files[0].LocalPath
			}
		}
		_ = r.toBroker(api.CDPNotice(api.CDPSaved, saved)) // The relay notices a broker that has left.
	})
}
