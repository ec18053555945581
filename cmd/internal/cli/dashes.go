package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// valueMark hides a value's dash from the flag parser. No argument can hold it.
const valueMark = "\x00"

// markValues finds the arguments of an operation that start with a dash and are no flag, such as -5 or "- item".
// A word with two dashes stays a flag, so that a mistyped one is named.
func markValues(root *cobra.Command, args []string) []string {
	isDashed := func(arg string) bool {
		return len(arg) > 1 && arg[0] == '-' && arg != "-h" && arg != "--" && !looksLikeFlag(arg)
	}
	if !slices.ContainsFunc(args, isDashed) {
		return args
	}
	command, _, _ := root.Find(args)
	if _, isOperation := command.Annotations["operation"]; !isOperation {
		return args
	}
	marked := slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if isDashed(args[i]) {
			marked[i] = valueMark + args[i]
		} else if flag := command.Flag(strings.TrimPrefix(args[i], "--")); looksLikeFlag(args[i]) && flag != nil && flag.NoOptDefVal == "" {
			i++ // The flag takes the next argument, whatever that is.
		}
	}
	return marked
}

func looksLikeFlag(arg string) bool {
	name, isLong := strings.CutPrefix(arg, "--")
	name, _, _ = strings.Cut(name, "=")
	return isLong && name != "" && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_-") == ""
}

func unmarked(args []string) []string {
	for i, arg := range args {
		args[i] = strings.TrimPrefix(arg, valueMark)
	}
	return args
}
