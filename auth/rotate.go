package auth

import (
	"slices"

	"tabwire/auth/fault"
)

// maxTokens bounds the tokens that rotations which never finished leave to one owner.
const maxTokens = 8

// NewToken makes a token. In a rotation the agent's machine does, so that only its hash is sent.
func NewToken() string { return tokenPrefix + NewSecret() }

// Rotate adds a token by its hash, with the expiry of those before it. With finish, it ends all the
// others. Two steps mean that a crash between them never leaves the owner with no token.
func (s *Store) Rotate(name, hash string, finish bool) error {
	if name == LocalOwner {
		return fault.New(fault.Unsupported, "the browser machine's own token never crosses a network").
			WithHint("To replace it, run `tabwire stop` and delete %s.", s.home.Path(localTokenFile))
	}
	if !isHash(hash) {
		return fault.New(fault.InvalidParams, "hash must be 64 lower-case hexadecimal digits").WithHint("Run `tabwire rotate`, which makes it.")
	}
	isNew := func(token Token) bool { return token.Hash == hash }
	return s.change(func(state *stored) error {
		at := state.index(name)
		if at < 0 {
			return NoSuchOwner(name)
		}
		tokens := slices.Clone(state.Owners[at].Tokens)
		held := slices.IndexFunc(tokens, isNew)
		switch {
		case held >= 0 && finish:
			tokens = tokens[held : held+1]
		case finish || slices.ContainsFunc(state.Owners, func(o Owner) bool { return slices.ContainsFunc(o.Tokens, isNew) }):
			return fault.New(fault.InvalidParams, "that token cannot be used").WithHint("Run `tabwire rotate` again.")
		case len(tokens) >= maxTokens:
			return fault.New(fault.RateLimited, "%d rotations were left unfinished", maxTokens-1).WithHint("Get a new invite, or attach again.")
		default:
			tokens = append(tokens, Token{Hash: hash, Expires: tokens[0].Expires})
		}
		state.Owners[at].Tokens = tokens
		return nil
	})
}
