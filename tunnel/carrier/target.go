// Package carrier moves a tunnel's bytes: over TCP, or over the stdin and stdout of ssh, docker,
// podman, kubectl, wsl.exe or any other command, behind which it installs and starts tabwire.
//
// A kind of target only has to say which command line runs `sh` on the far side.
package carrier

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"tabwire/auth/fault"
)

// Kind is a way to reach a far side.
type Kind string

// The kinds. All but the last two are URL schemes.
const (
	SSH          Kind = "ssh"
	Docker       Kind = "docker"
	Podman       Kind = "podman"
	Kubernetes   Kind = "k8s"
	WSL          Kind = "wsl"
	Devcontainer Kind = "devcontainer"
	Command      Kind = "command"
)

const targetHint = "Write ssh://[user@]host[:port], docker://[user@]name, podman://[user@]name, k8s://namespace/pod[/container], " +
	"wsl://[user@]distro, a devcontainer's folder such as `.`, or `--owner NAME -- COMMAND...`."

// Target is a far side, with all that is needed to reach it again later from a bare environment.
type Target struct {
	Kind Kind `json:"kind"`
	// Name is the host, container, pod, distro or folder.
	Name      string `json:"name,omitempty"`
	User      string `json:"user,omitempty"`
	Port      string `json:"port,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Container string `json:"container,omitempty"`
	// Context pins the cluster, so that a later `kubectl config use-context` does not hand a token to another.
	Context string `json:"context,omitempty"`
	// Prefix is a command that runs its further arguments on the far side.
	Prefix []string `json:"prefix,omitempty"`
	// Project is the folder of the devcontainer that it last led to, and Variant one of that folder's several configurations.
	Project string `json:"project,omitempty"`
	Variant string `json:"variant,omitempty"`
	// UserVariables are those of Env that the devcontainer's remoteUser is made of.
	UserVariables []string `json:"user_variables,omitempty"`

	// Program is the absolute path of the command, which runs in Dir with Env added.
	Program string   `json:"program"`
	Dir     string   `json:"dir,omitempty"`
	Env     []string `json:"env,omitempty"`
	// Binary is the tabwire to install, if the person named one.
	Binary string `json:"binary,omitempty"`
}

// Parse reads a target as the command line gives it.
func Parse(text string) (Target, error) {
	bad := func(why string) (Target, error) {
		return Target{}, fault.New(fault.InvalidParams, "%.100q is not a target: %s", text, why).WithHint(targetHint)
	}
	scheme, rest, isURL := strings.Cut(text, "://")
	if !isURL {
		folder, err := filepath.Abs(text)
		if info, statErr := os.Stat(folder); text == "" || err != nil || statErr != nil || !info.IsDir() {
			return bad("it has no scheme, and is no folder")
		}
		return Target{Kind: Devcontainer, Name: folder}, nil
	}
	target := Target{Kind: Kind(strings.ToLower(scheme)), Name: strings.TrimSuffix(rest, "/")}
	if at := strings.LastIndex(target.Name, "@"); at >= 0 {
		target.User, target.Name = target.Name[:at], target.Name[at+1:]
	}
	switch target.Kind {
	case SSH:
		parsed, err := url.Parse("ssh://" + target.Name)
		if err != nil || parsed.Host != target.Name || strings.Contains(target.User, ":") {
			return Target{}, fault.New(fault.InvalidParams, "an ssh target takes a user, a host and a port, and no password or path").WithHint(targetHint)
		}
		target.Name, target.Port = parsed.Hostname(), parsed.Port()
	case Kubernetes:
		parts := append(strings.Split(target.Name, "/"), "")
		if len(parts) < 3 || len(parts) > 4 || parts[0] == "" || target.User != "" {
			return bad("it needs a namespace and a pod")
		}
		target.Namespace, target.Name, target.Container = parts[0], parts[1], parts[2]
	case Docker, Podman, WSL:
	default:
		return bad("the scheme is unknown")
	}
	if target.Name == "" {
		return bad("it names nothing")
	}
	for _, part := range []string{target.Name, target.User, target.Namespace, target.Container} {
		// A leading dash would be an option, and ssh hands its host to the shell in a ProxyCommand.
		if strings.HasPrefix(part, "-") || strings.ContainsFunc(part, isUnsafe) {
			return bad("a name in it starts with a dash or has an odd character")
		}
	}
	return target, nil
}

func isUnsafe(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:@+", r)
}

// String is the target as the person is shown it. A prefix's arguments are left out, since they may hold secrets.
func (t Target) String() string {
	name := t.Name
	switch t.Kind {
	case Command:
		return "command " + filepath.Base(t.Prefix[0])
	case Devcontainer:
		if t.Variant != "" {
			name += " (" + t.Variant + ")"
		}
		return "devcontainer " + name
	case Kubernetes:
		name = path.Join(t.Namespace, t.Name, t.Container)
	default:
		if t.Port != "" {
			name = net.JoinHostPort(name, t.Port)
		}
		if t.User != "" {
			name = t.User + "@" + name
		}
	}
	return string(t.Kind) + "://" + name
}

// Label is a short word for the target, from which to make its owner's name.
func (t Target) Label() string {
	if t.Kind == Devcontainer {
		return filepath.Base(t.Name)
	}
	return t.Name
}

// Mode says how far an attempt to reach a target may go.
type Mode int

const (
	// Background never prompts, and never starts what is stopped.
	Background Mode = iota
	// Requested is an attempt that the person just asked for. It never prompts.
	Requested
	// Foreground has the person's terminal, and may prompt on it.
	Foreground
)

// arguments is the command line, after the program, that runs `sh` on the far side.
// `sh` alone means the same whether the prefix passes its arguments on as they are or through a shell.
func (t Target) arguments(ctx context.Context, mode Mode, in Container, connectTimeout time.Duration) ([]string, error) {
	switch t.Kind {
	case SSH:
		return t.sshArguments(mode, connectTimeout), nil
	case Docker, Podman, Devcontainer:
		return t.execArguments(cmp.Or(in.ID, t.Name), cmp.Or(t.User, in.User)), nil
	case Kubernetes:
		args := withOption([]string{"exec", "-i", "-n", t.Namespace}, "--context", t.Context)
		return append(withOption(args, "-c", t.Container), t.Name, "--", "sh"), nil
	case WSL:
		return t.wslArguments(ctx, mode)
	case Command:
		return append(append([]string{}, t.Prefix[1:]...), "sh"), nil
	}
	return nil, fault.New(fault.VersionMismatch, "this tabwire knows no target of kind %q", t.Kind)
}

func (t Target) sshArguments(mode Mode, connectTimeout time.Duration) []string {
	// No terminal, agent, display or port goes along, whatever the user's config says. A shared
	// connection is used if there is one, but this one never becomes it, since it may be killed.
	args := []string{"-T", "-a", "-x", "-e", "none"}
	options := []string{
		"ClearAllForwardings=yes", "Tunnel=no", "GSSAPIDelegateCredentials=no", "PermitLocalCommand=no", "RemoteCommand=none",
		"ControlMaster=no", fmt.Sprintf("ConnectTimeout=%.0f", connectTimeout.Seconds()), "LogLevel=ERROR",
	}
	if mode != Foreground {
		options = append(options, "BatchMode=yes")
	}
	for _, option := range options {
		args = append(args, "-o", option)
	}
	return append(append(args, t.sshDestination()...), "sh")
}

func (t Target) sshDestination() []string {
	return append(withOption(withOption(nil, "-p", t.Port), "-l", t.User), "--", t.Name)
}

func (t Target) wslArguments(ctx context.Context, mode Mode) ([]string, error) {
	if mode == Background {
		// Running anything in a distro would start it.
		running, _ := t.ask(ctx, "--list", "--running", "--quiet") // It fails when none runs.
		isRunning := false
		for name := range strings.FieldsSeq(plainText(running)) {
			isRunning = isRunning || strings.EqualFold(name, t.Name)
		}
		if !isRunning {
			return nil, passing("the distro is not running").WithHint("Start it. tabwire attaches again by itself.")
		}
	}
	return append(withOption([]string{"-d", t.Name}, "-u", t.User), "--exec", "sh"), nil
}

func withOption(args []string, flag, value string) []string {
	if value == "" {
		return args
	}
	return append(args, flag, value)
}

func (t Target) programNames() []string {
	switch t.Kind {
	case Command:
		return t.Prefix[:1]
	case Devcontainer:
		return []string{"docker", "podman"}
	default:
		return []string{cmp.Or(map[Kind]string{Kubernetes: "kubectl", WSL: "wsl.exe"}[t.Kind], string(t.Kind))}
	}
}

// passing is a failure that may pass by itself, so a later attempt is worth making.
func passing(format string, args ...any) *fault.Error {
	err := fault.New(fault.AttachFailed, format, args...)
	err.Retry = true
	return err
}
