package cli

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/broker/trace"
	"tabwire/e2e/released"
)

// mostArguments is more than any command with a fixed number takes.
const mostArguments = 3

func TestReleasedCommands(t *testing.T) {
	for _, variable := range []string{"TABWIRE_SESSION", "TABWIRE_BROKER", "TABWIRE_BROWSER"} {
		t.Setenv(variable, "") // They are the defaults of flags.
	}
	features := released.Features{}
	root := rootAsRun()
	root.InitDefaultVersionFlag()
	addFlagFeatures(features, "tabwire", root.LocalNonPersistentFlags())
	addFlagFeatures(features, "every command", root.PersistentFlags())
	for _, listed := range root.Commands() {
		// A command gets its flags only when the arguments name it.
		command, _, err := rootAsRun(listed.Name()).Find([]string{listed.Name()})
		if err != nil {
			t.Fatal(err)
		}
		addCommandFeatures(features, "tabwire", command)
	}
	features.Hold(t, "commands.txt")
}

// TestReleasedCommandResults holds the JSON of the commands that are no operations.
func TestReleasedCommandResults(t *testing.T) {
	features := released.Features{}
	for command, result := range map[string]any{
		"attach": attached{}, "broker": listening{}, "brokers": brokerList{}, "cdp": api.CDPURL{}, "cdp diff": trace.Comparison{},
		"doctor": client.Diagnosis{}, "doctor --report": bugReport{}, "install": installed{}, "join": joinedAs{},
		"service": serviceStatus{}, "service install --dry-run": serviceUnit{}, "setup": setUpResult{}, "stop": stopped{},
		"uninstall": uninstalled{}, "version": version{},
	} {
		features.AddShape("tabwire "+command+" result", reflect.TypeOf(result))
	}
	features.Hold(t, "command-results.txt")
}

func rootAsRun(args ...string) *cobra.Command {
	root := (&app{}).rootCommand(args)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	return root
}

func addCommandFeatures(features released.Features, parent string, command *cobra.Command) {
	for _, name := range append([]string{command.Name()}, command.Aliases...) {
		subject := parent + " " + name
		features[subject] = "command"
		addArgumentFeatures(features, subject, command)
		addFlagFeatures(features, subject, command.LocalFlags())
		for _, child := range command.Commands() {
			addCommandFeatures(features, subject, child)
		}
	}
}

func addArgumentFeatures(features released.Features, subject string, command *cobra.Command) {
	for form := range strings.SplitSeq(strings.TrimPrefix(command.Use, command.Name()), " | ") {
		if strings.Contains(form, "--") {
			features[subject+" form "+strings.TrimSpace(form)] = ""
			continue
		}
		for i, word := range strings.Fields(form) {
			argument := fmt.Sprint("argument ", i+1)
			name, repeats := strings.CutSuffix(strings.NewReplacer("[", "", "]", "").Replace(word), "...")
			if features[subject+" "+argument] = name; repeats {
				features[subject+" "+argument+" repeated"] = ""
			}
			if !strings.HasPrefix(word, "[") {
				features.Require(subject, argument)
			}
		}
	}
	for count := range mostArguments + 1 {
		if command.ValidateArgs(make([]string, count)) != nil {
			features.Require(subject, "other than "+api.Count(count, "argument"))
		}
	}
}

func addFlagFeatures(features released.Features, subject string, flags *pflag.FlagSet) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := subject + " --" + flag.Name
		if features[name] = flag.Value.Type(); flag.DefValue != "" {
			features[name+" default"] = flag.DefValue
		}
		if flag.Shorthand != "" {
			features[subject+" -"+flag.Shorthand] = "--" + flag.Name
		}
		if flag.Annotations[cobra.BashCompOneRequiredFlag] != nil {
			features.Require(subject, "--"+flag.Name)
		}
	})
}
