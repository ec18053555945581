package surface

import (
	"fmt"
	"testing"

	"tabwire/auth/fault"
	"tabwire/e2e/released"
)

func TestReleasedErrorCodes(t *testing.T) {
	features := released.Features{}
	for _, meaning := range fault.Meanings {
		features["error "+string(meaning.Code)] = fmt.Sprintf("exit status %d, retry %t", meaning.Exit, meaning.Retry)
	}
	features.Hold(t, "errors.txt")
}
