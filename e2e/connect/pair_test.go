package connect

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestAnExtensionWithNoPairingFilePairsByCodeOnce(t *testing.T) {
	laptop := setUp(t)
	code := h.Result[api.PairResult](t, laptop, "pair").Code
	popup := h.NewStack(t, h.Options{Windows: true}).OpenPopup(t)
	pair := func(code string) string {
		return popup.Eval(fmt.Sprintf(`import('/worker/pair-code.js').then((m) => m.pairByCode(%q)).then(() => 'paired', (e) => e.message)`, code))
	}
	port, _, _ := strings.Cut(code, "-")
	h.Contains(t, pair("hello"), "not a pairing code")
	h.Contains(t, pair(port+"-AAAA-AAAA-AAAA-AAAA-AAAA"), "mistyped")
	h.Equal(t, pair(" "+strings.ToLower(code)), "paired")
	h.Contains(t, pair(code), "used")

	secret, err := os.ReadFile(laptop.Home.Path("pairing.secret"))
	h.Check(t, err)
	// As after a store install, there is no file to fetch.
	popup.Eval(`fetch = () => Promise.reject(new TypeError('no such file')); 0`)
	found := popup.Eval(`import('/worker/pairing.js').then((m) => m.readPairing()).then((p) => p.port + ' ' + p.secret)`)
	h.Equal(t, found, port+" "+strings.TrimSpace(string(secret)))
}
