package broker

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/secrets"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
)

// Call implements server.Engine. Nothing of a stored secret leaves with the outcome.
func (e engine) Call(ctx context.Context, caller session.Caller, call api.Call, files []*spool.File) (api.Outcome, []*spool.File) {
	return e.secrets.MaskOutcome(e.Runner.Call(ctx, caller, call, files))
}

func (b *Broker) secretHandlers() []session.Handler {
	return []session.Handler{
		session.Handle(api.SecretSet, func(_ *session.Call, p api.SecretSetParams) (api.SecretStored, error) { return b.setSecret(p) }),
		session.Handle(api.SecretList, func(c *session.Call, _ api.None) (api.SecretsResult, error) {
			return api.SecretsResult{Secrets: b.secrets.List(c.Caller.Name, c.Caller.MayManage())}, nil
		}),
		session.Handle(api.SecretRemove, func(_ *session.Call, p api.SecretName) (api.Done, error) {
			return api.Done{Message: "removed the secret " + p.Name}, b.secrets.Remove(p)
		}),
	}
}

func (b *Broker) setSecret(p api.SecretSetParams) (stored api.SecretStored, err error) {
	owners := slices.DeleteFunc(b.server.Store.Owners(), func(owner auth.Owner) bool { return p.Owner != "" && owner.Name != p.Owner })
	if len(owners) == 0 {
		return stored, fault.New(fault.InvalidParams, "there is no owner %.70q", p.Owner).WithHint("`tabwire owners` lists them.")
	}
	if stored.SecretInfo, err = b.secrets.Set(p); err != nil {
		return stored, err
	}
	isLocalSite := slices.ContainsFunc(stored.Sites, func(text string) bool {
		site, err := auth.ParsePattern(text)
		return err == nil && site.IsLoopback()
	})
	for _, owner := range owners {
		var revealing []string
		for _, scope := range owner.Identity().Scopes {
			if scope == auth.ScopeEval || scope == auth.ScopeCDP || (scope == auth.ScopeForward && isLocalSite) {
				revealing = append(revealing, string(scope))
			}
		}
		if owner.Name == auth.LocalOwner {
			stored.Warnings = append(stored.Warnings, "an agent on this machine has eval and cdp, and may be able to read "+b.home.Path(secrets.File))
		} else if len(revealing) > 0 {
			stored.Warnings = append(stored.Warnings, fmt.Sprintf("%s can read it once it is entered, with %s; connect it again with a narrower --scope", owner.Name, strings.Join(revealing, " or ")))
		}
	}
	return stored, nil
}
