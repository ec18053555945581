package bench

import (
	"bufio"
	"context"
	"encoding/json"
	"os/exec"
	"strings"
	"time"

	h "tabwire/e2e/harness"
)

// transcript is what a model would write and read.
type transcript struct {
	recording bool
	calls     int
	texts     []string
	// read is only what came back.
	read string
}

func (t *transcript) add(request, response string) {
	if t.recording {
		t.calls++
		t.texts = append(t.texts, request, response)
		t.read += response
	}
}

// mcpClient is the same few lines for every server, so that no client library is in anyone's time.
type mcpClient struct {
	t       h.Scope
	process *h.Process
	in      *json.Encoder
	out     *bufio.Reader
	lastID  int
	calls   *transcript
}

func startMCP(t h.Scope, server *exec.Cmd, calls *transcript) *mcpClient {
	in, err := server.StdinPipe()
	h.Check(t, err)
	out, err := server.StdoutPipe()
	h.Check(t, err)
	c := &mcpClient{t: t, process: h.Start(t, server), in: json.NewEncoder(in), out: bufio.NewReaderSize(out, 64<<10), calls: calls}
	t.Cleanup(func() { _ = in.Close() })
	request[struct{}](c, "initialize", h.P{"protocolVersion": "2025-06-18", "capabilities": h.P{}, "clientInfo": h.P{"name": "bench", "version": "1"}})
	h.Check(t, c.in.Encode(h.P{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return c
}

func request[R any](c *mcpClient, method string, params h.P) R {
	defer time.AfterFunc(h.Timeout, c.process.Crash).Stop()
	c.lastID++
	h.Check(c.t, c.in.Encode(h.P{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params}))
	for {
		line, err := c.out.ReadBytes('\n')
		if err != nil {
			c.t.Fatalf("%s %v got no answer: %v", method, params, err)
		}
		var message struct {
			ID     int
			Method string
			Result R
			Error  json.RawMessage
		}
		h.Check(c.t, json.Unmarshal(line, &message))
		if message.Error != nil {
			c.t.Fatalf("%s %v: %s", method, params, message.Error)
		}
		if message.Method == "" && message.ID == c.lastID {
			return message.Result
		}
	}
}

func (c *mcpClient) call(name string, arguments h.P) (got answer) {
	result := request[struct {
		IsError bool
		Content []struct {
			Text string
			Data []byte
		}
	}](c, "tools/call", h.P{"name": name, "arguments": arguments})
	for _, part := range result.Content {
		got.text, got.image = got.text+part.Text, append(got.image, part.Data...)
	}
	if result.IsError {
		c.t.Fatalf("%s %v: %s", name, arguments, got.text)
	}
	if c.calls.recording {
		c.calls.add(name+toJSON(arguments), got.text)
	}
	return got
}

// toolList is the list as a client receives it, from every page.
func (c *mcpClient) toolList() (list string) {
	for params := (h.P{}); ; {
		page := request[struct {
			Tools      json.RawMessage
			NextCursor string
		}](c, "tools/list", params)
		if list += string(page.Tools); page.NextCursor == "" {
			return list
		}
		params["cursor"] = page.NextCursor
	}
}

// commandLine runs a tool's command from start to exit.
func commandLine(t h.Scope, m *h.Machine, program string, calls *transcript) func(args ...string) answer {
	return func(args ...string) answer {
		ctx, cancel := context.WithTimeout(context.Background(), h.Timeout)
		defer cancel()
		output, err := m.Command(ctx, program, args...).Output()
		if err != nil {
			t.Fatalf("%s %q: %v: %s", program, args, err, output)
		}
		calls.add(strings.Join(args, " "), string(output))
		return answer{text: string(output)}
	}
}

func toJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}
