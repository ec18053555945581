package runner

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/internal/session"
)

// maxPolicyBytes leaves room for many comments.
const maxPolicyBytes = 256 << 10

// policyFile holds the parsed policy, so that a check never touches the disk.
type policyFile struct {
	home    home.Home
	editing sync.Mutex
	current atomic.Pointer[loadedPolicy]
}

type loadedPolicy struct {
	text  string
	rules auth.Policy
	// err closes every site.
	err    error
	serial int
}

// reload reads the file again. With edit, it first changes it, and has the person asked even if they said no before.
func (f *policyFile) reload(edit func(*loadedPolicy) (string, error)) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	loaded := f.read(f.current.Load())
	f.current.Store(loaded)
	if edit == nil || loaded.err != nil {
		return loaded.err
	}
	text, err := edit(loaded)
	if err != nil {
		return err
	}
	rules, err := auth.ParsePolicy(text)
	if err != nil {
		return fault.New(fault.TooLarge, "a policy has at most %d rules", auth.MaxRules).WithHint("Remove some; a host covers its subdomains.")
	}
	if err := f.home.WriteFile(auth.PolicyFile, []byte(text)); err != nil {
		return err
	}
	f.current.Store(&loadedPolicy{text: text, rules: rules, serial: loaded.serial + 1})
	return nil
}

func (f *policyFile) read(before *loadedPolicy) *loadedPolicy {
	var content []byte
	file, err := os.Open(f.home.Path(auth.PolicyFile))
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxPolicyBytes+1))
	}
	loaded := &loadedPolicy{text: string(content), serial: before.serial + 1}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		loaded.serial, loaded.err = before.serial, fault.New(fault.InvalidFile, "cannot read %s: %w", auth.PolicyFile, errors.Unwrap(err))
	case len(content) > maxPolicyBytes:
		loaded.serial, loaded.err = before.serial, fault.New(fault.InvalidFile, "%s is over %d KiB", auth.PolicyFile, maxPolicyBytes>>10)
	case loaded.text == before.text && before.rules != nil:
		return before
	default:
		if loaded.rules, loaded.err = auth.ParsePolicy(loaded.text); loaded.err != nil {
			loaded.serial = before.serial
		}
	}
	return loaded
}

func (r *Runner) policyHandlers() []session.Handler {
	edit := func(effect string) func(*session.Call, api.PolicyParams) (api.PolicyResult, error) {
		return func(c *session.Call, p api.PolicyParams) (api.PolicyResult, error) {
			return r.applyPolicy(c, func(now *loadedPolicy) (string, error) { return editRules(now, effect, p) })
		}
	}
	return []session.Handler{
		session.Handle(api.Policy, func(c *session.Call, _ api.None) (api.PolicyResult, error) { return r.applyPolicy(c, nil) }),
		session.Handle(api.PolicyAllow, edit(auth.Allow)),
		session.Handle(api.PolicyDeny, edit(auth.Deny)),
		session.Handle(api.PolicyRemove, edit("")),
	}
}

// editRules adds rules of an effect, or with none removes them. An allow takes the place of the same
// site's deny. A deny leaves an allow, since a list that lost its last entry would open every site.
func editRules(now *loadedPolicy, effect string, p api.PolicyParams) (string, error) {
	var add, drop []auth.Rule
	for _, site := range p.Site {
		deny, err := auth.NewRule(auth.Deny, site, p.Owner)
		if err != nil {
			return "", err
		}
		allow := deny
		allow.Effect = auth.Allow
		switch {
		case effect == auth.Deny:
			add = append(add, deny)
		case effect == auth.Allow:
			add, drop = append(add, allow), append(drop, deny)
		case slices.Contains(now.rules, allow) || slices.Contains(now.rules, deny):
			drop = append(drop, allow, deny)
		default:
			return "", fault.New(fault.InvalidParams, "no rule names %s", strings.TrimPrefix(deny.String(), auth.Deny+" ")).
				WithHint("`tabwire policy` lists the rules. One that is for an owner needs --owner.")
		}
	}
	return auth.EditPolicy(now.text, func(rule auth.Rule) bool { return slices.Contains(drop, rule) }, add...), nil
}

// applyPolicy returns once every connected browser has been told.
func (r *Runner) applyPolicy(c *session.Call, edit func(*loadedPolicy) (string, error)) (api.PolicyResult, error) {
	if err := r.policy.reload(edit); err != nil {
		return api.PolicyResult{}, err
	}
	state := r.refreshState()
	result := api.PolicyResult{File: r.config.Home.Path(auth.PolicyFile), Rules: state.Policy}
	for _, rule := range rulesForNobody(result.Rules, state.Owners) {
		if !slices.Contains(result.UnknownOwners, rule.Owner) {
			result.UnknownOwners = append(result.UnknownOwners, rule.Owner)
		}
	}
	for _, browser := range r.config.Hub.Browsers() {
		if err := sendState(c, browser, state); err != nil {
			return result, fault.From(err).Within("the policy is saved, but %s has not taken it", browser.Name)
		}
		if access := browser.Access(); !slices.Equal(access.Policy, result.Rules) {
			result.Unconfirmed = append(result.Unconfirmed, api.UnconfirmedPolicy{Browser: browser.Name, Rules: access.Policy, Waiting: access.Loosening})
		}
	}
	return result, nil
}
