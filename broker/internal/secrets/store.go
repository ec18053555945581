// Package secrets keeps the values that an agent can enter and never read, and masks them in all that leaves the broker.
package secrets

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"tabwire/auth"
	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/broker/api"
)

const (
	// File is the store, in the broker's home.
	File          = "secrets.json"
	formatVersion = 1

	maxSecrets = 200
	// A shorter value would be masked in every other word.
	minValueRunes = 4
	maxValueBytes = 8 << 10
	maxNameRunes  = 64
)

type secret struct {
	api.SecretInfo
	Value string `json:"value"`
}

// held is the store at one moment.
type held struct {
	Secrets []secret `json:"secrets"`

	// mask is nil while there are none.
	mask *masker
}

// Store is safe for concurrent use.
type Store struct {
	home    home.Home
	editing sync.Mutex
	now     atomic.Pointer[held]
}

// Open fails on a damaged file, since its values could then not be masked.
func Open(h home.Home) (*Store, error) {
	s, stored := &Store{home: h}, &held{}
	if err := h.Load(File, formatVersion, stored); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, each := range stored.Secrets {
		if err := each.check(); err != nil {
			return nil, fault.New(fault.InvalidFile, "%s is damaged: %w", h.Path(File), err).WithHint("Mend the file, or move it away and set the secrets again.")
		}
	}
	s.hold(stored.Secrets)
	return s, nil
}

func (s *Store) hold(secrets []secret) {
	var values []string
	for _, each := range secrets {
		values = append(values, each.Value)
	}
	s.now.Store(&held{Secrets: secrets, mask: newMasker(values)})
}

func (s secret) check() error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r)
	}
	switch {
	case s.Name == "" || utf8.RuneCountInString(s.Name) > maxNameRunes || strings.ContainsFunc(s.Name, isOdd):
		return fault.New(fault.InvalidParams, "a secret's name has up to %d letters, digits, dots, dashes and underscores", maxNameRunes).WithHint("Choose another name.")
	case utf8.RuneCountInString(strings.TrimSpace(s.Value)) < minValueRunes || len(s.Value) > maxValueBytes:
		return fault.New(fault.InvalidParams, "the value of %s must have from %d characters to %d KiB", s.Name, minValueRunes, maxValueBytes>>10).
			WithHint("Give it on stdin: `tabwire secret set %s --site SITE < FILE`.", s.Name)
	case strings.ContainsAny(s.Value, "\x00\uFFFD"):
		return fault.New(fault.InvalidParams, "the value of %s is not UTF-8 text", s.Name).WithHint("Save it as UTF-8, or type it.")
	case len(s.Sites) == 0 || slices.ContainsFunc(s.Sites, func(site string) bool { return strings.HasPrefix(site, "*") }):
		return fault.New(fault.InvalidParams, "%s needs a site of its own: on every site, an agent could enter it into a page that it wrote", s.Name).
			WithHint("Name the site that asks for it, as in --site example.com.")
	}
	return nil
}

func (s *Store) edit(change func([]secret) ([]secret, error)) error {
	s.editing.Lock()
	defer s.editing.Unlock()
	secrets, err := change(slices.Clone(s.now.Load().Secrets))
	if err == nil {
		err = s.home.Save(File, formatVersion, held{Secrets: secrets})
	}
	if err == nil {
		s.hold(secrets)
	}
	return err
}

func isNamed(name api.SecretName) func(secret) bool {
	return func(s secret) bool { return s.Name == name.Name && s.Owner == name.Owner }
}

// Set stores a secret, in the place of one with its name and owner.
func (s *Store) Set(p api.SecretSetParams) (api.SecretInfo, error) {
	sites, err := auth.CleanPatterns(p.Site)
	added := secret{api.SecretInfo{Name: p.Name, Sites: sites, Owner: p.Owner}, p.Value}
	if err = cmp.Or(err, added.check()); err != nil {
		return api.SecretInfo{}, err
	}
	return added.SecretInfo, s.edit(func(secrets []secret) ([]secret, error) {
		if secrets = slices.DeleteFunc(secrets, isNamed(p.SecretName)); len(secrets) >= maxSecrets {
			return nil, fault.New(fault.TooLarge, "the broker keeps at most %d secrets", maxSecrets).WithHint("Remove one with `tabwire secret remove`.")
		}
		return append(secrets, added), nil
	})
}

// Remove forgets one. With no owner given, that may be an owner's if no other has its name.
func (s *Store) Remove(name api.SecretName) error {
	return s.edit(func(secrets []secret) ([]secret, error) {
		namesakes := slices.DeleteFunc(slices.Clone(secrets), func(each secret) bool { return each.Name != name.Name })
		if name.Owner == "" && len(namesakes) == 1 {
			name.Owner = namesakes[0].Owner
		}
		if !slices.ContainsFunc(secrets, isNamed(name)) {
			return nil, fault.New(fault.UnknownHandle, "there is no secret %.70q for %s", name.Name, cmp.Or(name.Owner, "all owners")).
				WithHint("`tabwire secret list` shows them. One that is an owner's needs --owner.")
		}
		return slices.DeleteFunc(secrets, isNamed(name)), nil
	})
}

// RemoveOwner forgets an owner's, so that the next to take its name does not get them.
func (s *Store) RemoveOwner(owner string) error {
	isTheirs := func(each secret) bool { return each.Owner == owner }
	if !slices.ContainsFunc(s.now.Load().Secrets, isTheirs) {
		return nil
	}
	return s.edit(func(secrets []secret) ([]secret, error) { return slices.DeleteFunc(secrets, isTheirs), nil })
}

// List has those that an owner may enter, or with all every one.
func (s *Store) List(owner string, all bool) []api.SecretInfo {
	listed := []api.SecretInfo{}
	for _, each := range s.now.Load().Secrets {
		if all || each.Owner == "" || each.Owner == owner {
			listed = append(listed, each.SecretInfo)
		}
	}
	return listed
}

// find prefers an owner's own to one for all.
func (s *Store) find(owner, name string) (secret, error) {
	secrets := s.now.Load().Secrets
	for _, whose := range []string{owner, ""} {
		if at := slices.IndexFunc(secrets, isNamed(api.SecretName{Name: name, Owner: whose})); at >= 0 {
			return secrets[at], nil
		}
	}
	return secret{}, fault.New(fault.UnknownHandle, "you have no secret %.70q", name).
		WithHint("`secret list` shows yours. The person stores one on the browser's machine, with `tabwire secret set NAME --site SITE`.")
}

// Check says whether an owner has a secret of that name.
func (s *Store) Check(owner, name string) error {
	_, err := s.find(owner, name)
	return err
}

// ValueFor returns a secret that an owner may enter into a frame with that URL.
func (s *Store) ValueFor(owner, name, address string) (string, error) {
	found, err := s.find(owner, name)
	if err != nil {
		return "", err
	}
	site, ok := auth.SiteOf(address)
	if !ok || !site.Covered(found.Sites...) {
		return "", fault.New(fault.URLForbidden, "the secret %s is for %s, and the field is on %s", name, strings.Join(found.Sites, ", "), cmp.Or(api.OriginOf(address), "no site")).
			WithHint("Check that this is the real sign-in page. Only the person can allow a secret on another site.")
	}
	return found.Value, nil
}
