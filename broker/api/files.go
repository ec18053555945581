package api

import (
	"fmt"
	"time"

	"tabwire/auth"
)

// transferTimeout allows for a large file on a slow link.
const transferTimeout = 5 * time.Minute

// The operations that move files. A path always means the agent's machine.
var (
	Upload = declare[UploadParams, ActionResult](NeedsPage, changes, untrusted, Spec{
		Name: "upload", Summary: "Give files to a file input, a button that opens a picker, or a drop zone.",
		Example: `{"target": "input[type=file]", "file": ["report.pdf"]}`, Args: []string{"target", "file"},
		Group: GroupFiles, Scope: auth.ScopeFiles, Timeout: transferTimeout,
	})
	DownloadStart = declare[DownloadParams, Download](NeedsGrant, changes, untrusted, Spec{
		Name: "download", Summary: "Download a URL with the browser's cookies, or click a target, and save the file here.",
		Example: `{"url": "https://example.com/report.csv"}`, Args: []string{"url"},
		Group: GroupFiles, Scope: auth.ScopeFiles, Timeout: transferTimeout,
	})
	Downloads = declare[None, DownloadsResult](NeedsGrant, readOnly, untrusted, Spec{
		Name: "downloads", Summary: "List the session's downloads.",
		Group: GroupFiles, Scope: auth.ScopeFiles,
	})
	DownloadsWait = declare[DownloadsWaitParams, Download](NeedsGrant, changes, untrusted, Spec{
		Name: "downloads.wait", Summary: "Wait for a download to finish, and save it here.",
		Details: "With no id it takes the oldest that has not been saved, and waits briefly for one to begin.",
		Args:    []string{"id"},
		Group:   GroupFiles, Scope: auth.ScopeFiles, Timeout: transferTimeout,
	})
)

// UploadParams is the parameters of Upload.
type UploadParams struct {
	Target
	File []string `json:"file" help:"Paths on this machine; a folder gives its files" kind:"infile" is:"required"`
	Drop bool     `json:"drop,omitempty" help:"Drop the files on the target, whatever it is"`
	Aftermath
}

// Destination is where a download is saved. With neither, it goes into tabwire's own files folder.
type Destination struct {
	File string `json:"file,omitempty" help:"Save it under this path" kind:"outfile"`
	Dir  string `json:"dir,omitempty" help:"Save it in this folder, under its own name" kind:"outdir"`
}

// DownloadParams is the parameters of DownloadStart.
type DownloadParams struct {
	URL    string `json:"url,omitempty" help:"What to fetch" kind:"url"`
	Target string `json:"target,omitempty" help:"Or what to click in the working tab" kind:"target" scope:"act"`
	Destination
}

// DownloadsWaitParams is the parameters of DownloadsWait.
type DownloadsWaitParams struct {
	ID string `json:"id,omitempty" help:"From downloads" kind:"handle"`
	Destination
}

// The states of a download.
const (
	DownloadRunning = "running"
	DownloadReady   = "ready"
	DownloadSaved   = "saved"
	DownloadFailed  = "failed"
)

// Download is one file that a session's page offered.
type Download struct {
	ID string `json:"id"`
	// Name is the site's suggestion. The saved file's name is made safe.
	Name   string `json:"name"`
	URL    string `json:"url"`
	State  string `json:"state"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256,omitempty"`
	// File is where it was saved, in the result of the call that saved it.
	File    string `json:"file,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Text implements Result.
func (d Download) Text() string {
	if d.File != "" {
		return fmt.Sprintf("saved %s (%d bytes)", d.File, d.Bytes)
	}
	return OneLine(fmt.Sprintf("%s %q %s, %d bytes %s", d.ID, d.Name, d.State, d.Bytes, d.Problem))
}

// DownloadsResult lists a session's downloads, the oldest first.
type DownloadsResult struct {
	Downloads []Download `json:"downloads"`
}

// Text implements Result.
func (r DownloadsResult) Text() string {
	if len(r.Downloads) == 0 {
		return "no downloads"
	}
	var lines []string
	for _, download := range r.Downloads {
		lines = append(lines, download.Text())
	}
	return Lines(lines...)
}
