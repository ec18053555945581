package broker

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/broker/internal/spool"
	"tabwire/tunnel"
)

func TestACallSurvivesADropAndRunsOnce(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	for name, drop := range map[string]func(){
		"carrier": box.cut,
		"link":    func() { box.link.Close(); box.startLink(t) },
	} {
		replied := start(t.Context(), box.Client, changing)
		call := next(t, r.calls)
		drop()
		wantServed(t, box.Client, "box")
		if call.ctx.Err() != nil {
			t.Fatalf("losing the %s cancelled the call", name)
		}
		call.answer <- answer{text: name}
		if reply := next(t, replied); reply.Text != name || len(r.calls) > 0 {
			t.Fatalf("got %+v, and %d more runs", reply, len(r.calls))
		}
	}
}

func TestAResultWaitsForItsClient(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	replied := start(t.Context(), box.Client, changing)
	call := next(t, r.calls)
	box.link.Close()
	call.answer <- answer{text: "kept"}
	count := func() (kept, all int) { return r.server.Results(call.caller.ID) }
	eventually(t, "the result is kept", func() bool { kept, _ := count(); return kept == 1 })
	box.startLink(t)
	if reply := next(t, replied); reply.Text != "kept" || len(r.calls) > 0 {
		t.Fatalf("got %+v, and %d more runs", reply, len(r.calls))
	}
	eventually(t, "it is freed", func() bool { kept, calls := count(); return kept+calls == 0 })
}

func TestAfterARestartOnlyReadsRunAgain(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	changed, read := start(t.Context(), box.Client, changing), start(t.Context(), box.Client, reading)
	next(t, r.calls)
	next(t, r.calls)
	box.link.Close()
	_ = r.Close()
	r.startIn(Config{Home: r.home})
	box.startLink(t)
	wantFault(t, next(t, changed).Error, fault.OutcomeUnknown)
	again := next(t, r.calls)
	again.answer <- answer{text: again.call.Op}
	if reply := next(t, read); reply.Text != reading.Op || len(r.calls) > 0 {
		t.Fatalf("got %+v, and %d more runs", reply, len(r.calls))
	}
}

func TestAStoppingBrokerAnswersItsCalls(t *testing.T) {
	r := newRig(t)
	replied := start(t.Context(), r.join("box").Client, changing)
	next(t, r.calls)
	if wasRunning, err := r.local().Stop(t.Context(), home.Broker); !wasRunning || err != nil {
		t.Fatal(wasRunning, err)
	}
	wantFault(t, next(t, replied).Error, fault.OutcomeUnknown)
	wantFault(t, r.local().Do(t.Context(), reading).Error, fault.NotConnected)
}

func TestRandomCutsLoseAndRepeatNothing(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	random := rand.New(rand.NewPCG(1, 2))
	var runs atomic.Int64
	go func() {
		for {
			select {
			case call := <-r.calls:
				call.answer <- answer{text: fmt.Sprint(runs.Add(1))}
			case <-t.Context().Done():
				return
			}
		}
	}()
	for n := 1; n <= 200; n++ {
		replied := start(t.Context(), box.Client, changing)
		if random.IntN(4) == 0 {
			for range random.IntN(2000) { // Lets the call get anywhere along its way.
				_ = os.Getpid()
			}
			box.cut()
		}
		if reply := next(t, replied); reply.Text != fmt.Sprint(n) {
			t.Fatalf("call %d got %q, %v", n, reply.Text, reply.Error)
		}
	}
}

func TestCancellingAndLeavingEndTheCall(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	for _, c := range []*client.Client{box.Client, r.local()} {
		ctx, cancel := context.WithCancel(t.Context())
		replied := start(ctx, c, changing)
		call := next(t, r.calls)
		cancel()
		next(t, call.ctx.Done())
		wantFault(t, next(t, replied).Error, fault.Cancelled)

		conn, _, err := c.Open(t.Context(), api.Open{Kind: api.StreamCall})
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.Send(tunnel.FrameMessage, api.Request{ID: "leaves", Call: changing})
		call = next(t, r.calls)
		_ = conn.Close()
		next(t, call.ctx.Done())
	}
}

func TestAHeldSessionOutlivesADropButNotItsClient(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	ctx, cancel := context.WithCancel(t.Context())
	held := make(chan error)
	go func() { held <- box.Hold(ctx) }()
	next(t, r.holds)
	box.cut()
	if next(t, r.releases) {
		t.Fatal("a dropped tunnel ended the session")
	}
	if name := next(t, r.holds); name != "s" {
		t.Fatal("held", name)
	}
	cancel()
	if !next(t, r.releases) || next(t, held) != nil {
		t.Fatal("the session outlived its client")
	}
}

func TestBadFramesAreRefusedAndHarmNobody(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	request := func(json string) string { return "M\x00\x00\x00" + string([]byte{byte(len(json))}) + json }
	for _, bad := range []struct {
		bytes string
		code  fault.Code
	}{
		{"M\xff\xff\xff\xff", fault.TooLarge},
		{"GET / HTTP/1.1\r\n\r\n", fault.ProtocolError},
		{"M\x00\x00\x00\x20{\"id\":", fault.ProtocolError},
		{"M\x00", fault.ProtocolError},
		{"B\x00\x00\x00\x01x", fault.ProtocolError},
		{request(`{"id": nope}`), fault.ProtocolError},
		{request(`{"op":"status"}`), fault.ProtocolError},
		{request(`{"id":"1","op":"x","files":[{"size":-1}]}`), fault.TooLarge},
		{request(`{"id":"1","op":"x","files":[{"size":9}]}`) + "B\x00\x00\x00\x01x", fault.ProtocolError},
		{request(`{"id":"1","op":"x","files":[{"size":1}]}`) + "B\x00\x00\x00\x02xx", fault.ProtocolError},
		{request(`{"id":"1","op":"x","files":[{"size":1,"sha256":"00"}]}`) + "B\x00\x00\x00\x01x", fault.FileError},
	} {
		for _, c := range []*client.Client{box.Client, r.local()} {
			conn, _, err := c.Open(t.Context(), api.Open{Kind: api.StreamCall})
			if err != nil {
				t.Fatal(err)
			}
			_, _ = io.WriteString(conn, bad.bytes)
			_ = conn.CloseWrite()
			t.Logf("%q", bad.bytes)
			wantFault(t, conn.Receive(tunnel.FrameMessage, nil), bad.code)
			_ = conn.Close()
		}
	}
	if len(r.calls) > 0 {
		t.Fatal("a bad request ran")
	}
	wantServed(t, box.Client, "box")
}

func TestAnotherProtocolVersionIsNamed(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	for _, conn := range []*tunnel.Conn{dial(t, r.home, home.Broker), dial(t, box.Home(), home.Link)} {
		_ = conn.Send(tunnel.FrameOpen, api.Open{Version: tunnel.Version + 1, Kind: api.StreamCall, Token: box.Token, Broker: box.Name})
		wantFault(t, conn.Receive(tunnel.FrameReady, nil), fault.VersionMismatch)
	}
}

func TestFilesCrossWholeEvenWhenCutMidway(t *testing.T) {
	r := newRig(t)
	box := r.join("box")
	content := make([]byte, 12<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	sum := sha256.Sum256(content)

	conn, _, err := box.Open(t.Context(), api.Open{Kind: api.StreamCall})
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.Queue(tunnel.FrameMessage, api.Request{ID: "up", Call: changing, Files: []api.FileInfo{{Size: int64(len(content)), SHA256: hex.EncodeToString(sum[:])}}})
	_ = conn.QueueBytes(bytes.NewReader(content), int64(len(content)))
	_ = conn.Flush()
	if got := must(io.ReadAll(next(t, r.calls).files[0].Reader())); !bytes.Equal(got, content) {
		t.Fatal("the upload changed on its way")
	}
	_ = conn.Close()

	out, cuts := t.TempDir(), 0
	c := must(client.New(client.Options{Home: box.Home(), NoStart: true, OutDir: out, Progress: func(p client.Progress) {
		if _, err := os.Stat(filepath.Join(out, "x")); err == nil {
			t.Error("a part of the file has its final name")
		}
		if cuts == 0 && p.Done > 0 {
			cuts++
			box.cut()
		}
	}}))
	replied := start(t.Context(), c, changing)
	file := r.server.Spool.Create(api.FileInfo{Name: "../x", Path: "/not/named/by/the/caller"})
	_, _ = file.Write(content)
	next(t, r.calls).answer <- answer{text: "saved " + file.Info().ID, files: []*spool.File{file}}
	if reply := next(t, replied); reply.Text != "saved "+filepath.Join(out, "x") || cuts != 1 || len(r.calls) > 0 {
		t.Fatalf("got %+v after %d cuts", reply, cuts)
	}
	if !bytes.Equal(must(os.ReadFile(filepath.Join(out, "x"))), content) || len(must(os.ReadDir(out))) != 1 {
		t.Fatal("the download changed on its way, or left something behind")
	}
	eventually(t, "the spool is empty", func() bool { return len(must(os.ReadDir(string(r.server.Spool)))) == 0 })
}

// The transcript in docs/protocol.md is played against a broker, so that page pins the wire format.
func TestTheDocumentedTranscript(t *testing.T) {
	r := newRig(t)
	_, transcript, _ := strings.Cut(string(must(os.ReadFile("../docs/protocol.md"))), "```transcript\n")
	transcript, _, _ = strings.Cut(transcript, "```")
	conn := dial(t, r.home, home.Broker)
	file := r.server.Spool.Create(api.FileInfo{Name: "out.txt"})
	_, _ = file.Write([]byte("bye"))
	fill := strings.NewReplacer("TOKEN", must(auth.LocalToken(r.home)), "EPOCH", r.server.Epoch, "RELEASE", string(must(json.Marshal(api.ThisRelease()))), "FILE", file.Info().ID)
	go func() { (<-r.calls).answer <- answer{text: "wrote " + file.Info().ID, files: []*spool.File{file}} }()
	played := 0
	for line := range strings.Lines(transcript) {
		payload := fill.Replace(strings.TrimSpace(line[len("> O"):]))
		frame := append([]byte{line[2], 0, 0, byte(len(payload) >> 8), byte(len(payload))}, payload...)
		if played++; line[0] == '>' {
			_, _ = conn.Write(frame)
			continue
		}
		got := make([]byte, len(frame))
		if _, err := io.ReadFull(conn, got); err != nil || !bytes.Equal(got, frame) {
			t.Fatalf("got  %q, %v\nwant %q", got, err, frame)
		}
	}
	if rest, err := io.ReadAll(conn); played == 0 || len(rest) > 0 || err != nil {
		t.Fatalf("after %d frames: %q, %v", played, rest, err)
	}
}
