package har

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

const site = "https://a.test"

func exchange(method, path, posted, body string) Entry {
	return NewEntry(activity.Request{Method: method, URL: site + path, PostData: []byte(posted), Status: 200}, []byte(body))
}

func archiveOf(entries ...Entry) []byte {
	content, _ := json.Marshal(Archive{Log: &Log{Version: Version, Entries: entries}})
	return content
}

func zipOf(t *testing.T, files map[string][]byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for name, content := range files {
		file, err := writer.Create(name)
		if err == nil {
			_, err = file.Write(content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func load(t *testing.T, content []byte) *Replay {
	t.Helper()
	replay, err := Load(content)
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func TestAReplayAnswersByMethodURLAndBodyInOrder(t *testing.T) {
	replay := load(t, archiveOf(
		exchange("GET", "/poll", "", "first"), exchange("GET", "/poll", "", "last"),
		exchange("GET", "/a|b?q=1", "", "one"), exchange("GET", "/in?token=REDACTED", "", "in"), exchange("GET", "/png", "", "\x89\xff"),
		exchange("POST", "/api", "a=1", "a"), exchange("POST", "/api", "b=2", "b"), exchange("POST", "/login", "pw=REDACTED", "welcome"),
	))
	for _, c := range [][4]string{
		{"GET", "/poll", "", "first"}, {"get", "/poll#x", "", "last"}, {"GET", "/poll", "", "last"}, {"PUT", "/poll", "", "none"},
		{"GET", "/a|b?q=1", "", "one"}, {"GET", "/a|b?q=2", "", "none"}, {"GET", "/a|b", "", "none"},
		{"GET", "/in?token=any", "", "in"}, {"GET", "/in?other=any", "", "none"}, {"GET", "/png", "", "\x89\xff"},
		{"POST", "/api", "b=2", "b"}, {"POST", "/api", "a=1", "a"}, {"POST", "/api", "c=3", "none"}, {"POST", "/login", "pw=any", "welcome"},
	} {
		got := "none"
		if answer := replay.Find(c[0], site+c[1], []byte(c[2])); answer != nil {
			got = string(answer.Body)
		}
		if got != c[3] {
			t.Errorf("%q: got %q", c, got)
		}
	}
	if !replay.Has("GET", site+"/a|b?q=2") || replay.Has("GET", site+"/api") {
		t.Error("Has goes by the method and the path")
	}
}

func TestAReplaySetsNoCookieAndNoStaleEncoding(t *testing.T) {
	entry := exchange("GET", "/", "", "plain")
	entry.Response.Headers = bridge.Headers{
		{Name: "Set-Cookie", Value: "a=1"}, {Name: "Clear-Site-Data", Value: `"*"`}, {Name: "Content-Encoding", Value: "gzip"},
		{Name: "content-length", Value: "9"}, {Name: ":status", Value: "200"}, {Name: "X", Value: "a\nSet-Cookie: b=2"}, {Name: "ETag", Value: "1"},
	}
	if got := load(t, archiveOf(entry)).Find("GET", site+"/", nil).Headers; !slices.Equal(got, bridge.Headers{{Name: "ETag", Value: "1"}}) {
		t.Error(got)
	}
}

func TestEntriesWithoutABody(t *testing.T) {
	bare := func(path string, status int, headers ...bridge.Header) Entry {
		return NewEntry(activity.Request{Method: "GET", URL: site + path, Status: status, BodySize: int64(max(status, 0)), ResponseHeaders: headers}, nil)
	}
	content := archiveOf(bare("/left-out", 200), bare("/cached", 304), bare("/failed", -1), bare("/moved", 302, bridge.Header{Name: "Location", Value: "/"}))
	replay := load(t, append([]byte("\uFEFF"), content...))
	if replay.Answers != 2 || replay.Bodiless != 1 || replay.Find("GET", site+"/failed", nil).Status != 0 || replay.Find("GET", site+"/moved", nil).Status != 302 {
		t.Errorf("%+v", replay)
	}
}

func TestAZipHoldsItsBodiesBesideTheArchive(t *testing.T) {
	entry := exchange("GET", "/", "", "")
	entry.Response.Content = Content{File: "body.txt"}
	archive := archiveOf(entry, entry)
	replay := load(t, zipOf(t, map[string][]byte{"a.har": archive, "body.txt": []byte("beside")}))
	if got := replay.Find("GET", site+"/", nil).Body; string(got) != "beside" || replay.Bytes != len(archive)+len("beside") {
		t.Errorf("%q in %d bytes", got, replay.Bytes)
	}
}

func TestABrokenArchiveSaysWhatIsWrong(t *testing.T) {
	odd, outside := exchange("GET", "/", "", "a"), exchange("GET", "/", "", "")
	odd.Response.Status, outside.Response.Content = 1000, Content{File: "../body.txt"}
	for want, content := range map[string][]byte{
		"line 2":                 []byte("{\n,"),
		`"log.entries" cannot`:   []byte(`{"log": {"entries": 1}}`),
		`no "log"`:               []byte("{}"),
		"version 2.0":            []byte(`{"log": {"version": "2.0"}}`),
		"no response to replay":  archiveOf(outside),
		"entry 1: its request":   archiveOf(Entry{}),
		"entry 1: its status":    archiveOf(odd),
		"not a valid zip":        []byte("PK"),
		"holds no .har":          zipOf(t, map[string][]byte{"a.txt": nil}),
		"entry 1: open ../body":  zipOf(t, map[string][]byte{"a.har": archiveOf(outside)}),
		"unpacks to more than 6": zipOf(t, map[string][]byte{"a.har": make([]byte, MaxBytes+1)}),
	} {
		if _, err := Load(content); !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
