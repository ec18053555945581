package recording

import (
	"maps"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/sheet"
)

// maxCalls bounds the steps of all rows together.
const maxCalls = 50_000

// Plan is a replay that has been checked from its first step to its last row.
type Plan struct {
	Recording
	Runs []Run
}

// Run is one pass through the steps.
type Run struct {
	// Row is the line of the CSV file, or 0.
	Row    int
	Values map[string]string
	Calls  []*api.Decoded
}

// Load reads and parses a recording. read returns a file of the agent's that is no larger than limit.
func Load(path string, read func(path string, limit int64) ([]byte, error)) (Recording, error) {
	content, err := read(path, MaxBytes)
	if err != nil {
		return Recording{}, err
	}
	r, err := Parse(content)
	if err != nil {
		return r, fault.From(err).Within("%s", path)
	}
	return r, nil
}

// NewPlan fills in the variables of every run. A row's cell comes before a given value.
func NewPlan(r Recording, p api.ReplayParams, read func(path string, limit int64) ([]byte, error)) (Plan, error) {
	plan, names := Plan{Recording: r}, r.Variables()
	given := map[string]string{}
	for _, pair := range p.Var {
		name := sheet.Key(pair.Key)
		if given[name] = pair.Value; !slices.Contains(names, name) {
			return plan, fault.New(fault.InvalidParams, "%s has no variable %.60q", p.Recording, pair.Key).WithHint("%s", listed(names))
		}
	}
	rows := []sheet.Record{{}}
	if p.CSV != "" {
		if len(names) == 0 {
			return plan, fault.New(fault.InvalidParams, "%s has no variables for the rows to fill", p.Recording).WithHint("%s", listed(names))
		}
		content, err := read(p.CSV, sheet.MaxBytes)
		if err != nil {
			return plan, err
		}
		if rows, err = sheet.Records(content, names, p.AllRows); err != nil {
			return plan, fault.From(err).Within("%s", p.CSV)
		}
	}
	if len(rows)*len(r.Steps) > maxCalls {
		return plan, fault.New(fault.TooLarge, "%d rows of %d steps are over the limit of %d steps in all", len(rows), len(r.Steps), maxCalls).WithHint("Split the CSV file.")
	}
	for _, row := range rows {
		run := Run{Row: row.Line, Values: maps.Clone(given)}
		maps.Copy(run.Values, row.Values)
		for _, step := range r.Steps {
			for _, name := range step.Variables() {
				if _, known := run.Values[name]; !known {
					return plan, fault.New(fault.InvalidParams, "%s: line %d: the variable %q has no value", p.Recording, step.Line, name).
						WithHint("Give `--var %s=VALUE` or a CSV column %s, or set %s.", name, name, EnvName(name))
				}
			}
			call, err := step.Call(run.Values)
			if err != nil {
				failure := sheet.AtLine(step.Line, "%s", plan.Mask(run, err.Error())).Within("%s", p.Recording).WithHint("Check the values of %s.", strings.Join(step.Variables(), ", "))
				if row.Line != 0 {
					failure = failure.Within("%s: line %d", p.CSV, row.Line)
				}
				return plan, failure
			}
			run.Calls = append(run.Calls, call)
		}
		plan.Runs = append(plan.Runs, run)
	}
	return plan, nil
}

func listed(names []string) string {
	if len(names) == 0 {
		return "Edit it, and put {{name}} in place of a value."
	}
	return "Its variables are " + strings.Join(names, ", ") + "."
}

// Mask puts each secret's variable in place of its value.
func (p Plan) Mask(run Run, text string) string {
	var pairs []string
	for _, name := range p.Secrets {
		if value := run.Values[sheet.Key(name)]; value != "" {
			quoted := string(encode(value))
			for _, spelling := range []string{value, quoted[1 : len(quoted)-1], fill("?{{v}}", inURL, map[string]string{"v": value})[1:]} {
				pairs = append(pairs, spelling, "{{"+name+"}}")
			}
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
