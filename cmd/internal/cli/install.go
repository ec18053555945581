package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/deploy"
	"tabwire/deploy/agents"
	"tabwire/deploy/opener"
)

// agentFlags are what install and uninstall share.
type agentFlags struct {
	project, dryRun, opener bool
	only                    string
}

func (f *agentFlags) addTo(command *cobra.Command) {
	command.ValidArgsFunction = completeAgents
	flags := command.Flags()
	flags.BoolVar(&f.project, "project", false, "Use the project in this folder, not your own settings")
	flags.BoolVar(&f.dryRun, "dry-run", false, "Say what would change, and change nothing")
	flags.BoolVar(&f.opener, "opener", false, "The $BROWSER and xdg-open through which programs here use tabwire open")
	flags.StringVar(&f.only, "only", "", "Just one `part`: mcp or skill")
	_ = command.RegisterFlagCompletionFunc("only", cobra.FixedCompletions([]string{"mcp", "skill"}, cobra.ShellCompDirectiveNoFileComp)) // It was just added.
}

func completeAgents(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, agent := range agents.All {
		names = append(names, cobra.CompletionWithDesc(agent.Name, agent.Title))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (f *agentFlags) request(names []string) (r agents.Request, err error) {
	r = agents.Request{Only: agents.Part(f.only), DryRun: f.dryRun}
	if !slices.Contains([]agents.Part{"", agents.Server, agents.Skill}, r.Only) {
		return r, fault.New(fault.InvalidParams, "--only takes mcp or skill, not %.40q", f.only).WithHint("Leave it out for both.")
	}
	if f.opener && f.project {
		return r, fault.New(fault.InvalidParams, "the opener is a user's, not a project's").WithHint("Leave out --project.")
	}
	if r.Agents, err = agents.Find(names); err != nil {
		return r, err
	}
	if r.Home, err = home.Find(); err != nil {
		return r, err
	}
	if r.Machine, err = agents.ThisMachine(); err != nil {
		return r, err
	}
	program, onPath, err := deploy.Program()
	if err != nil {
		return r, err
	}
	// An editor's PATH is often not the shell's, so a user's config gets the whole path. A project's is shared, and gets none.
	r.Launch.Program = program
	if f.project {
		if onPath {
			r.Launch.Program = "tabwire"
		}
		if r.Project, err = os.Getwd(); err != nil {
			return r, fault.New(fault.FileError, "cannot find the working folder: %w", err)
		}
	} else if os.Getenv(home.EnvVar) != "" {
		r.Launch.Home = r.Home.Path()
	}
	return r, nil
}

// openerOf puts the opener beside the program that `attach` installed, since the home may not let programs run.
func openerOf(r agents.Request) opener.Request {
	dir := r.Home.Path("bin")
	if own, err := os.Executable(); err == nil && slices.Contains(deploy.ProgramDirs(r.Home), filepath.Dir(own)) {
		dir = filepath.Dir(own)
	}
	return opener.Request{Dir: dir, Program: r.Launch.Program, Home: r.Launch.Home, UserDir: r.Machine.UserDir, DryRun: r.DryRun}
}

func installCommand(a *app) *cobra.Command {
	var flags agentFlags
	var status bool
	command := &cobra.Command{
		Use:   "install [AGENT]...",
		Short: "Give a coding agent the MCP server and the skill.",
		Long: "Give a coding agent the MCP server and the skill. Everything else in its config stays as it is, comments included.\n\n" +
			"AGENT is one of: " + strings.Join(agents.Names(), ", ") + ". With none, it shows how each stands.",
		Example: "  tabwire install claude codex\n" +
			"  tabwire install cursor --project --dry-run\n" +
			"  tabwire install agents --only skill\n" +
			"  tabwire install --opener",
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 && !flags.opener {
				names, status = agents.Names(), true
			}
			request, err := flags.request(names)
			if err != nil {
				return err
			}
			result := installed{Items: []agents.Item{}, DryRun: flags.dryRun, Notes: request.Notes()}
			// A failure of either part does not hold the other back.
			var openerErr error
			if flags.opener {
				wanted := openerOf(request)
				wanted.DryRun = wanted.DryRun || status
				result.Opener, openerErr = wanted.Install()
			}
			if status {
				if openerErr != nil {
					return openerErr
				}
				return a.print(installed{Items: request.Status(), Opener: asStatus(result.Opener)})
			}
			if len(names) > 0 {
				result.Items, err = request.Install(command.Context())
			}
			if err := cmp.Or(err, openerErr); err != nil {
				return err
			}
			if len(result.Items)+len(result.Opener) == 0 {
				return fault.New(fault.Unsupported, "there is nothing to install for this project").WithHint("%s", strings.Join(result.Notes, " "))
			}
			if !flags.dryRun && slices.ContainsFunc(result.Opener, func(item opener.Item) bool { return item.State == opener.Added }) {
				result.Notes = append(result.Notes, "New shells get the opener, unless they have one: a BROWSER or an xdg-open that is there goes first.")
			}
			if flags.project && request.Only != agents.Skill && request.Launch.Program != "tabwire" {
				result.Notes = append(result.Notes, "tabwire is not on the PATH, so the project's config names a path that only this machine has.")
			}
			if !flags.dryRun && slices.ContainsFunc(result.Items, func(item agents.Item) bool { return item.State == agents.Added || item.State == agents.Updated }) {
				result.Notes = append(result.Notes, "An agent that is running sees the change once it is restarted.")
			}
			return a.print(result)
		},
	}
	flags.addTo(command)
	command.Flags().BoolVar(&status, "status", false, "Show how each part stands, and change nothing")
	return command
}

// asStatus turns what a dry run would do into how things stand.
func asStatus(items []opener.Item) []opener.Item {
	for i, item := range items {
		items[i].State = cmp.Or(map[opener.State]opener.State{opener.Added: opener.Missing, opener.Updated: opener.Outdated}[item.State], item.State)
	}
	return items
}

type installed struct {
	Items  []agents.Item `json:"items"`
	Opener []opener.Item `json:"opener,omitempty"`
	DryRun bool          `json:"dry_run,omitempty"`
	Notes  []string      `json:"notes,omitempty"`
}

func (r installed) Text() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, item := range r.Items {
		state, detail := string(item.State), item.Path
		if r.DryRun && item.State != agents.Current && item.State != agents.Edited {
			state = "would be " + state
		}
		if item.Error != nil {
			detail = item.Error.Message
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", item.Agent, item.Part, state, detail)
	}
	for _, item := range r.Opener {
		state := string(item.State)
		if r.DryRun && item.State != opener.Current {
			state = "would be " + state
		}
		fmt.Fprintf(table, "opener\t%s\t%s\t%s\n", item.Part, state, item.Path)
	}
	_ = table.Flush() // A builder takes every write.
	for _, item := range r.Items {
		if item.Preview != "" {
			fmt.Fprintf(&text, "\nMerged into %s:\n%s\n", item.Path, item.Preview)
		}
	}
	return strings.TrimSpace(text.String() + strings.Join(r.Notes, "\n"))
}
