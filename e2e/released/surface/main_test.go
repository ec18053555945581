package surface

import (
	"testing"

	h "tabwire/e2e/harness"
)

func TestMain(m *testing.M) { h.Main(m) }
