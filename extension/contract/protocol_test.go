package contract

import (
	"cmp"
	"encoding/json"
	"go/ast"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"tabwire/extension"
)

const protocolName = `[A-Z][A-Za-z]+\.[a-z][A-Za-z0-9]*`

var (
	isProtocolName = regexp.MustCompile(`^` + protocolName + `$`).MatchString
	// ownNames have the protocol's shape: the notices between the broker and the CDP endpoint, a file and a framework.
	ownNames = []string{"Tabwire.offer", "Tabwire.downloaded", "Tabwire.saved", "Tabwire.file", "SKILL.md", "Next.js"}
)

// protocol is the names in the package devtools-protocol.
type protocol struct{ methods, events map[string]bool }

var chromeProtocol = sync.OnceValues(func() (protocol, error) {
	p := protocol{map[string]bool{}, map[string]bool{}}
	for _, name := range []string{"browser_protocol.json", "js_protocol.json"} {
		var file struct {
			Domains []struct {
				Domain           string
				Commands, Events []struct{ Name string }
			}
		}
		content, err := os.ReadFile(filepath.Join(root, "node_modules", "devtools-protocol", "json", name))
		if err == nil {
			err = json.Unmarshal(content, &file)
		}
		if err != nil {
			return p, err
		}
		for _, domain := range file.Domains {
			for _, method := range domain.Commands {
				p.methods[domain.Domain+"."+method.Name] = true
			}
			for _, event := range domain.Events {
				p.events[domain.Domain+"."+event.Name] = true
			}
		}
	}
	return p, nil
})

func (p protocol) check(found *problems, place, name string) {
	if !p.methods[name] && !p.events[name] && !slices.Contains(ownNames, name) {
		found.add(place, "the protocol has no %s", name)
	}
}

func (p protocol) checkGo(f *flow) (found problems) {
	for _, name := range f.literals() {
		if isProtocolName(name.text) {
			p.check(&found, f.place(name.at), name.text)
		}
	}
	return found
}

func (p protocol) checkScripts(sources map[string]string) (found problems) {
	quoted := regexp.MustCompile("['\"`](" + protocolName + ")['\"`]")
	for path, source := range sources {
		for _, match := range quoted.FindAllStringSubmatch(source, -1) {
			p.check(&found, "extension/"+path, match[1])
		}
	}
	return found
}

func (p protocol) checkRelayed(domains map[string]string) (found problems) {
	for domain, names := range domains {
		// The worker splits at single spaces.
		for name := range strings.SplitSeq(names, " ") {
			if !p.methods[domain+"."+name] {
				found.add("extension/worker/methods.json", "the protocol has no method %s.%s", domain, name)
			}
		}
	}
	return found
}

// workerCommands asks the worker's own table for its names.
var workerCommands = sync.OnceValues(func() ([]string, error) {
	const script = "../test/support/list-commands.js"
	node := exec.Command("node", script)
	node.Stderr = os.Stderr
	output, err := node.Output()
	return strings.Fields(string(output)), err
})

// sent lists the constants that reach the method of a message to the extension, which is known by its JSON tags.
// What a CDP client chooses arrives in another message's method, and is checked as it passes.
func sent(f *flow) (names []value) {
	var outgoing []*types.Var
	tracer := f.tracer()
	f.inspect(func(node ast.Node) {
		declared, ok := node.(*ast.StructType)
		if !ok {
			return
		}
		fields, byTag := f.info.TypeOf(declared).(*types.Struct), map[string]*types.Var{}
		for i := range fields.NumFields() {
			name, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ",")
			byTag[name] = fields.Field(i)
		}
		if byTag["method"] != nil && byTag["owner"] != nil && byTag["params"] != nil {
			outgoing = append(outgoing, byTag["method"])
		} else {
			tracer.passed[visit{variable: byTag["method"]}] = true
		}
	})
	for _, method := range outgoing {
		names = append(names, tracer.held(method, nil, nil)...)
	}
	return slices.DeleteFunc(names, func(name value) bool { return !name.isKnown || name.text == "" })
}

func checkSent(f *flow, commands []string) (found problems) {
	names := sent(f)
	for _, name := range names {
		switch {
		case extension.Relays(name.text) || slices.Contains(commands, name.text):
		case isProtocolName(name.text):
			found.add(f.place(name.at), "%s is sent, and extension/worker/methods.json lacks it", name.text)
		default:
			found.add(f.place(name.at), "%s is sent, and extension/worker/commands.js lacks it", name.text)
		}
	}
	// These also fail if what is sent is no longer found.
	for _, wanted := range append([]string{"Page.navigate", "Input.dispatchKeyEvent"}, commands...) {
		if !slices.ContainsFunc(names, func(name value) bool { return name.text == wanted }) {
			found.add("extension/worker", "nothing sends %s", wanted)
		}
	}
	return found
}

func TestEveryProtocolNameIsReal(t *testing.T) {
	chrome := must(t, chromeProtocol)
	chrome.checkGo(must(t, productFlow)).report(t)
	chrome.checkScripts(scripts(t)).report(t)
}

func TestTheWorkerRelaysOnlyRealMethods(t *testing.T) {
	var domains map[string]string
	content, _ := extension.Files.ReadFile("worker/methods.json")
	if err := json.Unmarshal(content, &domains); err != nil || len(domains) == 0 {
		t.Fatal("methods.json lists nothing:", err)
	}
	must(t, chromeProtocol).checkRelayed(domains).report(t)
}

func TestTheWorkerTakesAllThatGoSends(t *testing.T) {
	checkSent(must(t, productFlow), must(t, workerCommands)).report(t)
}

// A new version of the protocol fails this until each of its methods has been passed or refused on purpose.
func TestEveryMethodIsDecided(t *testing.T) {
	var domains map[string]struct{ Passed, Refused string }
	content, err := os.ReadFile(filepath.Join(root, "broker", "internal", "isolated", "methods.json"))
	if err = cmp.Or(err, json.Unmarshal(content, &domains)); err != nil {
		t.Fatal(err)
	}
	undecided := maps.Clone(must(t, chromeProtocol).methods)
	for domain, each := range domains {
		for _, name := range strings.Fields(each.Passed + " " + each.Refused) {
			if !undecided[domain+"."+name] {
				t.Errorf("%s.%s is decided twice, or is no method", domain, name)
			}
			delete(undecided, domain+"."+name)
		}
	}
	maps.DeleteFunc(undecided, func(method string, _ bool) bool { return extension.Relays(method) })
	if len(undecided) > 0 {
		t.Errorf("neither extension/worker/methods.json nor broker/internal/isolated/methods.json decides %v", slices.Sorted(maps.Keys(undecided)))
	}
}
