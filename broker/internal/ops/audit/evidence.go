package audit

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

const manifestVersion = 1

type bundled struct {
	name    string
	content []byte
}

func evidence(c *page.Call, p api.EvidenceParams) (result api.EvidenceResult, err error) {
	if err := c.RequireScope(auth.ScopeRead); err != nil {
		return result, err
	}
	taken := time.Now().UTC().Truncate(time.Second)
	parts, err := gatherEvidence(c, p, taken)
	if err != nil {
		return result, err
	}
	var sums strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(part.content), part.name)
	}
	file := c.Files.Out(api.FileInfo{Path: p.File, Name: "evidence.zip", MIME: "application/zip"})
	archive := zip.NewWriter(file)
	for _, part := range append(parts, bundled{"SHA256SUMS", []byte(sums.String())}) {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: part.name, Method: zip.Deflate, Modified: taken})
		if err == nil {
			_, err = entry.Write(part.content)
		}
		if err != nil {
			return result, err
		}
		result.Entries = append(result.Entries, part.name)
	}
	err = archive.Close()
	result.File, result.SHA256 = file.Info().ID, file.Info().SHA256
	return result, err
}

func gatherEvidence(c *page.Call, p api.EvidenceParams, taken time.Time) ([]bundled, error) {
	shot, err := page.Run(c, api.Screenshot, api.ScreenshotParams{Format: "png", Framing: api.Framing{Full: p.Full}})
	if err != nil {
		return nil, err
	}
	picture, err := c.Files.TakeBack(shot.File)
	if err != nil {
		return nil, err
	}
	outline, err := page.Run(c, api.Snapshot, api.SnapshotParams{Budget: "deep"})
	if err != nil {
		return nil, err
	}
	logged, err := page.Run(c, api.Console, api.ConsoleParams{LogWindow: api.LogWindow{Limit: page.MaxConsoleEntries}})
	if err != nil {
		return nil, err
	}
	exported, err := page.Run(c, api.HAR, api.HARParams{})
	if err != nil {
		return nil, err
	}
	har, err := c.Files.TakeBack(exported.File)
	if err != nil {
		return nil, err
	}

	// What the requests show to be a secret is also masked where the page logged or showed it.
	redactor := redact.Unless(false)
	for _, request := range c.Tab.Activity.Requests.Since(0).Entries {
		redactor.Learn(request)
	}
	clean := func(text string) string { return redactor.Scrub(withoutSecrets(redactor, text)) }
	var console strings.Builder
	for _, entry := range logged.Entries {
		fmt.Fprintf(&console, "%s: %s\n", entry.Level, strings.ReplaceAll(entry.Text, "\n", "\n  "))
		if entry.Repeats > 0 {
			fmt.Fprintf(&console, "  (%d times)\n", entry.Repeats+1)
		}
		for _, frame := range entry.Stack {
			fmt.Fprintf(&console, "  at %s\n", frame)
		}
	}
	manifest, err := json.MarshalIndent(map[string]any{
		"version": manifestVersion, "taken": taken, "url": clean(outline.URL), "title": clean(outline.Title), "note": p.Note,
		"browser": c.Browser.Profile.Version, "tabwire": api.Version, "outline_folded": outline.Folded,
		"console_dropped": logged.Dropped, "requests": exported.Entries, "requests_dropped": exported.Dropped,
	}, "", "  ")
	return []bundled{
		{"screenshot.png", picture}, {"outline.txt", []byte(api.Printable(clean(outline.Outline)) + "\n")},
		{"console.txt", []byte(api.Printable(clean(console.String())))}, {"network.har", har}, {"manifest.json", manifest},
	}, err
}
