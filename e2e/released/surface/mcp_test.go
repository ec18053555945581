package surface

import (
	"encoding/json"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
)

type schema struct {
	Type           string
	Enum, Required []string
	Items          *schema
	Properties     map[string]schema
}

func TestReleasedMCPTools(t *testing.T) {
	features := released.Features{}
	addTools(t, features, "default tool ", "mcp")
	addTools(t, features, "tool ", "mcp", "--tools", "all")
	// `--tools GROUP` stands in agents' configs, so a tool must stay in its group.
	for _, op := range api.Operations() {
		if _, isTool := features["tool "+op.ToolName()]; isTool {
			features["tool "+op.ToolName()+" group"] = string(op.Group)
		}
	}
	features.Hold(t, "mcp.txt")
}

func addTools(t *testing.T, features released.Features, prefix string, args ...string) {
	binary := h.Binary()
	ctx := h.Context(t)
	transport := &sdk.CommandTransport{Command: h.NewMachine(t).Command(ctx, binary, args...)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil)
	h.Check(t, err)
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		h.Check(t, err)
		encoded, err := json.Marshal(tool.InputSchema)
		h.Check(t, err)
		var input schema
		h.Check(t, json.Unmarshal(encoded, &input))
		addSchema(features, prefix+tool.Name, input)
	}
}

func addSchema(features released.Features, subject string, s schema) {
	features[subject] = s.Type
	addChoices(features, subject, s.Enum)
	for _, name := range s.Required {
		features.Require(subject, name)
	}
	for name, property := range s.Properties {
		addSchema(features, subject+"."+name, property)
	}
	if s.Items != nil {
		addSchema(features, subject+"[]", *s.Items)
	}
}
