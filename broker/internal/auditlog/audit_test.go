package auditlog

import (
	"fmt"
	"log/slog"
	"os"
	"testing"

	"tabwire/auth/home"
	"tabwire/broker/api"
)

func everything(api.LogEntry) bool { return true }

func TestLogRotatesAndReadsAcrossItsFiles(t *testing.T) {
	dir := t.TempDir()
	log := NewLog(home.At(dir), slog.Default())
	defer log.Close()
	log.maxBytes = 500
	for i := range 200 {
		log.Add(api.LogEntry{OwnerID: fmt.Sprint("owner", i%2), Op: fmt.Sprint(i)})
	}
	if files, _ := os.ReadDir(dir); len(files) != keptFiles {
		t.Errorf("%d files are kept", len(files))
	}
	entries, err := log.Newest(10, "owner0", everything)
	if err != nil || len(entries) != 10 || entries[0].Op != "180" || entries[9].Op != "198" {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestLineCutShortCostsOnlyItself(t *testing.T) {
	h := home.At(t.TempDir())
	if err := os.WriteFile(h.Path(File), []byte("{\"version\":1,\"op\":\"a\"}\n{\"version\":1,\"o"), 0o600); err != nil {
		t.Fatal(err)
	}
	log := NewLog(h, slog.Default())
	defer log.Close()
	log.Add(api.LogEntry{Op: "b"})
	if entries, err := log.Newest(10, "", everything); err != nil || len(entries) != 2 || entries[1].Op != "b" {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestLostLinesAreCountedAndOwnedUpTo(t *testing.T) {
	h := home.At(t.TempDir())
	if err := os.Mkdir(h.Path(File), 0o700); err != nil {
		t.Fatal(err)
	}
	log := NewLog(h, slog.New(slog.DiscardHandler))
	defer log.Close()
	for range 3 {
		log.Add(api.LogEntry{Op: "a"})
	}
	if lost, failure := log.Losses(); lost != 3 || failure == nil {
		t.Fatal(lost, failure)
	}
	if err := os.Remove(h.Path(File)); err != nil {
		t.Fatal(err)
	}
	log.Add(api.LogEntry{Op: "b"})
	entries, err := log.Newest(10, "", everything)
	if err != nil || len(entries) != 2 || entries[0].Op != api.OpLogLost || entries[0].Lost != 3 || entries[1].Op != "b" {
		t.Errorf("got %v, %v", entries, err)
	}
	if lost, failure := log.Losses(); lost != 3 || failure != nil {
		t.Error(lost, failure)
	}
}

func TestMetricsGivePercentilesByOwner(t *testing.T) {
	var metrics Metrics
	for i := range 100 {
		metrics.AddCall(api.LogEntry{OwnerID: "a", Op: "eval", Outcome: api.OutcomeOK, Milliseconds: float64(100 - i)})
	}
	metrics.AddCall(api.LogEntry{OwnerID: "b", Op: "eval", Outcome: "timeout"})
	if got := metrics.Of("a"); len(got) != 1 || got[0].Operations[0] != (api.OpMetrics{Op: "eval", Calls: 100, P50: 50, P95: 95}) {
		t.Errorf("got %+v", got)
	}
}
