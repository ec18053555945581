// Package pdftext extracts a PDF's text.
//
// A PDF comes from the web, and a malformed one can make the parser loop or allocate without end.
// So each is parsed in a child process, a copy of this program, which a deadline can kill.
package pdftext

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"

	"tabwire/auth/fault"
)

const (
	// workerVariable turns a new process of this program into the parser.
	workerVariable = "TABWIRE_PDF_WORKER"
	// maxWorkerMemory is far more than the text of any honest PDF needs.
	maxWorkerMemory = 512 << 20
	// maxWorkers bounds that memory for the whole broker.
	maxWorkers    = 4
	watchInterval = 20 * time.Millisecond
	// maxWorkerLife ends a parser whose parent died before it could kill it.
	maxWorkerLife = 5 * time.Minute
)

// workers holds a place for each running parser.
var workers = make(chan struct{}, maxWorkers)

// Page is one page's text.
type Page struct {
	Text string `json:"text"`
	// Damaged says that part of the page could not be parsed.
	Damaged bool `json:"damaged"`
}

type answer struct {
	Pages   []Page `json:"pages"`
	Problem string `json:"problem"`
}

// Taking over here, before main, lets any program that links this package be its own parser.
func init() {
	if os.Getenv(workerVariable) != "" {
		os.Exit(work())
	}
}

// Extract returns the text of each page.
func Extract(ctx context.Context, document []byte) ([]Page, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	select {
	case workers <- struct{}{}:
		defer func() { <-workers }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	worker := exec.CommandContext(ctx, self)
	worker.Env = append(os.Environ(), workerVariable+"=1")
	worker.Stdin = bytes.NewReader(document)
	output, err := worker.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && worker.ProcessState == nil {
		return nil, fault.New(fault.Internal, "the PDF parser did not start: %w", err)
	}
	var parsed answer
	if err != nil || json.Unmarshal(output, &parsed) != nil {
		parsed.Problem = "it is malformed, or needs too much memory"
	}
	if parsed.Problem != "" {
		return nil, fault.New(fault.InvalidFile, "the PDF cannot be read: %s", parsed.Problem).
			WithHint("Take a `screenshot` of it, or download it.")
	}
	return parsed.Pages, nil
}

func work() (status int) {
	// The parser prints its complaints.
	answers := os.Stdout
	os.Stdout = os.Stderr
	go exitWhenOverLimits()
	document, err := io.ReadAll(os.Stdin)
	if err != nil {
		return 1
	}
	var parsed answer
	if parsed.Pages, err = parse(document); err != nil {
		parsed.Problem = err.Error()
	}
	if json.NewEncoder(answers).Encode(parsed) != nil {
		return 1
	}
	return 0
}

func exitWhenOverLimits() {
	// runtime/metrics would slow the start of every command.
	var used runtime.MemStats
	for start := time.Now(); time.Since(start) < maxWorkerLife; time.Sleep(watchInterval) {
		if runtime.ReadMemStats(&used); used.Sys > maxWorkerMemory {
			break
		}
	}
	os.Exit(1)
}
