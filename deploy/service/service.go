// Package service has the system start the broker at login: as a systemd user
// unit, a launchd agent or a scheduled task. Each runs Watch, so a failed broker
// comes back in the same way everywhere.
package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/auth/wsl"
)

const (
	// managerTimeout covers a manager that waits for the broker to end.
	managerTimeout = time.Minute
	maxStartTries  = 8
	startRetryGap  = 500 * time.Millisecond
)

// Service is a user's one login service.
type Service struct {
	// Program and Home are what it runs, and for which state folder.
	Program, Home string
	// Account is the user's name, and ID their number.
	Account, ID string
	manager     manager
}

// manager is how one system keeps a service.
type manager struct {
	name, unit, path string
	// folders hold the unit, the innermost first.
	folders []string
	// probe succeeds where the manager can be used, and active while the service runs.
	probe, active []string
	// A failure of stop or forget means only that there was nothing to do.
	stop, start, forget [][]string
}

// For describes this user's service for a home.
func For(h home.Home, program string) (Service, error) {
	userDir, err := os.UserHomeDir()
	if err != nil {
		return Service{}, fault.New(fault.FileError, "cannot find your home folder: %w", err).WithHint("Set HOME.")
	}
	s := Service{Program: program, Home: h.Path()}
	if account, err := user.Current(); err == nil {
		s.Account, s.ID = account.Username, account.Uid
	}
	return s.on(runtime.GOOS, userDir), nil
}

func (s Service) on(system, userDir string) Service {
	switch system {
	case "darwin":
		path, domain := filepath.Join(userDir, "Library", "LaunchAgents", "tabwire.broker.plist"), "gui/"+s.ID
		name := domain + "/tabwire.broker"
		s.manager = manager{
			name: "launchd", unit: "tabwire.plist", path: path,
			probe: []string{"launchctl", "print", domain}, active: []string{"launchctl", "print", name},
			stop:  [][]string{{"launchctl", "bootout", name}},
			start: [][]string{{"launchctl", "enable", name}, {"launchctl", "bootstrap", domain, path}},
		}
	case "windows":
		// Task names are the whole machine's.
		path, name := filepath.Join(s.Home, "service.xml"), "tabwire-"+s.ID
		s.manager = manager{
			name: "Task Scheduler", unit: "tabwire-task.xml", path: path,
			probe: []string{"schtasks", "/?"}, active: []string{"schtasks", "/Query", "/TN", name},
			stop:  [][]string{{"schtasks", "/End", "/TN", name}, {"schtasks", "/Delete", "/F", "/TN", name}},
			start: [][]string{{"schtasks", "/Create", "/F", "/TN", name, "/XML", path}, {"schtasks", "/Run", "/TN", name}},
		}
	default:
		const unit = "tabwire.service"
		control := func(args ...string) []string { return append([]string{"systemctl", "--user"}, args...) }
		folder := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(userDir, ".config")), "systemd", "user")
		s.manager = manager{
			name: "systemd", unit: unit, path: filepath.Join(folder, unit), folders: []string{folder, filepath.Dir(folder)},
			probe: control("show", "--property=Version"), active: control("is-active", unit),
			stop:   [][]string{control("disable", "--now", unit)},
			start:  [][]string{control("daemon-reload"), control("enable", "--now", unit)},
			forget: [][]string{control("daemon-reload")},
		}
	}
	return s
}

// Status is how the service stands.
type Status struct {
	Manager string `json:"manager"`
	Unit    string `json:"unit"`
	// Installed says that there is a unit for this home, and Current that it runs this program.
	Installed bool `json:"installed"`
	Current   bool `json:"current"`
	// Active says that the manager has it loaded.
	Active bool `json:"active"`
	// Warning says what the person must still do for it to keep the broker up.
	Warning string `json:"warning,omitempty"`
}

// Status reads the unit, and asks the manager.
func (s Service) Status(ctx context.Context) Status {
	status := Status{Manager: s.manager.name, Unit: s.manager.path}
	stored, _ := os.ReadFile(s.manager.path)
	have := decode(stored)
	if status.Installed = strings.Contains(have, s.homeArgument()); status.Installed {
		status.Current, status.Active = have == s.Unit(), run(ctx, s.manager.active) == nil
		if windows := (wsl.Windows{}); windows.Hosts() && !windows.KeepsDistros(ctx) {
			status.Warning = "WSL stops this distro, and the broker with it, soon after its last terminal closes; " +
				`put instanceIdleTimeout=-1 under [general] in %USERPROFILE%\.wslconfig, and run ` + "`wsl --shutdown`"
		}
	}
	return status
}

// Check fails where there is no manager to install with, as in most containers.
func (s Service) Check(ctx context.Context) error {
	if err := run(ctx, s.manager.probe); err != nil {
		return fault.New(fault.Unsupported, "%s cannot be used here: %s", s.manager.name, err).
			WithHint("Any tabwire command starts the broker. To keep it up, have a start-up script run `tabwire service run`.")
	}
	return nil
}

// Install writes the unit and starts it. It leaves one that is current and running alone.
func (s Service) Install(ctx context.Context) error {
	if err := s.Check(ctx); err != nil {
		return err
	}
	before := s.Status(ctx)
	if before.Current && before.Active {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(s.manager.path), 0o755); err != nil {
		return fault.New(fault.FileError, "cannot write the service: %w", err)
	}
	tryAll(ctx, s.manager.stop)
	if err := home.WriteAtomic(s.manager.path, encode(s.Unit()), 0o644); err != nil {
		return err
	}
	for _, command := range s.manager.start {
		if err := insist(ctx, command); err != nil {
			if !before.Installed {
				_ = s.Uninstall(ctx) // The first failure is the one to tell.
			}
			return fault.New(fault.Unsupported, "%s did not take the service: %s", s.manager.name, err).
				WithHint("`tabwire service install --dry-run` shows the unit. The broker still starts on demand.")
		}
	}
	return nil
}

// Uninstall stops the service and removes its unit.
func (s Service) Uninstall(ctx context.Context) error {
	tryAll(ctx, s.manager.stop)
	if err := os.Remove(s.manager.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.FileError, "cannot remove the service: %w", err)
	}
	// A manager makes these again when it needs them, and only empty ones go.
	for _, folder := range s.manager.folders {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder)
		}
	}
	tryAll(ctx, s.manager.forget)
	return nil
}

func tryAll(ctx context.Context, commands [][]string) {
	for _, command := range commands {
		_ = run(ctx, command)
	}
}

// insist tries again for a while, because launchd refuses a service that it is still unloading.
func insist(ctx context.Context, command []string) error {
	for tries := 1; ; tries++ {
		if err := run(ctx, command); err == nil || tries == maxStartTries || ctx.Err() != nil {
			return err
		}
		time.Sleep(startRetryGap)
	}
}

func run(ctx context.Context, command []string) error {
	ctx, cancel := context.WithTimeout(ctx, managerTimeout)
	defer cancel()
	process := exec.CommandContext(ctx, command[0], command[1:]...)
	process.WaitDelay = time.Second
	said, err := process.CombinedOutput()
	if said = bytes.TrimSpace(said); err != nil && len(said) > 0 {
		return errors.New(string(said))
	}
	return err
}
