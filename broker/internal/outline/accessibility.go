package outline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// mask is extension/page/secrets.js's MASK.
const mask = "********"

type axValue struct{ Value any }

func (v axValue) String() string {
	if v.Value == nil {
		return ""
	}
	return fmt.Sprint(v.Value)
}

type axNode struct {
	NodeID            string
	ChildIDs          []string
	BackendDOMNodeID  int
	Ignored           bool
	Role, Name, Value axValue
	Description       axValue
	Properties        []struct {
		Name  string
		Value axValue
	}
}

// axTree is Chrome's accessibility tree of one frame.
type axTree struct {
	frame *page.Frame
	nodes map[string]*axNode
	// secret holds the backend ids of the secret fields.
	secret map[int]bool
	// masker covers their values where Chrome has worked them into another node's name.
	masker *strings.Replacer
	title  string
	lines  []string
}

func accessibilityTree(c *page.Call, scope Scope, p api.SnapshotParams) (api.Outline, error) {
	tree, err := readTree(c, scope, p.Depth)
	if err != nil {
		return api.Outline{}, err
	}
	result := api.Outline{URL: scope.Frame.Slot.URL(), Title: tree.title}
	file := api.FileInfo{Name: "accessibility.txt", MIME: "text/plain"}
	result.Outline, result.File, err = Spill(c, strings.Join(tree.lines, "\n"), outlineTokens(p.Budget), file)
	return result, err
}

func readTree(c *page.Call, scope Scope, maxDepth int) (*axTree, error) {
	var reply struct{ Nodes []*axNode }
	if err := scope.Frame.Target.Send(c, "Accessibility.getFullAXTree", page.Params{"frameId": scope.Frame.Slot.ID()}, &reply); err != nil {
		return nil, err
	}
	// That command names a frame and not a document. This one fails if the document is another by now.
	secret, err := secretNodes(scope.Frame)
	if err != nil {
		return nil, err
	}
	tree := &axTree{frame: scope.Frame, nodes: map[string]*axNode{}, secret: secret}
	var replacements []string
	for _, node := range reply.Nodes {
		tree.nodes[node.NodeID] = node
		if value := node.Value.String(); secret[node.BackendDOMNodeID] && value != "" {
			replacements = append(replacements, value, mask)
		}
	}
	tree.masker = strings.NewReplacer(replacements...)
	root, err := rootIn(reply.Nodes, scope)
	if err != nil {
		return nil, err
	}
	tree.title = reply.Nodes[0].Name.String()
	return tree, tree.write(c, root, 0, maxDepth)
}

func secretNodes(frame *page.Frame) (map[int]bool, error) {
	var numbers []int
	if err := frame.Call("scope.js", "secretFields", &numbers); err != nil {
		return nil, err
	}
	secret := map[int]bool{}
	for _, number := range numbers {
		node, err := frame.Element(number).Node()
		if err != nil {
			return nil, err
		}
		secret[node.BackendNodeID] = true
	}
	return secret, nil
}

func rootIn(nodes []*axNode, scope Scope) (*axNode, error) {
	at := min(0, len(nodes)-1)
	if scope.Number != 0 {
		wanted, err := scope.Frame.Element(scope.Number).Node()
		if err != nil {
			return nil, err
		}
		at = slices.IndexFunc(nodes, func(node *axNode) bool { return node.BackendDOMNodeID == wanted.BackendNodeID })
	}
	if at < 0 {
		return nil, fault.New(fault.NotFound, "the target is not in the accessibility tree").WithHint("Give an element around it, or none.")
	}
	return nodes[at], nil
}

func (t *axTree) write(c *page.Call, node *axNode, depth, maxDepth int) error {
	if node == nil || node.Role.String() == "InlineTextBox" || (maxDepth > 0 && depth >= maxDepth) {
		return nil
	}
	if !node.Ignored {
		t.lines = append(t.lines, strings.Repeat(indent, depth)+t.lineOf(node))
		depth++
	}
	if t.secret[node.BackendDOMNodeID] {
		return nil
	}
	if strings.HasPrefix(node.Role.String(), "Iframe") && (maxDepth == 0 || depth < maxDepth) {
		return t.writeFrame(c, node, depth, max(0, maxDepth-depth))
	}
	for _, id := range node.ChildIDs {
		if err := t.write(c, t.nodes[id], depth, maxDepth); err != nil {
			return err
		}
	}
	return nil
}

func (t *axTree) writeFrame(c *page.Call, iframe *axNode, depth, levelsLeft int) error {
	var described struct{ Node page.Node }
	err := t.frame.Target.Send(c, "DOM.describeNode", page.Params{"backendNodeId": iframe.BackendDOMNodeID}, &described)
	if err := unlessRefused(err); err != nil {
		return err
	}
	var lines []string
	obstacle, err := visitFrame(c, described.Node.FrameID, func(c *page.Call, child *page.Frame) error {
		inner, err := readTree(c, Scope{Frame: child}, levelsLeft)
		if err == nil {
			lines = inner.lines
		}
		return err
	})
	if obstacle != "" {
		lines = []string{obstacle}
	}
	for _, line := range lines {
		t.lines = append(t.lines, strings.Repeat(indent, depth)+line)
	}
	return err
}

func (t *axTree) lineOf(node *axNode) string {
	words := []string{cmp.Or(node.Role.String(), "none")}
	if name := node.Name.String(); node.Role.String() == "StaticText" {
		words = append(words, strconv.QuoteToGraphic(name))
	} else if name != "" {
		words = append(words, strconv.QuoteToGraphic(t.masker.Replace(name)))
	}
	addText := func(key, text string) {
		if text != "" {
			words = append(words, key+"="+strconv.QuoteToGraphic(text))
		}
	}
	addText("value", t.masker.Replace(node.Value.String()))
	addText("description", t.masker.Replace(node.Description.String()))
	for _, property := range node.Properties {
		switch value := property.Value.String(); {
		case value == "true":
			words = append(words, property.Name)
		case value != "false" || property.Name == "expanded":
			addText(property.Name, t.masker.Replace(value))
		}
	}
	return strings.Join(words, " ")
}
