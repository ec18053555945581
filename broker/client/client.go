// Package client calls a broker: directly on the browser's machine, and through
// the link anywhere else. The command line and the MCP server are built on it.
package client

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

// Options configures a Client. The zero value is the default broker and session of this user's home.
type Options struct {
	Home home.Home
	// Broker names a joined broker, or is "local" for the home's own.
	Broker string
	// Session and Browser apply to calls that name none.
	Session string
	Browser string

	// Executable is the tabwire that runs daemons on demand. The default is this program if it is tabwire,
	// or else the one in the home's bin folder, or else the one on the PATH.
	Executable string
	// NoStart makes a daemon that is not running an error.
	NoStart bool

	// Dir is the base of relative paths. The default is the working directory.
	Dir string
	// OutDir takes the files that the caller gave no path. The default is the home's files folder, which is pruned.
	OutDir string
	// Progress, if set, is told how each file's transfer advances.
	Progress func(Progress)
	// ReadRoots and WriteRoots, if set, are the only folders that paths in calls may lead into.
	ReadRoots, WriteRoots []string
	// RefuseSecrets refuses to send keys and credentials, and to write over them.
	RefuseSecrets bool
}

// Progress is the state of one file's transfer. The last report has Done equal to Total.
type Progress struct {
	Name        string
	Sending     bool
	Done, Total int64
}

// Reply is how a call ended.
type Reply struct {
	api.Outcome
	// Files lists the files that came with the outcome, as saved on this machine.
	Files []SavedFile `json:"-"`
	// Route is as much of the way to the broker as the client came to know.
	Route api.Route `json:"-"`
}

// SavedFile is a file of a result.
type SavedFile struct {
	api.FileInfo
	LocalPath string
}

// Client is safe for concurrent use. It holds no connection between calls, so it needs no closing.
type Client struct {
	options Options
	// reached wakes Hold when a call has found the broker.
	reached chan struct{}

	mu sync.Mutex
	// pinned is the broker first reached. A later change of the default must not move a session to another browser.
	pinned string
}

// New checks the options. It connects to nothing.
func New(options Options) (*Client, error) {
	var err error
	if options.Home.IsZero() {
		if options.Home, err = home.Find(); err != nil {
			return nil, err
		}
	}
	if options.ReadRoots, err = resolveRoots(options.ReadRoots); err != nil {
		return nil, err
	}
	if options.WriteRoots, err = resolveRoots(options.WriteRoots); err != nil {
		return nil, err
	}
	return &Client{options: options, reached: make(chan struct{}, 1)}, nil
}

// Home is the state folder that the client uses.
func (c *Client) Home() home.Home { return c.options.Home }

// Do makes one call. Every failure, the transport's too, is in the reply's Error.
// A call that changes something runs at most once, whatever disconnects.
func (c *Client) Do(ctx context.Context, call api.Call) Reply {
	call.Session = cmp.Or(call.Session, c.options.Session)
	call.Browser = cmp.Or(call.Browser, c.options.Browser)
	exchange, err := c.prepare(call)
	if err != nil {
		return Reply{Outcome: api.Failed(err)}
	}
	defer exchange.closeFiles()
	reply, err := exchange.run(ctx)
	if err != nil {
		reply = Reply{Outcome: api.Failed(err)}
	}
	reply.Route = exchange.route
	return reply
}

// Run makes one call with its Go types. An error is a *fault.Error, and may come with a result that says how far the call got.
func Run[P any, R api.Result](ctx context.Context, c *Client, op api.Op[P, R], params P) (R, error) {
	var result R
	encoded, err := encodeParams(op.Operation, params)
	if err != nil {
		return result, fault.New(fault.InvalidParams, "%s: %w", op.Name, err)
	}
	reply := c.Do(ctx, api.Call{Op: op.Name, Params: encoded, Format: api.FormatJSON})
	if len(reply.Result) > 0 {
		err = json.Unmarshal(reply.Result, &result)
	}
	if reply.Error != nil {
		return result, reply.Error
	}
	if err != nil {
		return result, fault.New(fault.ProtocolError, "the result of %s has another form than this program expects: %w", op.Name, err)
	}
	return result, nil
}

// encodeParams leaves out optional fields at their zero value, so that their defaults apply.
func encodeParams[P any](op *api.Operation, params P) (json.RawMessage, error) {
	var given, zero map[string]json.RawMessage
	if err := remarshal(params, &given); err != nil {
		return nil, err
	}
	if err := remarshal(new(P), &zero); err != nil {
		return nil, err
	}
	for name, value := range zero {
		if param, _ := op.Param(name); !param.Required && string(given[name]) == string(value) {
			delete(given, name)
		}
	}
	return json.Marshal(given)
}

func remarshal(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// absolute resolves a path as the caller meant it. No shell has expanded a tilde in JSON parameters.
func (c *Client) absolute(path string) (string, error) {
	if path == "~" || (len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1])) {
		if userDir, err := os.UserHomeDir(); err == nil {
			path = userDir + path[1:]
		}
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(c.options.Dir, path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", fault.New(fault.FileError, "cannot resolve %s: %w", path, err)
	}
	return absolute, nil
}
