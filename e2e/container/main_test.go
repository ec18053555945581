// Package container tests agents in real containers, which the real devcontainers CLI starts on Docker.
package container

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestMain(m *testing.M) { h.MainWithEngine(m) }
