package jar

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"
)

// CookieParam is a cookie as CDP's commands name it.
type CookieParam struct {
	Name, Value, URL, Domain, Path, SameSite string
	Secure, HTTPOnly                         bool
	// Expires is negative or absent for a cookie that ends with the browser.
	Expires      *float64
	PartitionKey json.RawMessage
}

// Host is the cookie's domain, or else its URL's host. A leading dot takes in the hosts below.
func (p CookieParam) Host() string {
	if address, err := url.Parse(p.URL); p.Domain == "" && err == nil {
		return strings.ToLower(strings.TrimSuffix(address.Host, ":"+address.Port()))
	}
	return strings.ToLower(p.Domain)
}

func (p CookieParam) cookie() Cookie {
	k := Cookie{
		Name: p.Name, Value: p.Value, Domain: p.Host(), Path: p.Path, HTTPOnly: p.HTTPOnly,
		Secure: p.Secure || strings.HasPrefix(p.URL, "https:"), SameSite: ChromeSameSite(p.SameSite), PartitionKey: p.PartitionKey,
	}
	if address, err := url.Parse(p.URL); k.Path == "" && err == nil {
		k.Path = cmp.Or(address.Path[:max(strings.LastIndex(address.Path, "/"), 0)], "/")
	}
	if p.Expires != nil {
		k.ExpirationDate = max(*p.Expires, 0)
	}
	return k
}

// URLs lists addresses that between them are sent every cookie of the jar.
func (j Jar) URLs() ([]string, error) {
	all, err := j.List()
	var urls []string
	for _, k := range all {
		origin := j.Origin
		if k.Secure {
			origin = strings.Replace(origin, "http:", "https:", 1)
		}
		urls = append(urls, origin+k.Path)
	}
	slices.Sort(urls)
	return slices.Compact(urls), err
}

// Set writes every cookie or none. One that has expired removes its namesake.
func (j Jar) Set(given []CookieParam) error {
	var remove, set []Cookie
	for _, p := range given {
		if p.Expires != nil && *p.Expires >= 0 && *p.Expires <= float64(time.Now().Unix()) {
			remove = append(remove, p.cookie())
		} else {
			set = append(set, p.cookie())
		}
	}
	return j.Write(remove, set)
}

// Delete removes the cookies that Network.deleteCookies would, or for nil all.
func (j Jar) Delete(named *CookieParam) error {
	all, err := j.List()
	if err != nil {
		return err
	}
	return j.Write(slices.DeleteFunc(all, func(k Cookie) bool {
		return named != nil && (k.Name != named.Name || k.Domain != named.Host() || k.Path != cmp.Or(named.Path, k.Path) ||
			(k.PartitionKey == nil) != (named.PartitionKey == nil))
	}), nil)
}
