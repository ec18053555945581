package runner

import (
	"fmt"
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/place"
	"tabwire/bridge"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// withHealth adds to a status what is wrong on the browser's machine though calls go through.
func (r *Runner) withHealth(status session.Handler) session.Handler {
	return session.Handler{Op: status.Op, Run: func(c *session.Call) (api.Result, error) {
		answer, err := status.Run(c)
		result, ok := answer.(api.StatusResult)
		if !ok {
			return answer, err
		}
		result.LostLogLines, result.LogError = r.audit.Losses()
		if place.ThisJob().EndsWithStarter() {
			result.Warnings = append(result.Warnings, "the broker will end with the program that started it, which Windows does not let it outlive; "+
				"run `tabwire service install` in a terminal on that machine")
		}
		// The policy names other owners.
		if c.Caller.MayManage() {
			result.Warnings = append(result.Warnings, r.policyWarnings()...)
		}
		return result, err
	}}
}

func (r *Runner) policyWarnings() (warnings []string) {
	if err := r.policy.reload(nil); err != nil {
		return []string{"every site is closed until this is mended: " + err.Error()}
	}
	owners := r.config.Owners()
	for _, rule := range rulesForNobody(r.policy.current.Load().rules, owners) {
		warning := fmt.Sprintf("%s has `%s`, and there is no owner %s", auth.PolicyFile, rule, rule.Owner)
		var names []string
		for _, owner := range owners {
			names = append(names, owner.Name)
		}
		if near := api.Nearest(rule.Owner, names); near != "" {
			warning += "; did you mean " + near + "?"
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// rulesForNobody lists the rules that name an owner which does not exist.
func rulesForNobody(policy auth.Policy, owners []bridge.Owner) auth.Policy {
	return slices.DeleteFunc(slices.Clone(policy), func(rule auth.Rule) bool {
		return rule.Owner == "" || slices.ContainsFunc(owners, func(o bridge.Owner) bool { return strings.EqualFold(o.Name, rule.Owner) })
	})
}
