package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

// Machine stands for one computer: a state folder, and a working folder for its commands.
type Machine struct {
	Home  home.Home
	Dir   string
	Owner string
	// Env is added to the environment of its commands.
	Env []string
}

// Output is how a command ended.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Command prepares a program to run on this machine.
func (m *Machine) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = m.Dir
	command.Env = append(append(os.Environ(), home.EnvVar+"="+m.Home.Path(), "TABWIRE_SESSION="), m.Env...)
	return command
}

// Try runs the built binary with stdin, and returns however it ended.
func (m *Machine) Try(t Scope, stdin string, args ...string) Output {
	t.Helper()
	binary := Binary() // Building it must not use up the command's time.
	return Finish(t, m.Command(Context(t), binary, args...), stdin)
}

// Run runs the built binary, fails the test unless it succeeds, and returns its trimmed stdout.
func (m *Machine) Run(t Scope, args ...string) string {
	t.Helper()
	output := m.Try(t, "", args...)
	if output.Status != 0 {
		t.Fatalf("tabwire %s: status %d\n%s%s", strings.Join(args, " "), output.Status, output.Stdout, output.Stderr)
	}
	return strings.TrimSpace(output.Stdout)
}

// Finish runs a command to its end.
func Finish(t Scope, command *exec.Cmd, stdin string) Output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		Check(t, err)
	}
	return Output{Stdout: stdout.String(), Stderr: stderr.String(), Status: command.ProcessState.ExitCode()}
}

func (m *Machine) stopDaemons() {
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	if stopper, err := client.New(client.Options{Home: m.Home, NoStart: true}); err == nil {
		_, _ = stopper.Stop(ctx, home.Link)
		_, _ = stopper.Stop(ctx, home.Broker)
	}
}

// Result runs the built binary with --json, and returns the result of a command that must succeed.
func Result[R any](t Scope, m *Machine, args ...string) R {
	t.Helper()
	var outcome struct{ Result R }
	Check(t, json.Unmarshal([]byte(m.Run(t, append([]string{"--json"}, args...)...)), &outcome))
	return outcome.Result
}

// Fails runs a command that must fail with that code and its exit status, and returns its message and hint.
func (m *Machine) Fails(t Scope, code fault.Code, args ...string) string {
	t.Helper()
	output := m.Try(t, "", append([]string{"--json"}, args...)...)
	var outcome api.Outcome
	if json.Unmarshal([]byte(output.Stdout), &outcome) != nil || outcome.Error == nil || outcome.Error.Code != code || output.Status != code.Meaning().Exit {
		t.Fatalf("%v should fail with %s: %+v", args, code, output)
	}
	return outcome.Error.Message + "\n" + outcome.Error.Hint
}

// Node runs one of the checkout's scripts on this machine. It must succeed.
func (m *Machine) Node(t Scope, script string, args ...string) string {
	t.Helper()
	output := Finish(t, m.Command(Context(t), "node", append([]string{filepath.Join(Root(), script)}, args...)...), "")
	if output.Status != 0 {
		t.Fatalf("%s: status %d\n%s%s", script, output.Status, output.Stdout, output.Stderr)
	}
	return strings.TrimSpace(output.Stdout)
}
