package api

import (
	"strings"

	"tabwire/auth"
)

const patchHelp = "The patch is rolled back when the session ends, unless it is committed. A navigation ends it."

// Reversible changes to the live page.
var (
	PatchStyle = declare[PatchStyleParams, Patch](NeedsPage, changes, untrusted, Spec{
		Name: "patch.style", Summary: "Try inline styles on an element, and see what they compute to.", Details: patchHelp,
		Example: `{"target": "h1", "styles": {"color": "red"}}`, Args: []string{"target", "styles"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchCSS = declare[PatchCSSParams, Patch](NeedsPage, changes, untrusted, Spec{
		Name: "patch.css", Summary: "Try a style sheet on the page.",
		Details: "It comes after the page's own sheets, outlasts re-renders, and is refused if Chrome would drop any part of it. " + patchHelp,
		Example: `{"css": "h1 { color: red }"}`, Args: []string{"css"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchText = declare[PatchTextParams, Patch](NeedsPage, changes, untrusted, Spec{
		Name: "patch.text", Summary: "Try another text in an element.", Details: "Elements inside it, such as icons, stay. " + patchHelp,
		Example: `{"target": "h1", "text": "Hello"}`, Args: []string{"target", "text"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchAttribute = declare[PatchAttributeParams, Patch](NeedsPage, changes, untrusted, Spec{
		Name: "patch.attribute", Summary: "Try setting or removing an attribute.",
		Details: "Without the scope `eval`, only attributes that cannot run script are allowed, except on pages that the owner serves itself. " + patchHelp,
		Example: `{"target": "button", "name": "title", "value": "Save"}`, Args: []string{"target", "name", "value"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchClass = declare[PatchClassParams, Patch](NeedsPage, changes, untrusted, Spec{
		Name: "patch.class", Summary: "Try adding or removing classes.", Details: patchHelp,
		Example: `{"target": "h1", "add": ["active"]}`, Args: []string{"target", "add"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	Patches = declare[None, PatchList](NeedsPage, readOnly, untrusted, Spec{
		Name: "patch", Summary: "List this session's patches in the tab, and whether each still holds.",
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchRollback = declare[PatchChoice, PatchList](NeedsPage, changes, untrusted, Spec{
		Name: "patch.rollback", Summary: "Take back one patch, or all.",
		Details: "Patches may be taken back in any order. What the page has since written itself is left alone.",
		Example: `{"all": true}`, Args: []string{"id"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
	PatchCommit = declare[PatchChoice, PatchList](NeedsPage, changes, untrusted, Spec{
		Name: "patch.commit", Summary: "Leave one patch, or all, in the page until it next loads.",
		Details: "A committed patch cannot be rolled back, and outlasts the session. No source file changes.",
		Example: `{"all": true}`, Args: []string{"id"},
		Group: GroupInspect, Scope: auth.ScopeAct,
	})
)

// PatchStyleParams is the parameters of PatchStyle.
type PatchStyleParams struct {
	Target
	Styles Pairs `json:"styles" help:"Properties and values; a value may end in !important, and an empty one removes the property" is:"required"`
}

// PatchCSSParams is the parameters of PatchCSS.
type PatchCSSParams struct {
	CSS  string `json:"css,omitempty" help:"The rules"`
	File string `json:"file,omitempty" help:"Or a file of them" kind:"infile"`
	// Beside is not named target, which would suggest that the rules apply to it alone.
	Beside string `json:"beside,omitempty" help:"Put them in the frame or shadow root that holds this element" kind:"target"`
}

// PatchTextParams is the parameters of PatchText.
type PatchTextParams struct {
	Target
	Content string `json:"text" help:"The new text, never read as HTML" is:"required"`
}

// PatchAttributeParams is the parameters of PatchAttribute.
type PatchAttributeParams struct {
	Target
	Name   string  `json:"name" help:"The attribute" is:"required"`
	Value  *string `json:"value,omitempty" help:"Its value; default: empty"`
	Remove bool    `json:"remove,omitempty" help:"Remove it instead"`
}

// PatchClassParams is the parameters of PatchClass.
type PatchClassParams struct {
	Target
	Add    []string `json:"add,omitempty" help:"Classes to add"`
	Remove []string `json:"remove,omitempty" help:"Classes to remove"`
}

// PatchChoice names patches.
type PatchChoice struct {
	ID  string `json:"id,omitempty" help:"From patch, such as p1" kind:"handle"`
	All bool   `json:"all,omitempty" help:"Every patch of this session in the tab"`
}

// The states of a Patch.
const (
	PatchActive     = "active"
	PatchRolledBack = "rolled_back"
	PatchCommitted  = "committed"
	// PatchOverwritten says that the page or a later patch has written the same place.
	PatchOverwritten = "overwritten"
	// PatchDetached says that its element has left the page, as in a re-render.
	PatchDetached = "detached"
	// PatchNavigated says that its document is gone.
	PatchNavigated = "navigated"
)

// Patch is one reversible change.
type Patch struct {
	ID      string `json:"id"`
	Kind    string `json:"kind"`
	Element string `json:"element"`
	Change  string `json:"change"`
	State   string `json:"state"`
	// Effects says what a new patch did, as read back from the page.
	Effects []string `json:"effects,omitempty"`
}

func (p Patch) String() string {
	state := map[string]string{
		PatchRolledBack: "rolled back", PatchCommitted: "committed", PatchOverwritten: "overwritten since",
		PatchDetached: "gone: its element has left the page", PatchNavigated: "gone: the page was left",
	}[p.State]
	return OneLine(words(p.ID, p.Kind, "on", p.Element+":", p.Change, when(state != "", "(%s)", state)))
}

// Text implements Result.
func (p Patch) Text() string { return strings.Join(append([]string{p.String()}, p.Effects...), "\n  ") }

// PatchList is patches, oldest first.
type PatchList struct {
	Patches []Patch `json:"patches"`
}

// Text implements Result.
func (l PatchList) Text() string { return linesOr(stringsOf(l.Patches), "no patches") }
