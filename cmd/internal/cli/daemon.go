package cli

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/broker/client"
	"tabwire/deploy/agents"
)

// homeCheckInterval is how soon a daemon that was started on demand notices that its home was deleted, or its log has grown large.
const homeCheckInterval = 2 * time.Second

// daemonRun is what the broker and link commands share.
type daemonRun struct {
	*app
	daemon   home.Daemon
	onDemand bool
}

func (a *app) daemonRun(command *cobra.Command, daemon home.Daemon) *daemonRun {
	d := &daemonRun{app: a, daemon: daemon}
	command.Flags().BoolVar(&d.onDemand, client.OnDemandFlag, false, "Report the start to the client that asked for it")
	_ = command.Flags().MarkHidden(client.OnDemandFlag) // It was just added.
	return d
}

// run starts a daemon, and returns when it has ended. start returns the function that waits for that.
func (d *daemonRun) run(ctx context.Context, start func(context.Context, home.Home, *slog.Logger) (wait func() error, err error)) error {
	h, err := d.home()
	if err != nil {
		return err
	}
	// A closed terminal stops the daemon in good order, and a reader that has gone does not stop it at all.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	log := slog.New(slog.NewTextHandler(d.stderr, nil))
	wait, err := start(ctx, h, log)
	if d.onDemand {
		client.ReportStart(d.stdout, err)
	}
	if err != nil {
		return err
	}
	// A daemon's start is the first that a new release does on a machine.
	if err := agents.RefreshSkills(h); err != nil {
		log.Warn("an installed skill is not current", "reason", err)
	}
	if d.onDemand {
		go d.tendHome(ctx, h, stop)
	}
	return wait()
}

// stayLight suits a process that only passes calls on. One thread saves a wake-up at each hop, and its heap is mostly garbage.
func stayLight() {
	const gcPercent = 50
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(gcPercent)
}

// tendHome bounds the daemon's log. Once the home is gone it stops the daemon, which nothing could reach any more.
func (d *daemonRun) tendHome(ctx context.Context, h home.Home, stop func()) {
	defer stop()
	h, _ = auth.HomeOf(h, d.daemon) // The daemon has just started there.
	ticker := time.NewTicker(homeCheckInterval)
	defer ticker.Stop()
	for first, _ := os.Stat(h.Path()); ctx.Err() == nil; <-ticker.C {
		if now, err := os.Stat(h.Path()); os.IsNotExist(err) || (err == nil && !os.SameFile(first, now)) {
			return
		}
		h.TrimLog(d.daemon.Log())
	}
}
