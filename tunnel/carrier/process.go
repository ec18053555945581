package carrier

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth/fault"
)

const (
	// exitTimeout is how long a command may take to end by itself once its stdin is closed.
	exitTimeout = 300 * time.Millisecond
	// askTimeout bounds a question to a tool, such as `docker inspect`.
	askTimeout = 20 * time.Second
	// maxComplaint is how much of the end of a command's output an error quotes.
	maxComplaint = 600
	// maxSaid bounds a line of the far side's, of which the outcome of a set-up is the longest.
	maxSaid = 64 << 10
)

// loginRefusals are how ssh, kubectl and sudo say that they were not let in. Their exit
// statuses are the same for a network that is down, so their words are all there is to go by.
var loginRefusals = []string{
	"Permission denied (", "Host key verification failed", "Too many authentication failures",
	"You must be logged in", "(Forbidden)", "a password is required", "a terminal is required",
}

// process is a running command, as a stream.
type process struct {
	target    Target
	stdin     *os.File
	stdout    *os.File
	reader    *bufio.Reader
	complaint tail
	kill      context.CancelFunc
	exited    chan struct{}
	exit      error
}

func (t Target) start(mode Mode, args []string) (*process, error) {
	ctx, kill := context.WithCancel(context.Background())
	p := &process{target: t, kill: kill, exited: make(chan struct{})}
	command := t.command(ctx, mode, args)
	command.Stderr = &p.complaint
	if mode == Foreground {
		command.Stderr = io.MultiWriter(&p.complaint, os.Stderr)
	}
	// With pipes of its own, the command's last output outlives its exit.
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, err := os.Pipe()
	p.stdin, p.stdout, p.reader = stdin, stdout, bufio.NewReaderSize(stdout, maxSaid)
	if inErr != nil {
		err = inErr
	}
	if err == nil {
		command.Stdin, command.Stdout = childIn, childOut
		err = command.Start()
	}
	_, _ = childIn.Close(), childOut.Close()
	if err != nil {
		_, _ = stdin.Close(), stdout.Close()
		kill()
		return nil, passing("cannot run %s: %v", t.Program, err)
	}
	go func() {
		p.exit = command.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) Read(data []byte) (int, error)  { return p.reader.Read(data) }
func (p *process) Write(data []byte) (int, error) { return p.stdin.Write(data) }

// Close ends the command and waits for it. It may be called more than once, and at the same time.
func (p *process) Close() error {
	impatient := time.AfterFunc(exitTimeout, p.kill)
	defer impatient.Stop()
	_ = p.stdin.Close()
	<-p.exited
	p.kill()
	_ = p.stdout.Close()
	return nil
}

// failure ends the command, and says what it had to say.
func (p *process) failure() *fault.Error {
	_ = p.Close()
	return p.target.failure(p.complaint.String(), p.exit)
}

func (t Target) failure(complaint string, exit error) *fault.Error {
	program := filepath.Base(t.Program)
	switch {
	case slices.ContainsFunc(loginRefusals, func(words string) bool { return strings.Contains(complaint, words) }):
		return fault.New(fault.LoginFailed, "%s was not let in: %s", program, complaint)
	case complaint != "":
		return explainRoute(runtime.GOOS, passing("%s failed: %s", program, complaint))
	case exit != nil:
		return passing("%s failed: %v", program, exit)
	}
	return passing("%s ended before tabwire had started on the far side", program).
		WithHint("The command must pass stdin on and run its arguments there, as `docker exec -i NAME` does.")
}

// ask runs the target's program for its output.
func (t Target) ask(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	var complaint tail
	command := t.command(ctx, Background, args)
	command.Stderr = &complaint
	output, err := command.Output()
	if err != nil {
		return nil, t.failure(complaint.String(), err)
	}
	return output, nil
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	t.kept = t.kept[max(len(t.kept)-maxComplaint, 0):]
	return len(data), nil
}

func (t *tail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSuffix(strings.Join(strings.Fields(plainText(t.kept)), " "), ".")
}

// plainText drops control characters and broken UTF-8. That also reads the UTF-16 of an older wsl.exe, whose names are ASCII.
func plainText(output []byte) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || (r >= 0x7f && r <= 0x9f) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(string(output), ""))
}
