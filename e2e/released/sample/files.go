package sample

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
)

// Folder is the part of a release's record that holds its sample.
const Folder = "sample"

const (
	// farFuture stands for the times that would lapse before the next release: an invite's ten minutes, and an isolated session's week.
	farFuture = "2999-01-01T00:00:00Z"
	// pid is above any that Linux gives out.
	pid = "9999999"
	// dot starts the record's name for a hidden file, so that no tool takes a sample for its own settings.
	dot = "dot-"
)

// passing matches what a release makes anew, and so has no need to open.
var passing = regexp.MustCompile(`\.(sock|lock|log)$|/\.tabwire/(bin|spool)/|/\.tabwire/extension/`)

func (w *World) machines() map[string]Machine {
	return map[string]Machine{"laptop": w.Laptop, "box": w.Box, "ci": w.CI}
}

// standIns gives, for each value that holds for one run alone, what the record has in its place.
func (w *World) standIns() map[string]string {
	standIns := map[string]string{w.SSHPort: "17722", w.BridgePort: "17721", w.ForwardPort: "13001", w.SitePort(): "13000"}
	for name, machine := range w.machines() {
		standIns[machine.Dir], standIns[machine.binary] = "/sample/"+name, "/sample/tabwire"
	}
	return standIns
}

// Save copies the machines' files into a record. expires is the open invite's, and brokerPID the running broker's.
func (w *World) Save(t h.Scope, folder string, expires time.Time, brokerPID string) {
	t.Helper()
	standIns := w.standIns()
	standIns[expires.Format(time.RFC3339Nano)], standIns[`"pid": `+brokerPID] = farFuture, `"pid": `+pid
	var isolated struct{ Sessions map[string]string }
	h.Check(t, json.Unmarshal([]byte(w.Laptop.Read(t, ".tabwire/isolated.json")), &isolated))
	for session, began := range isolated.Sessions {
		standIns[session+`": "`+began] = session + `": "` + farFuture
	}
	for name, machine := range w.machines() {
		copyFiles(t, machine.Dir, filepath.Join(folder, name), strings.NewReplacer("/.", "/"+dot), standIns)
	}
}

// Restore returns a world that holds a release's files and runs today's tabwire. No daemon runs yet.
func Restore(t h.Scope, release released.Release) *World {
	t.Helper()
	w := NewWorld(t, h.Binary())
	values := map[string]string{}
	for value, standIn := range w.standIns() {
		values[standIn] = value
	}
	for name, machine := range w.machines() {
		maps.Copy(machine.restored, copyFiles(t, release.Path(Folder, name), machine.Dir, strings.NewReplacer("/"+dot, "/."), values))
	}
	return w
}

// copyFiles renames the files and replaces words in their text. It returns what it wrote, by name.
func copyFiles(t h.Scope, from, to string, names *strings.Replacer, words map[string]string) map[string]string {
	t.Helper()
	written := map[string]string{}
	var quoted []string
	for word := range words {
		quoted = append(quoted, regexp.QuoteMeta(word))
	}
	// A number must stand alone, and not be the end of a longer one or of a fraction.
	pattern := regexp.MustCompile(`(^|[^\w.])(` + strings.Join(quoted, "|") + `)\b`)
	h.Check(t, filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, from)
		if err != nil || !entry.Type().IsRegular() || (passing.MatchString(name) && entry.Name() != "pairing.json") {
			return err
		}
		content, err := os.ReadFile(path)
		h.Check(t, err)
		if utf8.Valid(content) {
			content = pattern.ReplaceAllFunc(content, func(match []byte) []byte {
				parts := pattern.FindSubmatch(match)
				return []byte(string(parts[1]) + words[string(parts[2])])
			})
		}
		name = names.Replace(name)
		path, written[name] = to+name, string(content)
		h.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
		return os.WriteFile(path, content, 0o600)
	}))
	return written
}
