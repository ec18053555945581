package docs

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// importRules are those of architecture.md. A package that matches `from` imports nothing that matches `to`, unless it also matches `except`.
var importRules = []struct{ why, from, to, except string }{
	{
		why: "a handler reaches a tab only through page",
		to:  `bridge(/.*)?|broker/internal/(session|activity|gate.*)`, from: `broker/internal/.*`,
		except: `broker/internal/(page(/.*)?|session|gate.*|transfer|cdp|isolated|activity|forward|server)`,
	},
	{why: "what two operations share moves down", from: `broker/internal/.*`, to: `broker/internal/ops/.*`, except: `broker/internal/ops`},
	{why: "the gate decides from facts alone", from: `broker/internal/gate`, to: `broker/internal/.*|tunnel.*|auth/home`},
	{why: "the link uses only the broker's public part", from: `tunnel/link.*`, to: `broker|broker/trace|bridge.*|extension`},
	{why: "a program that uses the client gets no broker with it", from: `broker/(api|client).*`, to: `broker|broker/(internal|trace).*|bridge.*|extension|tunnel/link.*`},
	{why: "the transport knows no operation", from: `tunnel(/carrier)?`, to: `(broker|bridge|extension).*`},
	{why: "the bridge knows no operation or tunnel", from: `(bridge|extension).*`, to: `(broker|tunnel).*`},
	{why: "auth is the lowest layer", from: `auth.*`, to: `(broker|bridge|extension|tunnel).*`},
	{why: "installers are for the program", from: `(auth|bridge|broker|extension|tunnel).*`, to: `deploy.*`},
	{why: "nothing is built from tests", from: `.*`, to: `e2e.*`, except: `e2e.*`},
}

func TestPackagesKeepToTheImportRules(t *testing.T) {
	listed, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "tabwire/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, rule := range importRules {
		whole := func(pattern string) *regexp.Regexp { return regexp.MustCompile(`^tabwire/(` + pattern + `)$`) }
		from, to, except, bound := whole(rule.from), whole(rule.to), whole(rule.except), 0
		for line := range strings.Lines(string(listed)) {
			importer, imports, _ := strings.Cut(line, " ")
			if !from.MatchString(importer) || except.MatchString(importer) {
				continue
			}
			bound++
			for _, imported := range strings.Fields(imports) {
				if to.MatchString(imported) {
					t.Errorf("%s imports %s, but %s", importer, imported, rule.why)
				}
			}
		}
		if bound == 0 {
			t.Errorf("no package is bound by the rule that %s", rule.why)
		}
	}
}
