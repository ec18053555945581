package cli

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// maxStdinBytes bounds a value that is read from stdin.
const maxStdinBytes = 8 << 20

// givenParams gathers an operation's parameters from flags, arguments and stdin, as text.
// The catalogue turns that text into types, the same way as for any other caller.
type givenParams struct {
	op                     *api.Operation
	values                 map[string][]string
	fromStdin, keepNewline bool
	// notes tell of doubts about the values.
	notes []string
	// secret names the parameter that only stdin may give.
	secret string
}

type paramFlag struct {
	given *givenParams
	param api.Param
}

func (f paramFlag) String() string { return f.param.Default }

func (f paramFlag) Set(value string) error {
	f.given.values[f.param.Name] = append(f.given.values[f.param.Name], value)
	return nil
}

func (f paramFlag) Type() string {
	if f.param.Type == api.TypeBoolean {
		return "bool"
	}
	return string(f.param.Type)
}

func addParamFlags(command *cobra.Command, op *api.Operation) *givenParams {
	given := &givenParams{op: op, values: map[string][]string{}}
	for _, param := range op.Params() {
		if param.Kind == api.KindSecret {
			given.secret = param.Name
			continue
		}
		flag := command.Flags().VarPF(paramFlag{given, param}, param.Flag(), "", strings.ReplaceAll(param.FullHelp(), "`", "'"))
		if param.Type == api.TypeBoolean {
			flag.NoOptDefVal = "true"
		}
		if len(param.Enum) > 0 {
			_ = command.RegisterFlagCompletionFunc(param.Flag(), cobra.FixedCompletions(param.Enum, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	if len(op.Args) > 0 && given.secret == "" {
		command.Flags().BoolVar(&given.fromStdin, "stdin", false, "Read the last argument from stdin, which keeps a secret out of the process list")
		command.Flags().BoolVar(&given.keepNewline, "keep-newline", false, "With --stdin, keep the final newline, as fill and paste do for several lines")
	}
	return given
}

func (g *givenParams) params(args []string, stdin io.Reader) (json.RawMessage, error) {
	var open []api.Param
	for _, name := range g.op.Args {
		if param, _ := g.op.Param(name); g.values[name] == nil || takesMany(param) {
			open = append(open, param)
		}
	}
	typed := len(args)
	args, err := g.withStdin(args, open, stdin)
	piped := args[min(typed, len(args)):]
	if err != nil {
		return nil, err
	}
	for _, param := range open {
		take := min(1, len(args))
		if takesMany(param) {
			take = len(args)
		}
		g.values[param.Name], args = append(g.values[param.Name], args[:take]...), args[take:]
	}
	if len(args) > 0 {
		return nil, fault.New(fault.InvalidParams, "%s: %s too many", g.op.Name, api.Count(len(args), "argument")).
			WithHint("Usage: tabwire %s %s. Put quotes around text that has spaces.", g.op.Command(), g.op.ArgsUsage())
	}

	params := map[string]any{}
	if g.secret != "" {
		if params[g.secret], err = readSecret(stdin); err != nil {
			return nil, err
		}
	}
	for name, values := range g.values {
		param, _ := g.op.Param(name)
		for i, value := range values {
			var note string
			if !slices.Contains(piped, value) {
				values[i], note = undoGitBash(param, value)
			}
			if note != "" {
				g.notes = append(g.notes, note)
			}
		}
		if len(values) > 0 {
			if params[name], err = encodeParam(param, values); err != nil {
				return nil, err
			}
		}
	}
	return json.Marshal(params)
}

// withStdin adds stdin as the last argument when asked, or when required JSON is all that is missing.
func (g *givenParams) withStdin(args []string, open []api.Param, stdin io.Reader) ([]string, error) {
	wantsJSON := len(open) == 1 && g.isRequired(open[0]) && g.values[open[0].Name] == nil &&
		(open[0].Type == api.TypeObjects || open[0].Type == api.TypeObject)
	if wantsJSON && slices.Equal(args, []string{"-"}) {
		args = nil
	} else if !g.fromStdin && (!wantsJSON || len(args) > 0 || isTerminal(stdin)) {
		return args, nil
	}
	text, err := readWhole(stdin)
	isFile := (g.op == api.Fill.Operation || g.op == api.Paste.Operation) && strings.Count(text, "\n") > 1
	if !g.keepNewline && !isFile {
		text = withoutFinalNewline(text)
	}
	return append(args, text), err
}

func (g *givenParams) isRequired(param api.Param) bool {
	return param.Required || (param.Unless != "" && g.values[param.Unless] == nil)
}

func withoutFinalNewline(text string) string {
	return strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
}

func readInput(stdin io.Reader) (string, error) {
	text, err := readWhole(stdin)
	return withoutFinalNewline(text), err
}

func readWhole(stdin io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)), maxStdinBytes+1))
	if err != nil {
		return "", fault.New(fault.FileError, "cannot read stdin: %w", err)
	}
	if len(data) > maxStdinBytes {
		return "", fault.New(fault.TooLarge, "stdin holds more than %d MiB", maxStdinBytes>>20)
	}
	return string(data), nil
}

func takesMany(param api.Param) bool { return param.IsList() || param.Type == api.TypeObject }

func encodeParam(param api.Param, values []string) (any, error) {
	switch {
	case param.IsList() && len(param.Enum) > 0:
		// No choice holds a comma, while free text such as a selector may.
		return strings.Split(strings.Join(values, ","), ","), nil
	case param.IsList():
		return values, nil
	case param.Type != api.TypeObject || strings.HasPrefix(strings.TrimSpace(values[0]), "{"):
		return values[len(values)-1], nil
	}
	var pairs api.Pairs
	for i, value := range values {
		pair, ok := splitPair(value, param.Kind == api.KindTargetKeys)
		if !ok {
			return nil, fault.New(fault.InvalidParams, "%s: entry %d is not KEY=VALUE", param.Name, i+1).
				WithHint("Give each entry as KEY=VALUE, or all of them as one JSON object.")
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// targetKinds are the prefixes that extension/page/locate.js knows.
var targetKinds = []string{"text", "label", "placeholder", "alt", "title", "testid", "role", "css", "xpath"}

// splitPair cuts at the first "=". Where the key is a target, one inside it does not count, as in
// `label=Email=a@example.test` or `[name=city]=Oslo`.
func splitPair(entry string, keyIsTarget bool) (api.Pair, bool) {
	start := 0
	kind, rest, found := strings.Cut(entry, "=")
	if !keyIsTarget {
		return api.Pair{Key: kind, Value: rest}, found && kind != ""
	}
	if slices.Contains(targetKinds, kind) && strings.Contains(rest, "=") {
		start = len(kind) + 1
	}
	depth, quoted := 0, false
	for i := start; i < len(entry); i++ {
		switch character := entry[i]; {
		case character == '"':
			quoted = !quoted
		case quoted:
		case character == '[':
			depth++
		case character == ']':
			depth--
		case character == '=' && depth == 0 && i > 0:
			return api.Pair{Key: entry[:i], Value: entry[i+1:]}, true
		}
	}
	return api.Pair{}, false
}
