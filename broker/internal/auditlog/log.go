// Package auditlog records what agents did: a log on disk, and counts in memory. Neither holds a
// parameter or a result.
package auditlog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"sync"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	// File is the newest of the log's files. The older ones end in .1, .2 and so on.
	File       = "audit.jsonl"
	logVersion = 1
	// maxFileBytes is about 40,000 lines, which one read scans in a moment; keptFiles bounds the disk.
	maxFileBytes = 8 << 20
	keptFiles    = 8
)

// Log is the audit log. It is safe for concurrent use.
type Log struct {
	home     home.Home
	problems *slog.Logger
	maxBytes int64

	// rotating keeps the files in place for a reader, who does not hold up writers otherwise.
	rotating sync.RWMutex
	mu       sync.Mutex
	file     *os.File
	size     int64
	// lost counts every line that was not written. gap is the line that will own up to the latest, and failure why they were lost.
	lost    int
	gap     api.LogEntry
	failure *fault.Error
}

// NewLog returns the home's log. A line that cannot be written is counted and reported to problems, and the call goes on.
func NewLog(h home.Home, problems *slog.Logger) *Log {
	return &Log{home: h, problems: problems, maxBytes: maxFileBytes}
}

// Add appends one line.
func (l *Log) Add(entry api.LogEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.recordGap()
	if err == nil {
		err = l.write(entry)
	}
	if err == nil {
		return
	}
	if l.failure == nil {
		l.problems.Error("the audit log is losing lines", "reason", err)
		l.gap = api.LogEntry{Time: entry.Time, Op: api.OpLogLost, Outcome: string(fault.FileError)}
	}
	l.lost++
	l.gap.Lost++
	l.failure = fault.File("write", "the audit log", err).WithHint("Free some space on the browser's machine, or mend %s in its tabwire home.", File)
}

// recordGap writes how many lines were lost, if any were since the last that was written.
func (l *Log) recordGap() error {
	if l.failure == nil {
		return nil
	}
	err := l.write(l.gap)
	if err == nil {
		l.failure = nil
	}
	return err
}

// Losses counts the lines lost since the broker started. failure is nil if the log takes lines again.
func (l *Log) Losses() (lost int, failure *fault.Error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.recordGap() // A failure stands.
	return l.lost, l.failure
}

func (l *Log) write(entry api.LogEntry) error {
	entry.Version = logVersion
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if l.size >= l.maxBytes && l.rotating.TryLock() {
		l.closeFile()
		for age := keptFiles - 1; age > 0; age-- {
			_ = os.Rename(l.path(age-1), l.path(age)) // A young log has no older files yet.
		}
		l.rotating.Unlock()
	}
	if l.file == nil {
		if err := l.open(); err != nil {
			return err
		}
	}
	written, err := l.file.Write(append(line, '\n'))
	if l.size += int64(written); err != nil {
		l.closeFile()
	}
	return err
}

// open ends a line that a crash or a full disk cut short, which would otherwise spoil the next.
func (l *Log) open() (err error) {
	if l.file, err = os.OpenFile(l.path(0), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
		return err
	}
	if info, err := l.file.Stat(); err == nil && info.Size() > 0 {
		last := []byte{'\n'}
		l.size = info.Size()
		if _, _ = l.file.ReadAt(last, l.size-1); last[0] != '\n' {
			_, _ = l.file.WriteString("\n") // The write that follows reports a failure.
		}
	}
	return nil
}

func (l *Log) closeFile() {
	if l.file != nil {
		_ = l.file.Close()
	}
	l.file, l.size = nil, 0
}

func (l *Log) path(age int) string {
	if age == 0 {
		return l.home.Path(File)
	}
	return l.home.Path(File + "." + strconv.Itoa(age))
}

// Close releases the file.
func (l *Log) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.recordGap() // The daemon's log has told of the failure.
	l.closeFile()
}

// Newest returns up to limit of the newest lines that match, oldest first. With an ownerID, only that owner's.
func (l *Log) Newest(limit int, ownerID string, match func(api.LogEntry) bool) ([]api.LogEntry, error) {
	l.rotating.RLock()
	defer l.rotating.RUnlock()
	entries := []api.LogEntry{}
	for age := 0; age < keptFiles && len(entries) < limit; age++ {
		content, err := os.ReadFile(l.path(age))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fault.New(fault.FileError, "cannot read the audit log: %w", errors.Unwrap(err))
		}
		for _, line := range slices.Backward(bytes.Split(content, []byte("\n"))) {
			var entry api.LogEntry
			if len(entries) == limit || !bytes.Contains(line, []byte(ownerID)) || json.Unmarshal(line, &entry) != nil {
				continue
			}
			if entry.Version > logVersion {
				return nil, fault.New(fault.VersionMismatch, "a newer tabwire wrote part of the audit log")
			}
			if (ownerID == "" || entry.OwnerID == ownerID) && match(entry) {
				entries = append(entries, entry)
			}
		}
	}
	slices.Reverse(entries)
	return entries, nil
}
