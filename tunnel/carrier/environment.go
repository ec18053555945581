package carrier

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

// lastingVariables say where a tool finds its config, its daemon or its agent. They hold no secret, so they may be stored.
var lastingVariables = []string{
	"PATH", "HOME", "USER", "USERNAME", "LOGNAME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR", "SSH_AUTH_SOCK", "KRB5CCNAME",
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY",
	"CONTAINER_HOST", "CONTAINER_CONNECTION", "CONTAINER_SSHKEY", "CONTAINERS_CONF",
	"KUBECONFIG", "AWS_PROFILE", "AWS_REGION", "CLOUDSDK_CONFIG", "GH_CONFIG_DIR", "WSL_INTEROP",
}

// Capture records what this process's surroundings say about the target: which program, run where, and with what environment.
func (t *Target) Capture(ctx context.Context) error {
	t.Dir, _ = os.Getwd() // Without one, the command runs in the broker's.
	t.Env = os.Environ()
	found := ""
	for _, name := range t.programNames() {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if t.Program, err = filepath.Abs(program); err != nil {
			continue
		}
		if found == "" {
			found = t.Program
		}
		if t.Kind != Devcontainer {
			break
		}
		if _, err := t.findDevcontainer(ctx, Requested); err == nil {
			return nil
		}
	}
	if t.Program = found; found == "" {
		return t.notInstalled().WithHint("Install it, or give the command in full: tabwire attach --owner NAME -- COMMAND...")
	}
	if t.Kind == Kubernetes {
		// Inside a cluster there is no context, and none to switch to.
		if current, err := t.ask(ctx, "config", "current-context"); err == nil {
			t.Context = strings.TrimSpace(string(current))
		}
	}
	return nil
}

func (t Target) notInstalled() *fault.Error {
	return fault.New(fault.AttachFailed, "%s is not installed, or not on the PATH", strings.Join(t.programNames(), " or "))
}

// Lasting is the target without the parts of its environment that must not go to disk.
func (t Target) Lasting() Target {
	t.Env = slices.DeleteFunc(slices.Clone(t.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// A watch cannot know which variables the projects to come will make their remoteUser of.
		mayNameUser := t.Kind == Devcontainer && t.Name == "" && (strings.HasSuffix(name, "_USER") || strings.HasSuffix(name, "_USERNAME"))
		return !slices.Contains(lastingVariables, strings.ToUpper(name)) && !slices.Contains(t.UserVariables, name) && !mayNameUser
	})
	return t
}

// lookUp finds a variable among NAME=VALUE entries, where the last one wins.
func lookUp(env []string, name string) (value string, found bool) {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value, true
		}
	}
	return "", false
}

func valueIn(env []string, name string) string {
	value, _ := lookUp(env, name)
	return value
}

// SamePlace reports whether two targets lead to the same far side.
func (t Target) SamePlace(other Target) bool {
	return t.String() == other.String() && t.Context == other.Context && slices.Equal(t.Prefix, other.Prefix)
}

func (t Target) command(ctx context.Context, mode Mode, args []string) *exec.Cmd {
	command := exec.CommandContext(ctx, t.Program, args...)
	command.WaitDelay = exitTimeout
	if info, err := os.Stat(t.Dir); err == nil && info.IsDir() {
		command.Dir = t.Dir
	}
	// A socket's path changes at each login, and then this process's own is the better guess.
	captured := slices.DeleteFunc(slices.Clone(t.Env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		if name != "SSH_AUTH_SOCK" && name != "WSL_INTEROP" {
			return false
		}
		_, err := os.Stat(value)
		return err != nil
	})
	// A prefix such as nsenter passes the environment on, and the far side has a home of its own.
	command.Env = slices.DeleteFunc(append(os.Environ(), captured...), func(entry string) bool { return strings.HasPrefix(entry, home.EnvVar+"=") })
	command.Env = append(command.Env, "WSL_UTF8=1")
	if mode != Foreground {
		// BatchMode does not reach a jump host's ssh. With no terminal and no askpass, it cannot prompt either.
		command.Env = append(command.Env, "SSH_ASKPASS_REQUIRE=never")
		detachFromTerminal(command)
	}
	return command
}
