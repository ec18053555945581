package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"
	"sync"
	"time"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

const (
	storeFile    = "owners.json"
	storeVersion = 1

	// InviteLifetime is long enough to switch terminals, and short enough that a pasted invite soon means nothing.
	InviteLifetime = 10 * time.Minute
	// spentInviteMemory is how long a dead invite is kept, to say why it no longer works.
	spentInviteMemory = 24 * time.Hour
	// maxInvites bounds the store against a script in a loop.
	maxInvites = 1000
)

// Terms is what a token allows.
type Terms struct {
	// Scopes is empty for all of them.
	Scopes []Scope  `json:"scopes,omitempty"`
	Sites  []string `json:"sites,omitempty"`
	// LifetimeSeconds is zero for a token that lasts until it is revoked.
	LifetimeSeconds int64 `json:"lifetime_seconds,omitempty"`
}

// Owner is one trusted place.
type Owner struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Terms
	// Tokens is a list so that an old token can overlap its successor.
	Tokens []Token `json:"tokens"`
}

// Token is what the broker keeps of a token.
type Token struct {
	Hash    string    `json:"hash"`
	Expires time.Time `json:"expires,omitzero"`
}

// Identity is the owner as the rest of the broker sees it.
func (o Owner) Identity() Identity {
	scopes := o.Scopes
	if len(scopes) == 0 {
		scopes = AllScopes
	}
	return Identity{ID: o.ID, Name: o.Name, Scopes: scopes, Sites: o.Sites}
}

type storedInvite struct {
	Hash  string `json:"hash"`
	Owner string `json:"owner"`
	Terms
	Expires time.Time `json:"expires"`
	Used    bool      `json:"used,omitempty"`
}

type stored struct {
	Owners  []Owner        `json:"owners"`
	Invites []storedInvite `json:"invites,omitempty"`
}

// Login is a checked token.
type Login struct {
	Identity
	// Valid ends when the token is revoked, replaced or expires. Its cause is the fault that says which.
	Valid context.Context
}

type liveToken struct {
	login   Login
	expires time.Time
	end     context.CancelCauseFunc
}

// Store holds a broker's owners and invites. Only the process that holds the broker's lock opens it.
// It is safe for concurrent use.
type Store struct {
	home home.Home
	now  func() time.Time

	// writeMu orders changes. mu is never held across the disk, so a check never waits for it.
	writeMu sync.Mutex
	mu      sync.RWMutex
	state   stored
	live    map[string]*liveToken
}

// OpenStore reads the home's owners, and makes sure that `local` is among them with its token on disk.
func OpenStore(h home.Home) (*Store, error) {
	s := &Store{home: h, now: time.Now}
	var state stored
	if err := h.Load(storeFile, storeVersion, &state); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if name, damaged := state.firstDamaged(); damaged {
		return nil, fault.New(fault.InvalidFile, "%s is damaged: the entry for %.70q lacks its id or a whole hash", h.Path(storeFile), name).
			WithHint("Remove that entry, and attach or invite its machine again.")
	}
	s.adopt(state)
	token, err := LocalToken(h)
	if err != nil && !fault.Is(err, fault.InvalidFile) {
		return nil, err
	}
	if login, err := s.Check(token); err == nil && login.Name == LocalOwner {
		return s, nil
	}
	if token, err = s.Issue(LocalOwner, Terms{}); err != nil {
		return nil, err
	}
	return s, h.WriteFile(localTokenFile, []byte(token+"\n"))
}

// Check returns who a token stands for.
func (s *Store) Check(token string) (Login, error) {
	if token == "" {
		return Login{}, fault.New(fault.Unauthorized, "no token was given")
	}
	return s.CheckHash(Hash(token))
}

// CheckHash is Check by a token's hash. It proves nothing of who asks, and serves to learn whether a token is still good.
func (s *Store) CheckHash(hash string) (Login, error) {
	s.mu.RLock()
	token := s.live[hash]
	s.mu.RUnlock()
	if token == nil {
		return Login{}, fault.New(fault.Unauthorized, "the broker does not know this token: it is wrong, revoked or replaced")
	}
	// Timers stand still while a laptop sleeps, so the clock has the last word.
	if !token.expires.IsZero() && !s.now().Before(token.expires) {
		token.end(expiredError(token.login.Name))
	}
	if token.login.Valid.Err() != nil {
		return Login{}, context.Cause(token.login.Valid)
	}
	return token.login, nil
}

// Owners lists the owners, oldest first.
func (s *Store) Owners() []Owner {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Clone(s.state.Owners)
}

// Owner finds an owner by name.
func (s *Store) Owner(name string) (Owner, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if at := s.state.index(name); at >= 0 {
		return s.state.Owners[at], true
	}
	return Owner{}, false
}

// Issue returns a new token for the named owner, and ends its earlier ones. An owner that exists keeps its id, and so its grants.
func (s *Store) Issue(name string, terms Terms) (token string, err error) {
	err = s.change(func(state *stored) error {
		token = state.issue(name, terms, s.now())
		return nil
	})
	return token, err
}

// Invite returns a secret that Redeem trades for a token, once, within InviteLifetime.
func (s *Store) Invite(name string, terms Terms) (secret string, expires time.Time, err error) {
	if err := CheckName(name); err != nil {
		return "", time.Time{}, err
	}
	secret, expires = NewSecret(), stamp(s.now().Add(InviteLifetime))
	return secret, expires, s.change(func(state *stored) error {
		state.Invites = append(state.Invites, storedInvite{Hash: Hash(secret), Owner: name, Terms: terms, Expires: expires})
		state.Invites = state.Invites[max(len(state.Invites)-maxInvites, 0):]
		return nil
	})
}

// CheckInvite reports whether Redeem would take the secret, and changes nothing.
func (s *Store) CheckInvite(secret string) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, err := s.state.openInvite(secret, s.now())
	return err
}

// Redeem spends an invite, and returns its owner's name and new token.
func (s *Store) Redeem(secret string) (name, token string, err error) {
	err = s.change(func(state *stored) error {
		invite, err := state.openInvite(secret, s.now())
		if err != nil {
			return err
		}
		invite.Used = true
		name, token = invite.Owner, state.issue(invite.Owner, invite.Terms, s.now())
		return nil
	})
	return name, token, err
}

// Revoke removes an owner with its tokens and open invites. For one that was only invited, the result has no id.
func (s *Store) Revoke(name string) (revoked Owner, err error) {
	if name == LocalOwner {
		return Owner{}, fault.New(fault.InvalidParams, "the owner %q cannot be revoked", name).
			WithHint("To replace its token, run `tabwire stop` and delete %s.", s.home.Path(localTokenFile))
	}
	err = s.change(func(state *stored) error {
		invited := slices.ContainsFunc(state.Invites, func(i storedInvite) bool { return i.Owner == name && !i.Used })
		state.Invites = slices.DeleteFunc(state.Invites, func(i storedInvite) bool { return i.Owner == name })
		if at := state.index(name); at >= 0 {
			revoked = state.Owners[at]
			state.Owners = slices.Delete(state.Owners, at, at+1)
		} else if !invited {
			return NoSuchOwner(name)
		}
		return nil
	})
	return revoked, err
}

// NoSuchOwner is the error for a name that no owner has.
func NoSuchOwner(name string) error {
	return fault.New(fault.UnknownHandle, "there is no owner %.70q", name).WithHint("List them with `tabwire owners`.")
}

// change applies edit to a copy, and adopts that only once it is on disk.
func (s *Store) change(edit func(*stored) error) error {
	s.writeMu.Lock()
	defer s.writeMu.Unlock()
	state := stored{Owners: slices.Clone(s.state.Owners), Invites: slices.Clone(s.state.Invites)}
	state.Invites = slices.DeleteFunc(state.Invites, func(i storedInvite) bool { return s.now().Sub(i.Expires) > spentInviteMemory })
	if err := edit(&state); err != nil {
		return err
	}
	if err := s.home.Save(storeFile, storeVersion, state); err != nil {
		return err
	}
	s.adopt(state)
	return nil
}

// adopt makes state the truth, and ends every token that is not in it.
func (s *Store) adopt(state stored) {
	s.mu.Lock()
	defer s.mu.Unlock()
	live := map[string]*liveToken{}
	for _, owner := range state.Owners {
		for _, token := range owner.Tokens {
			if live[token.Hash] = s.live[token.Hash]; live[token.Hash] == nil {
				live[token.Hash] = s.enliven(owner, token)
			}
		}
	}
	for hash, old := range s.live {
		switch name := old.login.Name; {
		case live[hash] != nil:
		case state.index(name) >= 0:
			old.end(fault.New(fault.Unauthorized, "the token of %q was replaced by a newer one", name))
		default:
			old.end(fault.New(fault.Unauthorized, "the owner %q was revoked", name))
		}
	}
	s.state, s.live = state, live
}

func (s *Store) enliven(owner Owner, token Token) *liveToken {
	valid, end := context.WithCancelCause(context.Background())
	if !token.Expires.IsZero() {
		timer := time.AfterFunc(token.Expires.Sub(s.now()), func() { end(expiredError(owner.Name)) })
		context.AfterFunc(valid, func() { timer.Stop() })
	}
	return &liveToken{login: Login{Identity: owner.Identity(), Valid: valid}, expires: token.Expires, end: end}
}

func (s *stored) firstDamaged() (name string, found bool) {
	for _, owner := range s.Owners {
		if owner.ID == "" || slices.ContainsFunc(owner.Tokens, func(t Token) bool { return !isHash(t.Hash) }) {
			return owner.Name, true
		}
	}
	for _, invite := range s.Invites {
		if !isHash(invite.Hash) {
			return invite.Owner, true
		}
	}
	return "", false
}

func (s *stored) index(name string) int {
	return slices.IndexFunc(s.Owners, func(o Owner) bool { return o.Name == name })
}

func (s *stored) issue(name string, terms Terms, now time.Time) string {
	at := s.index(name)
	if at < 0 {
		at = len(s.Owners)
		s.Owners = append(s.Owners, Owner{ID: rand.Text(), Name: name, Created: stamp(now)})
	}
	token := NewToken()
	kept := Token{Hash: Hash(token)}
	if terms.LifetimeSeconds > 0 {
		kept.Expires = now.Add(time.Duration(terms.LifetimeSeconds) * time.Second).UTC().Truncate(time.Millisecond)
	}
	s.Owners[at].Terms, s.Owners[at].Tokens = terms, []Token{kept}
	return token
}

func (s *stored) openInvite(secret string, now time.Time) (*storedInvite, error) {
	hash := Hash(secret)
	at := slices.IndexFunc(s.Invites, func(i storedInvite) bool { return i.Hash == hash })
	switch {
	case at < 0:
		return nil, fault.New(fault.InvalidInvite, "the broker does not know this invite")
	case s.Invites[at].Used:
		return nil, fault.New(fault.InvalidInvite, "the invite was already used")
	case !now.Before(s.Invites[at].Expires):
		return nil, fault.New(fault.InvalidInvite, "the invite has expired: one lasts %d minutes", int(InviteLifetime.Minutes()))
	}
	return &s.Invites[at], nil
}

func expiredError(name string) error {
	return fault.New(fault.Unauthorized, "the token of %q has expired", name)
}

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
