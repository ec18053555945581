package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// addGenericTools adds the two tools that reach every other operation, also in a client that
// ignores a changed tool list.
func (s *server) addGenericTools() {
	s.sdk.AddTool(&sdk.Tool{
		Name: "call", Description: "Run any operation that help lists.", Annotations: annotations(true),
		InputSchema: schema{Type: "object", Required: []string{"op"}, Properties: map[string]schema{
			"op": {Type: "string"}, "params": {Type: "object"}, "session": {Type: "string", Description: "Another, by name"},
		}},
	}, s.genericCall)
	s.sdk.AddTool(&sdk.Tool{
		Name: "help", Description: "List all operations, or explain one or a group.", Annotations: annotations(false),
		InputSchema: schema{Type: "object", Properties: map[string]schema{
			"topic": {Type: "string"}, "enable": {Type: "boolean", Description: "Add the group's tools"},
		}},
	}, s.help)
}

func (s *server) genericCall(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	// A model often puts the parameters beside `op`, as in a batch, or sends them as a string.
	var step api.Step
	var beside, params map[string]json.RawMessage
	if json.Unmarshal(request.Params.Arguments, &step) != nil || json.Unmarshal(step.Params, &beside) != nil {
		return failure(fault.New(fault.InvalidParams, "call needs `op`, an operation's name").WithHint("help lists them.")), nil
	}
	nested := beside["params"]
	delete(beside, "params")
	var text string
	if json.Unmarshal(nested, &text) == nil {
		nested = json.RawMessage(text)
	}
	if len(nested) > 0 && json.Unmarshal(nested, &params) != nil {
		return failure(fault.New(fault.InvalidParams, "params must be one JSON object").WithHint("help shows an example.")), nil
	}
	for name, value := range params {
		beside[name] = value
	}
	var session string
	if given := beside["session"]; given != nil && json.Unmarshal(given, &session) != nil {
		return failure(fault.New(fault.InvalidParams, "session must be a name")), nil
	}
	delete(beside, "session")
	merged, err := json.Marshal(beside)
	if err != nil {
		return nil, err
	}
	return s.call(ctx, session, step.Op, merged), nil
}

func (s *server) help(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	var asked struct {
		Topic  string
		Enable any
	}
	if len(request.Params.Arguments) > 0 && json.Unmarshal(request.Params.Arguments, &asked) != nil {
		return failure(fault.New(fault.InvalidParams, "topic must be an operation's or a group's name")), nil
	}
	if asked.Enable == true || asked.Enable == "true" {
		if err := s.enable(asked.Topic); err != nil {
			return failure(err), nil
		}
		return plain("The tools are added. If your list has not changed, use call.\n" + describeGroup(asked.Topic)), nil
	}
	if asked.Topic == "" {
		return plain(listOperations()), nil
	}
	// A word such as "tabs" is both an operation and a group.
	op, err := api.Lookup(asked.Topic)
	text := describeGroup(asked.Topic)
	if err == nil {
		text = api.Lines(op.Help(), text)
	}
	if text == "" {
		return failure(fault.From(err).WithHint("help with no topic lists every group and operation.")), nil
	}
	return plain(text), nil
}

func (s *server) enable(group string) error {
	operations := offered(group)
	if len(operations) == 0 {
		return fault.New(fault.InvalidParams, "there is no group %q", group).WithHint("The groups are:\n%s", listOperations())
	}
	for _, op := range operations {
		s.addOperation(op)
	}
	return nil
}

// offered lists a group's operations, or those that start with a word, such as "dialog".
func offered(group string) []*api.Operation {
	var operations []*api.Operation
	for _, op := range api.Operations() {
		if op.Group != api.GroupManage && (group == "all" || group == string(op.Group) || strings.HasPrefix(op.Name, group+".")) {
			operations = append(operations, op)
		}
	}
	return operations
}

func listOperations() string {
	var lines []string
	for _, group := range api.Groups {
		var names []string
		for _, op := range offered("all") {
			if op.Group == group.Group {
				names = append(names, op.Name)
			}
		}
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", group.Group, strings.Join(names, " ")))
		}
	}
	return api.Lines(lines...)
}

func describeGroup(group string) string {
	var lines []string
	for _, op := range offered(group) {
		lines = append(lines, op.Signature()+": "+op.Summary)
	}
	return api.Lines(lines...)
}

// errAdmin keeps a page that has talked a model round from inviting or revoking owners, or adding a token.
func errAdmin(op *api.Operation) error {
	return fault.New(fault.AccessDenied, "%s is not offered over MCP", op.Name).
		WithHint("The person can run `tabwire %s` in a terminal.", op.Command())
}
