// Package trace records CDP traffic with its secrets masked, and compares two such records.
package trace

import (
	"encoding/json"
	"os"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/redact"
	"tabwire/tunnel/link/endpoint"
)

const (
	// version is the format's. It stands on a file's first line.
	version = 1
	// maxFileBytes ends a trace that was left running.
	maxFileBytes = 1 << 30
)

// Who sent a message.
const (
	fromClient  = "client"
	fromBrowser = "browser"
)

// line is one message. The first line of a file has only Version and Started, and the last of a full one only Full.
type line struct {
	Version int       `json:"version,omitempty"`
	Started time.Time `json:"started,omitzero"`
	Full    bool      `json:"full,omitempty"`

	// Milliseconds is since the start.
	Milliseconds float64       `json:"ms,omitempty"`
	Connection   int           `json:"connection,omitempty"`
	From         string        `json:"from,omitempty"`
	Bytes        int           `json:"bytes,omitempty"`
	Malformed    bool          `json:"malformed,omitempty"`
	ID           *int64        `json:"id,omitempty"`
	Session      string        `json:"session,omitempty"`
	Method       string        `json:"method,omitempty"`
	Params       any           `json:"params,omitempty"`
	Result       any           `json:"result,omitempty"`
	Error        *api.CDPError `json:"error,omitempty"`
}

type recorder struct {
	started time.Time

	mu      sync.Mutex
	file    *os.File
	written int
	masker  masker
}

// Create starts a trace in a file that only this user can read. It is an endpoint.Tracer.
func Create(path string) (endpoint.Trace, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(fault.FileError, "%s is not a regular file", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, fault.New(fault.FileError, "cannot write the trace: %w", err)
	}
	_ = file.Chmod(0o600) // It may have been there before. Some file systems have no modes.
	r := &recorder{started: time.Now(), file: file, masker: masker{redact.Unless(false)}}
	r.write(line{Version: version, Started: r.started.UTC()})
	return r, nil
}

func (r *recorder) Record(connection int, sent bool, data []byte) {
	entry := line{Milliseconds: float64(time.Since(r.started).Microseconds()) / 1000, Connection: connection, From: fromBrowser, Bytes: len(data)}
	if sent {
		entry.From = fromClient
	}
	var message struct {
		ID                *int64
		SessionID, Method string
		Params, Result    any
		Error             *api.CDPError
	}
	entry.Malformed = json.Unmarshal(data, &message) != nil
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.written > maxFileBytes {
		return
	}
	if !entry.Malformed {
		entry.ID, entry.Session, entry.Method = message.ID, api.Clip(message.SessionID, maxTextRunes), api.Clip(message.Method, maxTextRunes)
		entry.Params, entry.Result = r.masker.params(message.Method, message.Params), r.masker.value("", message.Result)
		if entry.Error = message.Error; entry.Error != nil {
			entry.Error.Message = r.masker.text("", entry.Error.Message)
		}
	}
	if r.write(entry); r.written > maxFileBytes {
		r.write(line{Full: true})
	}
}

// write passes over a failure, since a full disk must not end the client's run.
func (r *recorder) write(entry line) {
	encoded, _ := json.Marshal(entry)
	_, _ = r.file.Write(append(encoded, '\n'))
	r.written += len(encoded)
}

func (r *recorder) Close() error { return r.file.Close() }
