package cli

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

const referencePath = "../../../docs/reference.md"

var update = flag.Bool("update", false, "write docs/reference.md")

var referenceHead = `# Reference

<!-- ` + "`make docs`" + ` writes this page from the catalogue. -->

An operation is a command (` + "`tabwire tabs open`" + `), a step of a batch and an MCP call (` + "`tabs.open`" + `), and an MCP tool once its
group is enabled (` + "`tabs_open`" + `). A parameter ` + "`body_file`" + ` is the flag ` + "`--body-file`" + `. Every operation takes ` + "`timeout`" + `, and those
on a page take ` + "`tab`" + `. A duration is written as ` + "`1.5s`" + `, or as a number of milliseconds. A path is on the agent's machine.
The timeout is ` + api.DefaultTimeout.String() + ` where an entry names none. A list is given by repeating its flag; one of fixed choices may
also be written with commas. An object is given as JSON, or by repeating ` + "`KEY=VALUE`" + `. With ` + "`--stdin`" + `, the last argument is read
from stdin.

Every command takes ` + "`--session`, `--broker`, `--browser` and `--json`" + `. With ` + "`--json`" + `, stdout is
` + "`{\"ok\": true, \"result\": …}` or `{\"ok\": false, \"error\": {\"code\", \"message\", \"hint\", \"retry\"}}`" + `. A failure may also carry
the ` + "`result`" + ` as far as the call got, and either may carry ` + "`notes`" + ` on what happened since the session's last call.
`

func TestTheReferenceIsFresh(t *testing.T) {
	want := reference()
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := os.ReadFile(referencePath); string(got) != want {
		t.Fatal("docs/reference.md is out of date: run `make docs`")
	}
}

func reference() string {
	var page strings.Builder
	page.WriteString(referenceHead + "\n")
	for _, group := range api.Groups {
		fmt.Fprintf(&page, "[%s](#%s) ·\n", group.Title, strings.ToLower(strings.ReplaceAll(group.Title, " ", "-")))
	}
	page.WriteString("[Errors](#errors)\n")
	own := (&app{stdout: io.Discard, stderr: io.Discard}).buildOwnCommands(nil)
	for _, group := range api.Groups {
		fmt.Fprintf(&page, "\n## %s\n", group.Title)
		if group.Group != api.GroupManage {
			fmt.Fprintf(&page, "\nMCP group: `%s`.\n", group.Group)
		}
		sections := map[string]string{}
		for _, op := range api.Operations() {
			if op.Group == group.Group {
				sections[op.Command()] = operationSection(op)
			}
		}
		for _, command := range own {
			if command.GroupID == string(group.Group) {
				addCommandSections(sections, "", command)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(sections)) {
			page.WriteString(sections[name])
		}
	}
	page.WriteString("\n## Errors\n\n| Code | Exit | Retry | Meaning | Next step |\n|---|---|---|---|---|\n")
	for _, meaning := range fault.Meanings {
		retry := map[bool]string{true: "yes"}[meaning.Retry]
		fmt.Fprintf(&page, "| `%s` | %d | %s | %s | %s |\n", meaning.Code, meaning.Exit, retry, cell(meaning.Says), cell(meaning.Hint))
	}
	return page.String()
}

func operationSection(op *api.Operation) string {
	var section strings.Builder
	fmt.Fprintf(&section, "\n### %s\n\n%s\n\n    %s\n\n", strings.TrimSpace(op.Command()+" "+op.ArgsUsage()), prose(op.Summary+" "+op.Details), op.ExampleCommand())
	var rows []string
	for _, param := range op.Params() {
		if param.Common {
			continue
		}
		kind := string(param.Type)
		if param.Required {
			kind += ", required"
		}
		if param.Default != "" {
			kind += ", default `" + param.Default + "`"
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |\n", param.Name, cell(kind), cell(param.FullHelp())))
	}
	if len(rows) > 0 {
		section.WriteString("| Parameter | Type | Meaning |\n|---|---|---|\n" + strings.Join(rows, "") + "\n")
	}
	traits := []string{"Result: `" + strings.Join(resultFields(op.ResultType), "`, `") + "`."}
	for _, trait := range []struct {
		holds bool
		text  string
	}{
		{op.Scope != "", fmt.Sprintf("Scope `%s`.", op.Scope)},
		{op.Consent != "", fmt.Sprintf("Needs the consent `%s`.", op.Consent)},
		{op.Admin, "Only on the browser's machine."},
		{op.Solo && !op.Admin, "Not a batch step."},
		{!op.Changes, "Changes nothing in the browser."},
		{op.Timeout != api.DefaultTimeout, fmt.Sprintf("Timeout %s.", strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(op.Timeout.String()))},
		{op.Core, "A default MCP tool."},
	} {
		if trait.holds {
			traits = append(traits, trait.text)
		}
	}
	return section.String() + strings.Join(traits, " ") + "\n"
}

func resultFields(result reflect.Type) (names []string) {
	if result.Kind() == reflect.Pointer {
		result = result.Elem()
	}
	if result.Kind() != reflect.Struct {
		return []string{result.Kind().String()}
	}
	for field := range result.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && name == "":
			names = append(names, resultFields(field.Type)...)
		case name != "" && name != "-":
			names = append(names, name)
		}
	}
	return names
}

func addCommandSections(sections map[string]string, parent string, command *cobra.Command) {
	if command.Hidden {
		return
	}
	for _, child := range command.Commands() {
		addCommandSections(sections, parent+command.Name()+" ", child)
	}
	text := command.Long
	if text == "" {
		text = command.Short
	}
	section := fmt.Sprintf("\n### %s\n\n%s\n", parent+command.Use, prose(text))
	if command.Example != "" {
		section += "\n  " + strings.ReplaceAll(command.Example, "\n", "\n  ") + "\n"
	}
	var rows string
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(flag); !flag.Hidden {
			rows += fmt.Sprintf("| `--%s` | %s |\n", flag.Name, cell(usage))
		}
	})
	if rows != "" {
		section += "\n| Flag | Meaning |\n|---|---|\n" + rows
	}
	sections[parent+command.Name()] = section
}

// prose keeps Markdown from reading markup into what stands outside code spans.
func prose(text string) string {
	parts := strings.Split(strings.TrimSpace(text), "`")
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.NewReplacer("<", `\<`, "*", `\*`, "~", `\~`).Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

func cell(text string) string { return strings.ReplaceAll(prose(text), "|", `\|`) }
