package server

import (
	"slices"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// TermsOf checks what a request asks of a new token.
func TermsOf(p api.TokenTerms) (auth.Terms, error) {
	if p.Lifetime != 0 && p.Lifetime.Std() < time.Second {
		return auth.Terms{}, fault.New(fault.InvalidParams, "lifetime must be at least 1s; a bare number is milliseconds")
	}
	sites, err := auth.CleanPatterns(p.Site)
	if err != nil {
		return auth.Terms{}, err
	}
	terms := auth.Terms{Sites: sites, LifetimeSeconds: int64(p.Lifetime.Std().Seconds())}
	for _, scope := range p.Scope {
		if !slices.Contains(auth.AllScopes, auth.Scope(scope)) {
			return auth.Terms{}, fault.New(fault.InvalidParams, "there is no scope %.40q", scope).WithHint("The scopes are %v.", auth.AllScopes)
		}
		if !slices.Contains(terms.Scopes, auth.Scope(scope)) {
			terms.Scopes = append(terms.Scopes, auth.Scope(scope))
		}
	}
	return terms, nil
}
