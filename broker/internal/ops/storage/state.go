package storage

import (
	"cmp"
	"encoding/json"
	"slices"

	"tabwire/broker/internal/jar"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	stateVersion = 1
	// maxStateBytes is more than Chrome lets one origin store.
	maxStateBytes  = 24 << 20
	maxNamedStates = 8
	// untilClosed is the expiry of a cookie that ends with the browser.
	untilClosed = -1
)

// state is Playwright's storage state, with a version and session storage added.
type state struct {
	Version int           `json:"version"`
	Cookies []savedCookie `json:"cookies"`
	Origins []savedOrigin `json:"origins"`
}

type savedCookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain"`
	Path     string  `json:"path"`
	Expires  float64 `json:"expires"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	SameSite string  `json:"sameSite,omitempty"`
	// Partition is Chrome's own key. Playwright's field of that kind is a string.
	Partition json.RawMessage `json:"chromePartition,omitempty"`
}

type savedOrigin struct {
	Origin  string       `json:"origin"`
	Local   []savedEntry `json:"localStorage"`
	Session []savedEntry `json:"sessionStorage"`
}

type savedEntry struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Terms implements session.Keepable.
func (state) Terms() page.KeepingTerms {
	return page.KeepingTerms{Noun: "state", Maker: "storage save", MaxCount: maxNamedStates, MaxBytes: maxNamedStates * maxStateBytes}
}

// Size implements session.Keepable.
func (saved state) Size() (size int) {
	for _, k := range saved.Cookies {
		size += len(k.Name) + len(k.Value)
	}
	for _, origin := range saved.Origins {
		for _, each := range slices.Concat(origin.Local, origin.Session) {
			size += len(each.Name) + len(each.Value)
		}
	}
	return size
}

func (s site) namedStates() *page.Named[state] {
	return page.State[page.Named[state]](s.Session)
}

func errNameOrFile() error {
	return fault.New(fault.InvalidParams, "give a name or a `file`, and not both").WithHint("A named state ends with the session; a file lasts.")
}

func save(s site, p api.StorageSaveParams) (api.OriginState, error) {
	if (p.Name == "") == (p.File == "") {
		return api.OriginState{}, errNameOrFile()
	}
	saved, err := s.capture()
	if err != nil {
		return api.OriginState{}, err
	}
	result := api.OriginState{Origin: s.origin, Cookies: len(saved.Cookies), Local: len(saved.Origins[0].Local), Session: len(saved.Origins[0].Session)}
	if p.File != "" {
		content, err := json.MarshalIndent(saved, "", "  ")
		if err == nil {
			result.File, err = s.Files.Send(api.FileInfo{Path: p.File, Name: "state.json", MIME: "application/json", Private: true}, content)
		}
		return result, err
	}
	return result, s.namedStates().Put(p.Name, saved)
}

func (s site) capture() (state, error) {
	var entries []entry
	cookies, err := s.jar().List()
	if err == nil {
		err = s.main.Call(library, "entries", &entries)
	}
	saved := state{Version: stateVersion, Cookies: []savedCookie{}}
	for _, k := range cookies {
		saved.Cookies = append(saved.Cookies, savedCookie{
			k.Name, k.Value, k.Domain, k.Path, cmp.Or(k.ExpirationDate, untilClosed), k.HTTPOnly, k.Secure, k.SameSiteWord(), k.PartitionKey,
		})
	}
	areas := map[string][]savedEntry{areaLocal: {}, areaSession: {}}
	for _, each := range entries {
		areas[each.Area] = append(areas[each.Area], savedEntry{each.Key, text(each.Value)})
	}
	saved.Origins = []savedOrigin{{s.origin, areas[areaLocal], areas[areaSession]}}
	return saved, err
}

func (s site) savedState(p api.StorageRestoreParams) (saved state, err error) {
	if (p.Name == "") == (p.File == "") {
		return saved, errNameOrFile()
	}
	if p.File != "" {
		content, err := s.Files.Read(p.File, maxStateBytes)
		if err != nil {
			return saved, err
		}
		// The decoder's own words could quote a secret.
		if json.Unmarshal(content, &saved) != nil || (saved.Cookies == nil && saved.Origins == nil) {
			return saved, fault.New(fault.InvalidFile, "%s is not a storage state", p.File).WithHint("Make one with `storage save --file`.")
		}
		if saved.Version > stateVersion {
			return saved, fault.New(fault.InvalidFile, "%s is from a newer tabwire", p.File).WithHint("Update tabwire on the browser's machine.")
		}
		return saved, nil
	}
	return s.namedStates().Get(p.Name)
}

func restore(s site, p api.StorageRestoreParams) (result api.OriginState, err error) {
	saved, err := s.savedState(p)
	if err != nil {
		return result, err
	}
	var cookies []jar.Cookie
	for _, k := range saved.Cookies {
		if s.jar().Takes(k.Domain) {
			cookies = append(cookies, jar.Cookie{
				Name: k.Name, Value: k.Value, Domain: k.Domain, Path: cmp.Or(k.Path, "/"), ExpirationDate: max(k.Expires, 0),
				HTTPOnly: k.HTTPOnly, Secure: k.Secure, SameSite: jar.ChromeSameSite(k.SameSite), PartitionKey: k.Partition,
			})
		}
	}
	var own savedOrigin
	if at := slices.IndexFunc(saved.Origins, func(each savedOrigin) bool { return each.Origin == s.origin }); at >= 0 {
		own = saved.Origins[at]
	} else if saved.Version > 0 || len(cookies) == 0 {
		// Playwright names no origin that has only cookies.
		return result, fault.New(fault.InvalidParams, "the state is not of %s, which the tab shows", s.origin).WithHint("Go to the origin that it was saved from first.")
	}

	changes, err := s.removals("", "")
	if err != nil {
		return result, err
	}
	for area, entries := range map[string][]savedEntry{areaLocal: own.Local, areaSession: own.Session} {
		for _, each := range entries {
			changes = append(changes, entry{area, each.Name, &each.Value})
		}
	}
	present, err := s.jar().List()
	if err != nil {
		return result, err
	}
	inverse, err := s.writeEntries(changes)
	if err != nil {
		return result, err
	}
	if err := s.jar().Write(present, cookies); err != nil {
		_, _ = s.writeEntries(inverse) // The session's end tries again.
		return result, err
	}
	return api.OriginState{Origin: s.origin, Cookies: len(cookies), Local: len(own.Local), Session: len(own.Session)}, nil
}
