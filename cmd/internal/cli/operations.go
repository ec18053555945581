package cli

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/handwritten"
)

// addOperations makes a command of each operation. Only those that the arguments mention get their
// flags and help, which would otherwise take longer than the call.
func (a *app) addOperations(root *cobra.Command, args []string) {
	commands := map[string]*cobra.Command{"": root}
	for _, own := range root.Commands() {
		commands[own.Name()] = own
	}
	for _, op := range operationsFor(args) {
		if commands[op.Name] != nil {
			continue
		}
		command := &cobra.Command{Short: op.Summary, RunE: func(*cobra.Command, []string) error { return nil }}
		place(commands, op.Name, op.Group, command)
		if slices.Contains(args, familyOf(op)) {
			a.describeOperation(command, op)
		}
	}
}

// operationsFor is the family that the first argument names, or else every operation, for help and suggestions.
func operationsFor(args []string) []*api.Operation {
	if family := familyIn(args); len(family) > 0 {
		return family
	}
	return api.Operations()
}

func familyIn(args []string) []*api.Operation {
	return slices.DeleteFunc(api.Operations(), func(op *api.Operation) bool { return len(args) == 0 || familyOf(op) != args[0] })
}

func familyOf(op *api.Operation) string {
	first, _, _ := strings.Cut(op.Name, ".")
	return first
}

// place hangs a command under its parent, and makes a parent that is no operation itself.
func place(commands map[string]*cobra.Command, name string, group api.Group, command *cobra.Command) {
	parentName := ""
	command.Use = name
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		parentName, command.Use = name[:dot], name[dot+1:]
	} else {
		command.GroupID = string(group)
	}
	if commands[parentName] == nil {
		place(commands, parentName, group, &cobra.Command{Annotations: map[string]string{"lists": ""}, RunE: needSubcommand})
	}
	parent := commands[parentName]
	parent.AddCommand(command)
	if _, lists := parent.Annotations["lists"]; lists {
		parent.Short = strings.TrimPrefix(parent.Short+" | "+command.Use, " | ")
	}
	commands[name] = command
}

func needSubcommand(command *cobra.Command, args []string) error {
	if len(args) > 0 {
		return unknownCommand(command, args[0])
	}
	return fault.New(fault.InvalidParams, "%s needs one of: %s", command.CommandPath(), command.Short).
		WithHint("See `%s --help`.", command.CommandPath())
}

func (a *app) describeOperation(command *cobra.Command, op *api.Operation) {
	command.Use = strings.TrimSpace(command.Use + " " + op.ArgsUsage())
	command.Long = strings.TrimSpace(op.Summary + "\n\n" + op.Details)
	command.Example = "  " + op.ExampleCommand()
	command.Args, command.Annotations = cobra.ArbitraryArgs, map[string]string{"operation": ""}
	given := addParamFlags(command, op)
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(op.Args) == 0 && len(args) > 0 && command.HasSubCommands() {
			return unknownCommand(command, args[0])
		}
		params, err := given.params(unmarked(args), a.stdin)
		if err != nil {
			return err
		}
		for _, note := range given.notes {
			fmt.Fprintln(a.stderr, "note:", note)
		}
		return a.call(command.Context(), op.Name, params)
	}
	if op.Name == api.Detach.Name {
		a.extendDetach(command)
	}
}

func callCommand(a *app) *cobra.Command {
	common := map[string]*string{"tab": new(string), "timeout": new(string)}
	command := &cobra.Command{
		Use:     "call OP [JSON]",
		Short:   "Run any operation by name, with its parameters as JSON.",
		Example: `  tabwire call click '{"target": "e7"}'` + "\n" + `  tabwire call fill - < params.json`,
		GroupID: string(api.GroupScript),
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(command *cobra.Command, args []string) (err error) {
			text := "{}"
			if len(args) == 2 {
				text = args[1]
			}
			if text == "-" {
				if text, err = readInput(a.stdin); err != nil {
					return err
				}
			}
			var params map[string]json.RawMessage
			if objects, err := handwritten.Objects(text); len(objects) != 1 || json.Unmarshal(objects[0].JSON, &params) != nil {
				return notOneObject(err)
			}
			for name, value := range common {
				if *value != "" {
					params[name], _ = json.Marshal(*value)
				}
			}
			encoded, err := json.Marshal(params)
			if err != nil {
				return err
			}
			return a.call(command.Context(), args[0], encoded)
		},
	}
	command.Flags().StringVar(common["tab"], "tab", "", "Tab `id`; default: the working tab")
	command.Flags().StringVar(common["timeout"], "timeout", "", "Deadline, as a `duration` such as 30s")
	return command
}

func notOneObject(cause error) error {
	message := "the parameters must be one JSON object"
	if cause != nil {
		message += ": " + cause.Error()
	}
	return fault.New(fault.InvalidParams, "%s", message).WithHint(`Quote them for the shell: tabwire call click '{"target": "e7"}'`)
}
