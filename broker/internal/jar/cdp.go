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

// Names reports whether Network.deleteCookies would take that cookie.
func (p CookieParam) Names(k Cookie) bool {
	return k.Name == p.Name && k.Domain == p.Host() && k.Path == cmp.Or(p.Path, k.Path) && (k.PartitionKey == nil) == (p.PartitionKey == nil)
}

// AsCDP is the cookie as Network.getCookies has it.
func (k Cookie) AsCDP() map[string]any {
	described := map[string]any{
		"name": k.Name, "value": k.Value, "domain": k.Domain, "path": k.Path, "expires": cmp.Or(k.ExpirationDate, -1), "size": len(k.Name + k.Value),
		"httpOnly": k.HTTPOnly, "secure": k.Secure, "session": k.ExpirationDate == 0, "priority": "Medium", "sourceScheme": "Unset", "sourcePort": -1,
	}
	if word := k.SameSiteWord(); word != "" {
		described["sameSite"] = word
	}
	if k.PartitionKey != nil {
		described["partitionKey"] = k.PartitionKey
	}
	return described
}
