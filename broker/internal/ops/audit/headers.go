package audit

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const minHSTS = 180 * 24 * time.Hour

// load returns the requests of the page as it stands, its document first, less those that policy withholds.
func (r *run) load() ([]page.LoggedRequest, error) {
	if err := r.Tab.Activity.RequireRequests(); err != nil {
		return nil, err
	}
	document, found := r.Tab.Activity.Document()
	if !found {
		return nil, fault.New(fault.NotFound, "this session did not see the page load").WithHint("Run `reload` first.")
	}
	rest := r.Tab.Activity.Requests.Since(document.Seq)
	if made := rest.Cursor - document.Seq; made > page.MaxRequests {
		r.Session.Note(fmt.Sprintf("only the document and the last %d of the page's %d requests were audited", page.MaxRequests, made))
	}
	return slices.DeleteFunc(slices.Insert(rest.Entries, 0, document), func(other page.LoggedRequest) bool { return api.OriginOf(other.URL) == "" }), nil
}

func (r *run) document() (page.LoggedRequest, error) {
	requests, err := r.load()
	if err == nil && len(requests) == 0 {
		err = fault.New(fault.Unsupported, "the page did not come from a server").WithHint("Load an http or https page.")
	}
	if err != nil {
		return page.LoggedRequest{}, err
	}
	return requests[0], nil
}

func valuesOf(headers page.Headers, name string) (values []string) {
	for _, header := range headers {
		if strings.EqualFold(header.Name, name) {
			values = append(values, header.Value)
		}
	}
	return values
}

// directive finds a name in a header such as Cache-Control, and returns what follows its "=".
func directive(headers page.Headers, header, name string) (value string, found bool) {
	text := strings.ToLower(strings.Join(valuesOf(headers, header), ","))
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || r == ';' }) {
		if key, value, _ := strings.Cut(part, "="); strings.TrimSpace(key) == name {
			return strings.Trim(value, `" `), true
		}
	}
	return "", false
}

func maxAge(headers page.Headers, header string) (age time.Duration, found bool) {
	value, found := directive(headers, header, "max-age")
	seconds, _ := strconv.ParseInt(value, 10, 32) // Too large a number gives the largest, and nonsense zero.
	return time.Duration(seconds) * time.Second, found
}

func checkSEO(r *run) error {
	var reading struct {
		Findings []api.Finding
		Facts    [][]string
	}
	if err := r.main.Call("audit/seo.js", "check", &reading); err != nil {
		return err
	}
	r.take(reading.Findings...)
	r.table("What a search engine reads", reading.Facts, "Tag", "Value")
	r.Summary = "markup only, since this session did not see the page load"
	if document, err := r.document(); err == nil {
		r.Summary = "markup and headers"
		if robots := strings.ToLower(strings.Join(valuesOf(document.ResponseHeaders, "x-robots-tag"), ",")); strings.Contains(robots, "noindex") || robots == "none" {
			r.find("noindex", "by X-Robots-Tag")
		}
		if document.Status >= http.StatusBadRequest {
			r.find("http-status", "%d", document.Status)
		}
	}
	return nil
}

func checkSecurity(r *run) error {
	document, err := r.document()
	if err != nil {
		return err
	}
	var markup struct {
		Findings []api.Finding
		Secure   bool
		Policies []string
		Referrer string
	}
	if err := r.main.Call("audit/security.js", "check", &markup); err != nil {
		return err
	}
	r.take(markup.Findings...)
	headers := document.ResponseHeaders
	r.Summary = "the document's headers"
	switch age, _ := maxAge(headers, "strict-transport-security"); {
	case !markup.Secure:
		r.find("https", "")
	case !strings.HasPrefix(document.URL, "https:"):
		r.Summary += "; HTTPS and HSTS are not asked of a local server"
	case age < minHSTS:
		r.find("hsts", "%s", headers.Get("strict-transport-security"))
	}
	sent := parsePolicies(valuesOf(headers, "content-security-policy"))
	checkScriptPolicy(r, slices.Concat(sent, parsePolicies(markup.Policies)))
	limitsFraming := func(p policy) bool { return p["frame-ancestors"] != nil && !slices.Contains(p["frame-ancestors"], "*") }
	if option := strings.ToLower(headers.Get("x-frame-options")); option != "deny" && option != "sameorigin" && !slices.ContainsFunc(sent, limitsFraming) {
		r.find("framing", "")
	}
	if _, set := directive(headers, "x-content-type-options", "nosniff"); !set {
		r.find("nosniff", "")
	}
	// With no policy, browsers send other sites only the origin.
	referrer := strings.ToLower(cmp.Or(markup.Referrer, headers.Get("referrer-policy")))
	if strings.HasSuffix(referrer, "unsafe-url") || strings.HasSuffix(referrer, "no-referrer-when-downgrade") {
		r.find("referrer-policy", "%s", referrer)
	}
	if headers.Get("access-control-allow-origin") == "*" {
		r.find("cors", "Access-Control-Allow-Origin: *")
	}
	for _, name := range []string{"Server", "X-Powered-By", "X-AspNet-Version"} {
		if value := headers.Get(name); value != "" && (name != "Server" || strings.Contains(value, "/")) {
			r.find("version-disclosed", "%s: %s", name, value)
		}
	}
	var rows [][]string
	for _, name := range []string{
		"Content-Security-Policy", "Strict-Transport-Security", "X-Frame-Options", "X-Content-Type-Options", "Referrer-Policy",
		"Permissions-Policy", "Cross-Origin-Opener-Policy",
	} {
		rows = append(rows, []string{name, cmp.Or(strings.Join(valuesOf(headers, name), ", "), "not sent")})
	}
	r.table("Headers", rows, "Header", "Value")
	return nil
}

// policy is one Content-Security-Policy: the sources of each directive.
type policy map[string][]string

func parsePolicies(values []string) (policies []policy) {
	for text := range strings.SplitSeq(strings.ToLower(strings.Join(values, ",")), ",") {
		parsed := policy{}
		for part := range strings.SplitSeq(text, ";") {
			if words := strings.Fields(part); len(words) > 0 && parsed[words[0]] == nil {
				parsed[words[0]] = words[1:]
			}
		}
		if len(parsed) > 0 {
			policies = append(policies, parsed)
		}
	}
	return policies
}

// gaps lists what a policy allows that lets injected script run.
func (p policy) gaps() (gaps []string) {
	sources, limited := p["script-src"]
	if !limited {
		if sources, limited = p["default-src"]; !limited {
			return []string{"no script-src or default-src"}
		}
	}
	// Browsers ignore 'unsafe-inline' beside a nonce or hash, and hosts and schemes beside 'strict-dynamic'.
	pinned := slices.ContainsFunc(sources, func(s string) bool { return strings.HasPrefix(s, "'nonce-") || strings.HasPrefix(s, "'sha") })
	dynamic := slices.Contains(sources, "'strict-dynamic'")
	for _, source := range sources {
		anywhere := slices.Contains([]string{"*", "http:", "https:", "data:"}, source)
		if source == "'unsafe-eval'" || (!dynamic && (anywhere || (source == "'unsafe-inline'" && !pinned))) {
			gaps = append(gaps, source)
		}
	}
	return gaps
}

func checkScriptPolicy(r *run, policies []policy) {
	switch {
	case len(policies) == 0:
		r.find("csp", "")
	case !slices.ContainsFunc(policies, func(p policy) bool { return len(p.gaps()) == 0 }):
		r.find("csp-scripts", "%s", strings.Join(policies[0].gaps(), " "))
	}
}
