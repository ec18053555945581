package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

// Part is one of the two things that an agent is given.
type Part string

// The parts.
const (
	Server Part = "mcp"
	Skill  Part = "skill"
)

// State is how a part stands, or what was done to it.
type State string

// The states.
const (
	Missing  State = "missing"
	Current  State = "current"
	Outdated State = "outdated"
	// Edited is a skill that the person has made their own. It is left alone.
	Edited State = "edited"
	// Broken is a config that cannot be read or edited.
	Broken State = "broken"

	Added   State = "added"
	Updated State = "updated"
	Removed State = "removed"
)

// Item is one part of one agent.
type Item struct {
	Agent string `json:"agent"`
	Part  Part   `json:"part"`
	Path  string `json:"path"`
	State State  `json:"state"`
	// Preview is what a dry run would put into a config.
	Preview string       `json:"preview,omitempty"`
	Error   *fault.Error `json:"error,omitempty"`
}

// step is an item, and the change that it needs, if any.
type step struct {
	Item
	record  record
	preview string
	// folder must exist before apply.
	folder       string
	check, apply func() error
}

func newStep(r record) *step {
	return &step{Item: Item{Agent: r.Agent, Part: r.Part, Path: r.Path}, record: r, check: func() error { return nil }}
}

// Request says which parts of which agents are meant.
type Request struct {
	Home    home.Home
	Machine Machine
	Agents  []Agent
	// Only narrows it to one part.
	Only Part
	// Project is the project's folder, or "" for the user's own configs.
	Project string
	Launch  Launch
	DryRun  bool
}

func (r Request) records(agent Agent) (records []record) {
	config, skill := agent.locate(r.Machine, r.Project)
	if r.Only != Skill && config != "" {
		records = append(records, record{Agent: agent.Name, Part: Server, Project: r.Project, Path: config})
	}
	if r.Only != Server {
		records = append(records, record{Agent: agent.Name, Part: Skill, Project: r.Project, Path: skill})
	}
	return records
}

func (r Request) plan() (steps []*step) {
	for _, agent := range r.Agents {
		for _, record := range r.records(agent) {
			s := newStep(record)
			var err error
			if s.Part == Server {
				err = agent.planServer(s, r.Launch)
			} else {
				err = planSkill(s)
			}
			if err != nil {
				s.State, s.Error = Broken, fault.From(err)
			}
			steps = append(steps, s)
		}
	}
	return steps
}

// Status tells how each part stands.
func (r Request) Status() []Item {
	items := []Item{}
	for _, s := range r.plan() {
		items = append(items, s.Item)
	}
	return items
}

// Notes tells what the person has to know or do after Install.
func (r Request) Notes() (notes []string) {
	for _, agent := range r.Agents {
		switch {
		case r.Only == Skill:
		case agent.note != "":
			notes = append(notes, agent.note)
		case r.Project == "":
		case len(agent.project.configs) == 0:
			notes = append(notes, fmt.Sprintf("For %s the server is registered only per user: tabwire install %s --only mcp", agent.Title, agent.Name))
		case agent.projectNote != "":
			notes = append(notes, agent.projectNote)
		}
	}
	return notes
}

// Install adds or updates each part. It checks every file before it writes the first.
func (r Request) Install(ctx context.Context) ([]Item, error) {
	items := []Item{}
	err := withLedger(ctx, r.Home, r.DryRun, func(l *ledger) error {
		steps := r.plan()
		for _, s := range steps {
			if s.Error != nil {
				return s.Error
			}
			if err := s.check(); err != nil {
				return err
			}
		}
		for _, s := range steps {
			if r.DryRun {
				s.Preview = s.preview
			} else if s.apply != nil {
				if err := l.makeFolder(s.folder); err != nil {
					return err
				}
				if err := s.apply(); err != nil {
					return err
				}
			}
			l.note(s.record)
			s.State = cmp.Or(map[State]State{Missing: Added, Outdated: Updated}[s.State], s.State)
			items = append(items, s.Item)
		}
		return nil
	})
	return items, err
}

// Remove takes out the request's parts, whoever put them there.
func (r Request) Remove(ctx context.Context) ([]Item, error) {
	return r.remove(ctx, func(l *ledger) (records []record) {
		for _, agent := range r.Agents {
			for _, wanted := range r.records(agent) {
				if at := slices.IndexFunc(l.Records, wanted.is); at >= 0 {
					wanted = l.Records[at]
				}
				records = append(records, wanted)
			}
		}
		return records
	})
}

// RemoveAll takes out every part that this home installed, in every project.
func (r Request) RemoveAll(ctx context.Context) ([]Item, error) {
	return r.remove(ctx, func(l *ledger) []record { return slices.Clone(l.Records) })
}

// remove goes on past a file that it cannot edit, keeps that one in the ledger, and returns the first such failure.
func (r Request) remove(ctx context.Context, choose func(*ledger) []record) ([]Item, error) {
	items := []Item{}
	err := withLedger(ctx, r.Home, r.DryRun, func(l *ledger) (failure error) {
		for _, chosen := range choose(l) {
			s := newStep(chosen)
			isShared := slices.ContainsFunc(l.Records, func(other record) bool { return other.Path == chosen.Path && !other.is(chosen) })
			if !isShared {
				if err := s.undo(r.DryRun); err != nil {
					failure = cmp.Or(failure, err)
					continue
				}
			}
			l.Records = slices.DeleteFunc(l.Records, chosen.is)
			if s.State == Removed {
				items = append(items, s.Item)
			}
		}
		if !r.DryRun {
			l.pruneFolders()
		}
		return failure
	})
	return items, err
}

func (s *step) undo(dryRun bool) error {
	found, err := Find([]string{s.Agent})
	if err != nil {
		return fault.New(fault.VersionMismatch, "a newer tabwire wrote to %s", s.Path).WithHint("Uninstall with that one.")
	}
	if s.Part == Server {
		err = found[0].planServerRemoval(s)
	} else {
		err = planSkillRemoval(s)
	}
	if err != nil || s.apply == nil {
		return err
	}
	s.State = Removed
	if err := s.check(); err != nil || dryRun {
		return err
	}
	return s.apply()
}
