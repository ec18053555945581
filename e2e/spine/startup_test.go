package spine

import (
	"regexp"
	"strconv"
	"testing"

	h "tabwire/e2e/harness"
)

// Every command pays for every package's initializers, and their cost is mostly the memory that they touch.
func TestLittleRunsAtStartUp(t *testing.T) {
	const mostBytes = 8 << 10
	// In KiB. These libraries offer no lazy way, and the catalogue is needed at once.
	allowed := map[string]int{
		"github.com/ledongthuc/pdf": 230, "golang.org/x/net/html": 140,
		"github.com/google/jsonschema-go/jsonschema": 90, "tabwire/broker/api": 70, "encoding/gob": 35, "encoding/xml": 25,
		"golang.org/x/crypto/ssh": 25, "golang.org/x/text/encoding/htmlindex": 20, "unicode": 20,
		"github.com/modelcontextprotocol/go-sdk/mcp": 20, "mime": 20,
	}
	m := h.NewMachine(t)
	m.Env = append(m.Env, "GODEBUG=inittrace=1")
	inits := regexp.MustCompile(`init (\S+) @.* (\d+) bytes`).FindAllStringSubmatch(m.Try(t, "", "version").Stderr, -1)
	h.Equal(t, len(inits) > len(allowed), true)
	for _, each := range inits {
		if bytes, _ := strconv.Atoi(each[2]); bytes > max(mostBytes, allowed[each[1]]<<10) {
			t.Errorf("%s allocates %d bytes at start-up: make that lazy, as with sync.OnceValue", each[1], bytes)
		}
	}
}
