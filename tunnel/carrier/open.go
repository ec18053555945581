package carrier

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"tabwire/auth/fault"
	"tabwire/tunnel"
)

//go:embed bootstrap.sh
var bootstrap string

const (
	// marker starts each line that is meant for us. A login banner or a start-up file may print anything else.
	marker = "tabwire-says: "
	// Started is what tabwire prints on the far side, after which its stdio is the carrier.
	Started = "\n" + marker + "link\n"

	// maxNoise ends a far side that prints without end.
	maxNoise = 1 << 20
	// silenceTimeout bounds each step of the far side, and promptTimeout one that may wait for the person.
	silenceTimeout = 30 * time.Second
	promptTimeout  = 5 * time.Minute
	uploadPiece    = 64 << 10
	nonceLength    = 12
)

// Options tunes Open.
type Options struct {
	Mode Mode
	// Progress, if set, is told how the upload of the binary advances.
	Progress func(done, total int64)
	// Executable stands in for the running program's path, beside which other platforms' binaries lie.
	Executable string
	// Setup, if any, is arguments for a `tabwire install` on the far side, which runs before the link does.
	Setup []string
}

// Far describes a far side that is running tabwire.
type Far struct {
	Platform string `json:"platform"`
	// Installed says that this attempt put the binary there.
	Installed bool `json:"installed"`
	// PathLine is the line that makes `tabwire` callable there. It is empty if it already is.
	PathLine string `json:"path_line,omitempty"`
	// Setup is what that install printed.
	Setup string `json:"-"`
	// Container is nil unless an engine described one.
	Container *Container `json:"-"`
}

// Open reaches the target, installs tabwire there unless it is current, and starts it.
// What it returns is the stdio of that tabwire. ctx bounds only the opening.
func Open(ctx context.Context, target Target, options Options) (io.ReadWriteCloser, Far, error) {
	return target.converse(ctx, options, func(d *dialogue) error {
		_, _ = io.WriteString(d, "link\n")
		_, _, err := d.hear("link")
		return err
	})
}

// SetUp is Open without the link, for a far side whose tunnel is up already.
func SetUp(ctx context.Context, target Target, options Options) (Far, error) {
	_, far, err := target.converse(ctx, options, (*dialogue).Close)
	return far, err
}

// converse starts a shell on the far side, makes tabwire ready there, and leaves the last word to finish.
func (t Target) converse(ctx context.Context, options Options, finish func(*dialogue) error) (io.ReadWriteCloser, Far, error) {
	if slices.ContainsFunc(options.Setup, func(word string) bool { return strings.ContainsFunc(word, isUnsafe) }) {
		return nil, Far{}, fault.New(fault.InvalidParams, "%.100q are not arguments of `tabwire install`", options.Setup)
	}
	container, err := Locate(ctx, t, options.Mode)
	if err != nil {
		return nil, Far{}, err
	}
	connectTimeout := t.connectTimeout(ctx)
	args, err := t.arguments(ctx, options.Mode, container, connectTimeout)
	if err != nil {
		return nil, Far{}, err
	}
	p, err := t.start(options.Mode, args)
	if err != nil {
		return nil, Far{}, err
	}
	d := &dialogue{process: p, options: options, patience: silenceTimeout}
	if options.Mode == Foreground {
		d.patience = promptTimeout
	}
	d.connecting = connectTimeout
	d.watchdog = time.AfterFunc(d.connecting+d.patience, func() {
		d.silent.Store(true)
		_ = p.Close()
	})
	defer d.watchdog.Stop()
	defer context.AfterFunc(ctx, func() { _ = p.Close() })()
	far, err := d.prepare(ctx, container)
	if err == nil {
		err = finish(d)
	}
	if err != nil {
		_ = p.Close()
		if ctx.Err() != nil {
			err = fault.From(ctx.Err())
		}
		return nil, far, err
	}
	return p, far, nil
}

// dialogue is the near side of bootstrap.sh.
type dialogue struct {
	*process
	options Options
	// connecting adds to patience until the far side has said its first word.
	patience, connecting time.Duration
	watchdog             *time.Timer
	silent               atomic.Bool
	noise                int
}

func (d *dialogue) prepare(ctx context.Context, container Container) (Far, error) {
	// A failed write means that the command has ended, and the next read finds out why.
	// The write has its own goroutine because a far side may print a great deal before it reads.
	go func() { _, _ = io.WriteString(d, "nonce="+rand.Text()[:nonceLength]+"\n"+unixLines(bootstrap)) }()
	said := map[string]string{}
	for _, word := range []string{"system", "installed", "onpath"} {
		var err error
		if _, said[word], err = d.hear(word); err != nil {
			return Far{}, err
		}
	}
	far := Far{Platform: platformOf(said["system"])}
	which, err := d.provide(&far, parseBuild(said["installed"]), parseBuild(said["onpath"]))
	if err != nil {
		return far, err
	}
	_, _ = fmt.Fprintf(d, "use %s\n", which)
	word, dir, err := d.hear("callable", "export")
	if err != nil {
		return far, err
	}
	if container.ID != "" {
		far.Container = &container
	}
	if word == "export" && (far.Container == nil || !d.target.makeCallable(ctx, container)) {
		far.PathLine = `export PATH='` + strings.ReplaceAll(dir, `'`, `'\''`) + `':"$PATH"`
	}
	if len(d.options.Setup) > 0 {
		_, _ = fmt.Fprintf(d, "setup %s\n", strings.Join(d.options.Setup, " "))
		_, far.Setup, err = d.hear("setup")
	}
	return far, err
}

// provide sees to it that the far side has a tabwire that fits, and says which of its two to run.
func (d *dialogue) provide(far *Far, installed, onPath build) (string, error) {
	candidates, err := d.target.binaries(far.Platform, d.options.Executable)
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(candidates, func(b binary) bool { return b.sum == installed.sum }) {
		return "installed", nil
	}
	problem := fmt.Sprintf("the far side is %s, and there is no tabwire for that here", far.Platform)
	for _, candidate := range candidates {
		word, why, err := d.upload(candidate)
		if err != nil {
			return "", err
		}
		if far.Installed = word == "done"; far.Installed {
			return "installed", nil
		}
		if word == "nowhere" {
			if d.target.Binary == "" && onPath.protocol == tunnel.Version {
				return "onpath", nil
			}
			return "", cannotInstall(why)
		}
		problem = fmt.Sprintf("%s does not run on the far side, which is %s: %s", candidate.path, far.Platform, why)
	}
	switch {
	case d.target.Binary != "":
	case installed.protocol == tunnel.Version:
		return "installed", nil
	case onPath.protocol == tunnel.Version:
		return "onpath", nil
	case installed.protocol != 0:
		problem += fmt.Sprintf("; the one there speaks protocol %d, not %d", installed.protocol, tunnel.Version)
	}
	return "", fault.New(fault.AttachFailed, "%s", problem).WithHint("%s", buildHint(far.Platform, d.options.Executable))
}

func (d *dialogue) upload(b binary) (word, why string, err error) {
	file, err := b.open()
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	_, _ = fmt.Fprintf(d, "install %d %s\n", b.size, b.sum)
	if word, why, err = d.hear("send", "nowhere"); word != "send" {
		return word, why, err
	}
	// A far side whose disk fills up says so while this is still writing.
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		for done := int64(0); done < b.size; {
			n, err := io.CopyN(d, file, min(uploadPiece, b.size-done))
			if err != nil {
				_ = d.stdin.Close()
				return
			}
			d.watchdog.Reset(d.patience)
			if done += n; d.options.Progress != nil {
				d.options.Progress(done, b.size)
			}
		}
	}()
	if word, why, err = d.hear("done", "unfit"); err != nil {
		_ = d.Close()
	}
	<-sent
	return word, why, err
}

// hear reads on to the far side's next word, which must be one of those wanted.
func (d *dialogue) hear(wanted ...string) (word, rest string, err error) {
	for midLine := false; ; {
		line, err := d.reader.ReadSlice('\n')
		said, isOurs := strings.CutPrefix(string(line), marker)
		if err != nil || midLine || !isOurs {
			if midLine = errors.Is(err, bufio.ErrBufferFull); err != nil && !midLine {
				return "", "", d.ended()
			}
			if d.noise += len(line); d.noise > maxNoise {
				return "", "", fault.New(fault.AttachFailed, "the far side printed over %d bytes and started no shell", maxNoise)
			}
			if wanted[0] == "system" {
				_, _ = d.complaint.Write(line) // Some tools, such as wsl.exe, complain on stdout.
			}
			continue
		}
		d.connecting = 0
		d.watchdog.Reset(d.patience)
		word, rest, _ = strings.Cut(strings.TrimSpace(plainText([]byte(said))), " ")
		switch {
		case strings.HasSuffix(said, "\r\n"):
			return "", "", fault.New(fault.AttachFailed, "the command gave the far side a terminal, which garbles bytes").WithHint("Leave out its -t option.")
		case word == "failed":
			return "", "", cannotInstall(rest)
		case !slices.Contains(wanted, word):
			return "", "", fault.New(fault.ProtocolError, "the far side said %.40q where %q belongs", word, wanted[0])
		}
		d.complaint.reset()
		return word, rest, nil
	}
}

func cannotInstall(why string) error {
	return fault.New(fault.AttachFailed, "cannot install tabwire on the far side: %s", why).
		WithHint("It needs a folder with free space that it can write and run programs in: its home, TABWIRE_HOME, /tmp, /var/tmp or /dev/shm. " +
			"For a read-only container, add `--tmpfs /tmp:exec`.")
}

func (d *dialogue) ended() error {
	failure := d.failure()
	if d.silent.Load() {
		return passing("the far side was silent for %v; %s", d.connecting+d.patience, failure.Message)
	}
	return failure
}
