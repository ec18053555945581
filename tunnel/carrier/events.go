package carrier

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
)

// eventOverlap replays the latest events, which covers a container that starts while the client is still subscribing.
const eventOverlap = "10s"

// Engines returns a target for each container engine whose client is installed, captured as by Capture. It names no folder.
func Engines() ([]Target, error) {
	engine := Target{Kind: Devcontainer, Env: os.Environ()}
	var found []Target
	for _, name := range engine.programNames() {
		if program, err := exec.LookPath(name); err == nil && filepath.IsAbs(program) {
			engine.Program = program
			found = append(found, engine)
		}
	}
	if len(found) == 0 {
		return nil, engine.notInstalled().WithHint("Install one. For a container on another machine, attach that by name.")
	}
	return found, nil
}

// FollowStarts signals, without blocking, when a devcontainer may have started. It returns why the engine's events ended.
func FollowStarts(ctx context.Context, engine Target, started chan<- struct{}) error {
	args := []string{"events", "--since", eventOverlap, "--filter", "type=container", "--filter", "event=start"}
	if !engine.isPodman() { // Podman's filter needs the label's value too.
		args = append(args, "--filter", "label="+folderLabel)
	}
	var complaint tail
	command := engine.command(ctx, Background, args)
	command.Stdout, command.Stderr = signal(started), &complaint
	if err := command.Run(); err != nil {
		return engine.failure(complaint.String(), err)
	}
	return passing("%s stopped sending events", filepath.Base(engine.Program))
}

// signal takes any output for news. What an event says is never read, since the list of containers is the truth.
type signal chan<- struct{}

func (s signal) Write(data []byte) (int, error) {
	select {
	case s <- struct{}{}:
	default:
	}
	return len(data), nil
}
