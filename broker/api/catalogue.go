// Package api is tabwire's public surface: the catalogue of operations, their
// parameters and results, and the messages that carry them. It touches no
// browser and no network.
//
// An operation is declared once, with declare. The command line, the MCP
// tools, batch steps, the authorization gate and the reference page all read
// that declaration.
package api

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
)

const (
	// DefaultTimeout bounds a call whose operation and caller name no other.
	DefaultTimeout = 15 * time.Second
	// MaxTimeout is the longest that a caller may ask for.
	MaxTimeout = time.Hour
)

// Need is what must be there before an operation's handler runs. Each includes those before it.
type Need int

const (
	// NeedsToken operations touch no browser.
	NeedsToken Need = iota
	// NeedsBrowser operations need a connected browser that is not paused.
	NeedsBrowser
	// NeedsGrant operations need the person to have allowed the owner.
	NeedsGrant
	// NeedsTab operations take `tab`, and work whatever state its page is in. Its site must be permitted, with few exceptions.
	NeedsTab
	// NeedsPage operations also need a live page, with no dialog open.
	NeedsPage
)

// Consent is a permission that the person gives apart from a grant.
type Consent string

// The separate consents.
const (
	ConsentClipboard Consent = "clipboard"
	ConsentHistory   Consent = "history"
	ConsentWindows   Consent = "windows"
	ConsentIsolated  Consent = "isolated"
)

// Spec declares an operation.
type Spec struct {
	// Name is lower case. A dot makes a subcommand: "tabs.open" is `tabwire tabs open`.
	Name string
	// Summary is one short sentence. It is the MCP description, so every word costs.
	Summary string
	// Details is further help for the reference page and `tabwire help`.
	Details string
	// Example is valid parameters, as JSON. Help shows it, and tests call the operation with it.
	Example string
	Group   Group
	// Args names the parameters that the command line takes by position. A list takes the rest.
	Args []string

	Scope   auth.Scope
	Consent Consent
	Needs   Need
	// Admin operations run only on the browser machine's own socket.
	Admin bool

	// Changes says that the operation changes something, so it runs at most once.
	Changes bool
	// Unqueued operations skip the tab's queue: they wait, or read what the broker already holds.
	Unqueued bool
	// OpensTab gives a session with no tab of its own a new one, where others get tab_not_found.
	OpensTab bool
	// PreparesTab operations set a tab up before its first page, so a session that has had no tab gets a blank one.
	PreparesTab bool
	// LoadsURLs operations get no tab when they are given URLs, which they load in tabs of their own.
	LoadsURLs bool
	// TakesDataURL operations load their URL in no tab, so it may be a data: URL.
	TakesDataURL bool
	// TakesRelativeURL operations read a relative URL against their page's, and then have it checked as any other.
	TakesRelativeURL bool
	// ForPerson operations show their URL to the person and not to the agent, so it needs no grant. Policy still bounds it.
	ForPerson bool
	// Solo operations are refused as batch steps.
	Solo bool
	// Untrusted says that the result carries text from a page.
	Untrusted bool
	// Core operations are the default MCP tools.
	Core bool
	// Timeout replaces DefaultTimeout.
	Timeout time.Duration
}

// Result is what an operation returns. It marshals to the `--json` form.
type Result interface {
	// Text is the short form that a terminal and an MCP client get.
	Text() string
}

// None is the parameters of an operation that takes none.
type None struct{}

// Done is the result of an operation that has only its outcome to report.
type Done struct {
	Message string `json:"message"`
}

// Text implements Result.
func (d Done) Text() string { return d.Message }

// Operation is an entry of the catalogue. It is safe for concurrent use.
type Operation struct {
	Spec
	ParamsType reflect.Type
	ResultType reflect.Type

	// Reflection waits for first use, which keeps the command line quick to start.
	describeOnce sync.Once
	params       []Param
}

// Op is an Operation with its types, which lets the compiler check handlers and Go callers.
type Op[P any, R Result] struct{ *Operation }

var catalogue = map[string]*Operation{}

// effect and provenance are structs so that no bare true or false can stand for one.
type (
	effect     struct{ changes bool }
	provenance struct{ untrusted bool }
)

var (
	changes, readOnly  = effect{true}, effect{false}
	untrusted, trusted = provenance{true}, provenance{false}
)

// declare takes apart from the spec what must never default, since each default would be the weakest.
func declare[P any, R Result](needs Need, does effect, text provenance, spec Spec) Op[P, R] {
	spec.Needs, spec.Changes, spec.Untrusted = needs, does.changes, text.untrusted
	if catalogue[spec.Name] != nil {
		panic("operation declared twice: " + spec.Name)
	}
	spec.Timeout = cmp.Or(spec.Timeout, DefaultTimeout)
	spec.Example = cmp.Or(spec.Example, "{}")
	op := &Operation{Spec: spec, ParamsType: reflect.TypeFor[P](), ResultType: reflect.TypeFor[R]()}
	catalogue[spec.Name] = op
	return Op[P, R]{op}
}

// Operations lists the catalogue by name.
func Operations() []*Operation {
	all := make([]*Operation, 0, len(catalogue))
	for _, op := range catalogue {
		all = append(all, op)
	}
	slices.SortFunc(all, func(a, b *Operation) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Lookup finds an operation by its name, its command ("tabs open") or its tool name ("tabs_open").
func Lookup(name string) (*Operation, error) {
	if op := catalogue[name]; op != nil {
		return op, nil
	}
	dotted := strings.NewReplacer(" ", ".", "_", ".").Replace(name)
	if op := catalogue[dotted]; op != nil {
		return op, nil
	}
	names := make([]string, 0, len(catalogue))
	for _, op := range Operations() {
		names = append(names, op.Name)
	}
	err := fault.New(fault.UnknownOperation, "there is no operation %q", Clip(name, maxEchoedRunes))
	if near := Nearest(dotted, names); near != "" {
		return nil, err.WithHint("Did you mean %q?", near)
	}
	return nil, err
}

// Command is the operation's words on the command line.
func (o *Operation) Command() string { return strings.ReplaceAll(o.Name, ".", " ") }

// ToolName is the operation's name as an MCP tool.
func (o *Operation) ToolName() string { return strings.ReplaceAll(o.Name, ".", "_") }
