// Package container tests agents in real containers, which the real devcontainers CLI starts on Docker.
package container

import (
	"slices"
	"strings"
	"testing"

	h "tabwire/e2e/harness"
)

func TestMain(m *testing.M) { h.MainWithEngine(m) }

// offline is the runArgs of a container that needs no network, which also starts sooner.
func offline(more ...string) []string { return append([]string{"--network", "none"}, more...) }

// owners lists the laptop's remote owners.
func owners(laptop *h.Stack) (names []string) {
	for _, owner := range laptop.Owners().Owners[1:] {
		names = append(names, owner.Name)
	}
	return names
}

// ownerIn waits until a call from the container is answered, and says whose token it has. command ends with the way to run tabwire.
func ownerIn(t h.Scope, box *h.Container, command ...string) string {
	t.Helper()
	if len(command) == 0 {
		command = []string{"tabwire"}
	}
	h.Eventually(t, "the broker answers", func() bool { return box.Try(t, slices.Concat(command, []string{"forward", "list"})...).Status == 0 })
	_, name, _ := strings.Cut(box.Run(t, slices.Concat(command, []string{"brokers"})...), ", as ")
	return strings.TrimSuffix(name, " (default)")
}

// awaitOwners waits until `tabwire owners` says this.
func awaitOwners(t h.Scope, laptop *h.Stack, part string) {
	t.Helper()
	h.Eventually(t, "owners says "+part, func() bool { return strings.Contains(laptop.Owners().Text(), part) })
}
