package storage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"tabwire/broker/internal/jar"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// find returns the cookies at a place that have the name, or any name if that is empty.
func (s site) find(name string, at api.CookiePlace) ([]jar.Cookie, error) {
	all, err := s.jar().List()
	found := slices.DeleteFunc(all, func(k jar.Cookie) bool {
		return k.Name != cmp.Or(name, k.Name) || k.Domain != cmp.Or(at.Domain, k.Domain) || k.Path != cmp.Or(at.Path, k.Path)
	})
	if err == nil && name != "" && len(found) == 0 {
		err = fault.New(fault.NotFound, "%s has no cookie %q", s.jar().Host(), api.ShortURL(name)).WithHint("List them with `cookies`.")
	}
	return found, err
}

func listCookies(s site, _ api.None) (api.CookieList, error) {
	all, err := s.jar().List()
	list := api.CookieList{Cookies: []api.Cookie{}}
	for _, k := range all {
		shown := api.Cookie{
			Name: k.Name, Domain: k.Domain, Path: k.Path, Bytes: len(k.Value),
			HTTPOnly: k.HTTPOnly, Secure: k.Secure, SameSite: k.SameSiteWord(), Partitioned: k.PartitionKey != nil,
		}
		if k.ExpirationDate > 0 {
			shown.Expires = time.Unix(int64(k.ExpirationDate), 0).UTC()
		}
		list.Cookies = append(list.Cookies, shown)
	}
	return list, err
}

func getCookie(s site, p api.CookieName) (api.StoredValue, error) {
	if p.Name == "" {
		return api.StoredValue{}, fault.New(fault.InvalidParams, "the cookie's name is empty").WithHint("List them with `cookies`.")
	}
	found, err := s.find(p.Name, p.CookiePlace)
	if err != nil {
		return api.StoredValue{}, err
	}
	if len(found) > 1 {
		return api.StoredValue{}, fault.New(fault.Ambiguous, "%d cookies have that name", len(found)).WithHint("Give the `domain` or `path` that `cookies` lists.")
	}
	return api.StoredValue{Value: found[0].Value}, nil
}

func setCookie(s site, p api.CookiesSetParams) (api.Done, error) {
	k := jar.Cookie{
		Name: p.Name, Value: p.Value, Domain: strings.ToLower(cmp.Or(p.Domain, s.jar().Host())), Path: cmp.Or(p.Path, "/"),
		HTTPOnly: p.HTTPOnly, Secure: p.Secure, SameSite: jar.ChromeSameSite(p.SameSite),
	}
	if k.Domain != s.jar().Host() && !strings.HasPrefix(k.Domain, ".") {
		k.Domain = "." + k.Domain
	}
	if p.Name == "" || !strings.HasPrefix(k.Path, "/") {
		return api.Done{}, fault.New(fault.InvalidParams, "a cookie needs a name, and a path that starts with /")
	}
	if p.Lifetime != 0 {
		k.ExpirationDate = float64(time.Now().Add(p.Lifetime.Std()).UnixMilli()) / 1000
	}
	return api.Done{Message: fmt.Sprintf("set %q for %s%s", k.Name, k.Domain, k.Path)}, s.jar().Write(nil, []jar.Cookie{k})
}

func clearCookies(s site, p api.CookiesClearParams) (api.Done, error) {
	if p.All == (p.Name != "") {
		return api.Done{}, fault.New(fault.InvalidParams, "give a cookie's name, or `all`").WithHint("List them with `cookies`.")
	}
	found, err := s.find(p.Name, p.CookiePlace)
	if err != nil {
		return api.Done{}, err
	}
	return api.Done{Message: "removed " + api.Count(len(found), "cookie")}, s.jar().Write(found, nil)
}

func exportCookies(s site, p api.CookiesExportParams) (api.SavedFile, error) {
	write := s.cookieJar
	if p.Format == "header" {
		write = s.cookieHeader
	}
	text, err := write()
	if err != nil {
		return api.SavedFile{}, err
	}
	file, err := s.Files.Send(api.FileInfo{Path: p.File, Name: "cookies.txt", MIME: "text/plain", Private: true}, []byte(text))
	return api.SavedFile{File: file, Bytes: int64(len(text))}, err
}

func (s site) cookieJar() (string, error) {
	all, err := s.jar().List()
	word := map[bool]string{true: "TRUE", false: "FALSE"}
	var file strings.Builder
	file.WriteString("# Netscape HTTP Cookie File\n")
	for _, k := range all {
		if k.HTTPOnly {
			file.WriteString("#HttpOnly_")
		}
		fmt.Fprintf(&file, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n", k.Domain, word[strings.HasPrefix(k.Domain, ".")], k.Path, word[k.Secure], int64(k.ExpirationDate), k.Name, k.Value)
	}
	return file.String(), err
}

// cookieHeader asks Chrome, which knows what it would send to the page's URL.
func (s site) cookieHeader() (string, error) {
	type pair struct{ Name, Value, Path string }
	var sent struct{ Cookies []pair }
	err := s.main.Target.Send(s, "Network.getCookies", page.Params{"urls": []string{s.main.Slot.URL()}}, &sent)
	// Chrome lists them in no order. Of two with one name, a server expects that of the longer path first.
	slices.SortFunc(sent.Cookies, func(a, b pair) int { return cmp.Or(len(b.Path)-len(a.Path), strings.Compare(a.Name, b.Name)) })
	var pairs []string
	for _, k := range sent.Cookies {
		pairs = append(pairs, k.Name+"="+k.Value)
	}
	return "Cookie: " + strings.Join(pairs, "; ") + "\n", err
}
