// Package redact takes secrets out of URLs, headers and bodies. It knows them by name and by shape.
package redact

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// Mask stands for a secret. It needs no escaping in a URL, JSON or a header.
const Mask = "REDACTED"

const (
	// minTokenLength is where a run of letters and digits stops looking like a word or an id that people read.
	minTokenLength = 16
	// minEchoLength keeps a cookie such as "true" from being replaced wherever that word is.
	minEchoLength = 8
	// maxEchoes bounds the work of Scrub.
	maxEchoes = 2000
	// maxNesting bounds URLs inside URLs.
	maxNesting = 3
)

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	secretField = lazily(`(?i)passw|passphrase|passcode|secret|token|credential|authorization|cookie|api.?key|access.?key|private.?key|` +
		`session.?id|csrf|xsrf|card.?n|one.?time|signature|assertion|saml|verifier|(^|[^a-z])(pwd?|pass|pin|otp|totp|jwt|cvv|cvc|cc.?(num\w*|csc|exp\w*))($|[^a-z])`)
	// These words are secrets in a URL or a header, and ordinary in a body.
	secretParameter = lazily(`(?i)auth($|[^o])|session|nonce|ticket|hmac|key$|(^|[^a-z])(sig|sid|code|state)$`)
	jsonField       = lazily(`("(?:[^"\\]|\\.){1,100}")(\s*:\s*)("(?:[^"\\]|\\.)*(?:"|\\?$)|-?\d[\d.eE+-]*)`)
	formPart        = lazily(`(?i)(; name="([^"]*)"\r\n(?:[^\r]+\r\n)*\r\n)((?s:.*?))(\r\n--|$)`)
	inputTag        = lazily(`(?i)<input\b(?:[^>"']|"[^"]*"|'[^']*')*>`)
	valueAttribute  = lazily(`(?i)(\svalue\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)`)
	webToken        = lazily(`eyJ[\w-]{8,}\.[\w-]{4,}\.[\w-]*`)
	urlInText       = lazily(`(?:https?|wss?)://[^\s"'<>\\]*[?#@][^\s"'<>\\]*`)
)

// Redactor remembers the secrets that it took out, so that Scrub can find them where they are repeated.
// A nil Redactor changes nothing.
type Redactor struct {
	seen     map[string]bool
	scrubber *strings.Replacer
}

// Unless returns a Redactor, or nil if secrets are to be revealed.
func Unless(reveal bool) *Redactor {
	if reveal {
		return nil
	}
	return &Redactor{seen: map[string]bool{}}
}

func (r *Redactor) hide(secret string) string {
	if len(secret) >= minEchoLength && secret != Mask && !r.seen[secret] && len(r.seen) < maxEchoes {
		r.seen[secret], r.scrubber = true, nil
	}
	return Mask
}

// Learn meets a request's secrets, so that Scrub knows them wherever they are repeated.
func (r *Redactor) Learn(request page.LoggedRequest) {
	r.URL(request.URL)
	r.Headers(request.Headers)
	r.Headers(request.ResponseHeaders)
	r.Body(request.Headers.Get("Content-Type"), string(request.PostData))
}

// Scrub masks every secret met so far, wherever in text it stands.
func (r *Redactor) Scrub(text string) string {
	if r == nil || len(r.seen) == 0 {
		return text
	}
	if r.scrubber == nil {
		var pairs []string
		longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
		for _, secret := range slices.SortedFunc(maps.Keys(r.seen), longestFirst) {
			pairs = append(pairs, secret, Mask, url.QueryEscape(secret), Mask)
		}
		r.scrubber = strings.NewReplacer(pairs...)
	}
	return r.scrubber.Replace(text)
}

// URL masks credentials, and the secrets of the query and fragment.
func (r *Redactor) URL(address string) string {
	if r == nil {
		return address
	}
	return r.url(address, 0)
}

func (r *Redactor) url(address string, depth int) string {
	address, fragment, hasFragment := strings.Cut(address, "#")
	address, query, hasQuery := strings.Cut(address, "?")
	if scheme, rest, found := strings.Cut(address, "://"); found {
		host, _, _ := strings.Cut(rest, "/")
		if at := strings.LastIndexByte(host, '@'); at >= 0 {
			address = scheme + "://" + rest[at+1:]
		}
	}
	address = webToken().ReplaceAllStringFunc(address, r.hide)
	if hasQuery {
		address += "?" + r.query(query, depth)
	}
	if hasFragment {
		address += "#" + r.query(fragment, depth)
	}
	return address
}

func (r *Redactor) query(query string, depth int) string {
	entries := strings.Split(query, "&")
	for i, entry := range entries {
		name, value, named := strings.Cut(entry, "=")
		plain := api.QueryUnescape(value)
		switch {
		case !named && looksLikeToken(name):
			entries[i] = r.hide(name)
		case value == "":
		case isSecretParameter(api.QueryUnescape(name)):
			entries[i] = name + "=" + r.hide(plain)
		case strings.Contains(plain, "://") || strings.HasPrefix(plain, "/") || strings.HasPrefix(plain, "{"):
			inner := Mask
			if depth < maxNesting {
				inner = r.url(r.fields(plain), depth+1)
			}
			if inner != plain {
				entries[i] = name + "=" + url.QueryEscape(inner)
			}
		case looksLikeToken(plain):
			// It may be only an id, which a body can go on showing.
			entries[i] = name + "=" + Mask
		}
	}
	return strings.Join(entries, "&")
}

func isSecretParameter(name string) bool {
	return secretField().MatchString(name) || secretParameter().MatchString(name)
}

func looksLikeToken(value string) bool {
	return len(value) >= minTokenLength && strings.ContainsFunc(value, unicode.IsDigit) && strings.ContainsFunc(value, unicode.IsLetter) &&
		!strings.ContainsAny(value, " ,:;@")
}

// Headers masks cookies, credentials, and the secrets of URLs.
func (r *Redactor) Headers(headers page.Headers) page.Headers {
	if r == nil {
		return headers
	}
	masked := slices.Clone(headers)
	for i, header := range masked {
		switch name := strings.ToLower(header.Name); {
		case name == "cookie" || name == "set-cookie":
			for pair := range strings.SplitSeq(header.Value, ";") {
				_, value, _ := strings.Cut(pair, "=")
				if r.hide(strings.Trim(value, `" `)); name == "set-cookie" {
					break
				}
			}
			masked[i].Value = Mask
		case strings.HasPrefix(name, "access-control-") || strings.HasSuffix(name, "-authenticate"):
		case isSecretParameter(name):
			masked[i].Value = r.hide(header.Value[strings.LastIndexByte(header.Value, ' ')+1:])
		case name == "location" || name == "content-location" || name == "referer":
			masked[i].Value = r.URL(header.Value)
		default:
			masked[i].Value = r.inText(header.Value)
		}
	}
	return masked
}

// Body masks the fields of a form, JSON or HTML that are named as secrets. It may have been cut short.
func (r *Redactor) Body(mime, text string) string {
	switch {
	case r == nil:
		return text
	case strings.Contains(mime, "x-www-form-urlencoded") && !strings.HasPrefix(text, "{"):
		return r.query(text, 0)
	case strings.Contains(mime, "multipart/"):
		text = formPart().ReplaceAllStringFunc(text, func(part string) string {
			groups := formPart().FindStringSubmatch(part)
			if groups == nil || !isSecretParameter(groups[2]) {
				return part
			}
			return groups[1] + r.hide(groups[3]) + groups[4]
		})
	case strings.Contains(mime, "html"):
		return inputTag().ReplaceAllStringFunc(text, r.input)
	case strings.Contains(mime, "javascript") || strings.Contains(mime, "css"):
		// Code is full of such names, and would break.
		return text
	case strings.HasPrefix(mime, "text/plain") && strings.Contains(text, "=") && !strings.ContainsAny(text, " \n{"):
		return r.query(text, 0)
	}
	return r.inText(r.fields(text))
}

func (r *Redactor) input(tag string) string {
	if !secretField().MatchString(valueAttribute().ReplaceAllString(tag, "")) {
		return tag
	}
	return valueAttribute().ReplaceAllString(tag, `${1}"`+Mask+`"`)
}

func (r *Redactor) fields(text string) string {
	return jsonField().ReplaceAllStringFunc(text, func(field string) string {
		groups := jsonField().FindStringSubmatch(field)
		// A count, such as max_tokens, is no secret, and its reader wants a number.
		isCount := groups != nil && groups[3][0] != '"' && strings.Contains(strings.ToLower(groups[1]), "token")
		if groups == nil || isCount || groups[3] == `""` || !secretField().MatchString(groups[1]) {
			return field
		}
		return groups[1] + groups[2] + `"` + r.hide(strings.Trim(groups[3], `"`)) + `"`
	})
}

func (r *Redactor) inText(text string) string {
	return urlInText().ReplaceAllStringFunc(webToken().ReplaceAllStringFunc(text, r.hide), r.URL)
}

// Field masks a value if its name is a secret's, and otherwise the secrets of any URLs in it.
func (r *Redactor) Field(name, value string) string {
	if r == nil {
		return value
	}
	if secretField().MatchString(name) {
		return r.hide(value)
	}
	return r.inText(value)
}
