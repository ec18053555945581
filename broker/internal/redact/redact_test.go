package redact

import (
	"slices"
	"strings"
	"testing"

	"tabwire/bridge"
	"tabwire/broker/internal/activity"
)

const signedToken = "eyJhbGciOiJub25lIn0.eyJzdWIiOjF9.c2ln"

func TestURLsLoseTheirSecrets(t *testing.T) {
	for address, want := range map[string]string{
		"https://me:p@ss@a.test/@me":                     "https://a.test/@me",
		"https://a.test/?api_key=a&page=2&code=b":        "https://a.test/?api_key=REDACTED&page=2&code=REDACTED",
		"https://a.test/?%74oken=a":                      "https://a.test/?%74oken=REDACTED",
		"https://a.test/#access_token=a&tab=b":           "https://a.test/#access_token=REDACTED&tab=b",
		"https://a.test/?x=a1b2c3d4e5f6g7h8":             "https://a.test/?x=REDACTED",
		"https://a.test/?a1b2c3d4e5f6g7h8":               "https://a.test/?REDACTED",
		"https://a.test/reset/" + signedToken:            "https://a.test/reset/REDACTED",
		"https://a.test/?next=%2Fin%3Fsid%3Da":           "https://a.test/?next=%2Fin%3Fsid%3DREDACTED",
		"https://a.test/?q=%7B%22secret%22%3A%22a%22%7D": "https://a.test/?q=%7B%22secret%22%3A%22REDACTED%22%7D",
	} {
		if got := Unless(false).URL(address); got != want {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestOrdinaryURLsStayAsTheyAre(t *testing.T) {
	for _, address := range []string{
		"https://a.test/?author=ann&zipcode=1&shipping=air&token=", "https://a.test/?q=internationalization&at=1700000000000000",
		"https://a.test/?next=/cart#top", "about:blank",
	} {
		if got := Unless(false).URL(address); got != address {
			t.Errorf("%s: got %s", address, got)
		}
	}
}

func TestAURLNestedTooDeeplyIsMaskedWhole(t *testing.T) {
	if got := Unless(false).URL("/?a=/?b=/?c=/?d=/?e=/?token=hunter2"); strings.Contains(got, "hunter2") || !strings.Contains(got, Mask) {
		t.Error(got)
	}
}

func TestHeadersLoseTheirSecretsInACopy(t *testing.T) {
	for _, c := range [][3]string{
		{"Cookie", "a=1; b=2", Mask},
		{"set-cookie", "a=1; Path=/", Mask},
		{"Authorization", "Bearer abc", Mask},
		{"X-Api-Key", "abc", Mask},
		{"Location", "/in?ticket=abc", "/in?ticket=REDACTED"},
		{"Link", "<https://a.test/?sig=abc>; rel=next", "<https://a.test/?sig=REDACTED>; rel=next"},
		{"X-User", signedToken, Mask},
		{"WWW-Authenticate", "Basic", "Basic"},
		{"Access-Control-Allow-Credentials", "true", "true"},
		{"Accept", "text/html", "text/html"},
	} {
		headers := bridge.Headers{{Name: c[0], Value: c[1]}}
		if got := Unless(false).Headers(headers); got.Get(c[0]) != c[2] || headers[0].Value != c[1] {
			t.Errorf("%v: got %v, and left %v", c, got, headers)
		}
	}
}

func TestBodiesLoseTheirSecretFields(t *testing.T) {
	const part = "--b\r\nContent-Disposition: form-data; name="
	for _, c := range [][3]string{
		{"application/x-www-form-urlencoded", "user=ann&password=a%26b", "user=ann&password=REDACTED"},
		{"application/x-www-form-urlencoded", `{"password":"a"}`, `{"password":"REDACTED"}`},
		{"text/plain", "pin=1234", "pin=REDACTED"},
		{"application/json", `{"a":{"Password" : "x\"y","cvv":123},"b":"c"}`, `{"a":{"Password" : "REDACTED","cvv":"REDACTED"},"b":"c"}`},
		{"application/json", `{"max_tokens":5,"token":"","code":"E1","state":"CA"}`, `{"max_tokens":5,"token":"","code":"E1","state":"CA"}`},
		{"application/json", `{"secret":"cut sho`, `{"secret":"REDACTED"`},
		{"application/json", `{"url":"https://a.test/?key=a"}`, `{"url":"https://a.test/?key=REDACTED"}`},
		{"multipart/form-data", part + "\"otp\"\r\n\r\n1\r\n2\r\n" + part + "\"user\"\r\n\r\nann\r\n--b--", part + "\"otp\"\r\n\r\nREDACTED\r\n" + part + "\"user\"\r\n\r\nann\r\n--b--"},
		{"text/html", `<input value='a>b' name=csrf><input name=q value=password>`, `<input value="REDACTED" name=csrf><input name=q value=password>`},
		{"text/javascript", `f({"password":"label"})`, `f({"password":"label"})`},
	} {
		if got := Unless(false).Body(c[0], c[1]); got != c[2] {
			t.Errorf("%s %q: got %q", c[0], c[1], got)
		}
	}
}

func TestScrubMasksWhatARequestTaught(t *testing.T) {
	r := Unless(false)
	r.Learn(activity.Request{
		URL: "https://a.test/?token=from-url&id=a1b2c3d4e5f6g7h8",
		Headers: bridge.Headers{
			{Name: "Cookie", Value: `dark=true; id="from-cookie"`}, {Name: "Authorization", Value: "Bearer from-header"},
			{Name: "Content-Type", Value: "application/json"},
		},
		ResponseHeaders: bridge.Headers{{Name: "Set-Cookie", Value: "id=from-cookie-longer; Domain=shop.a.test"}},
		PostData:        []byte(`{"password":"from the/body"}`),
	})
	for _, secret := range []string{"from-url", "from-cookie", "from-cookie-longer", "from-header", "from the/body", "from+the%2Fbody"} {
		if got := r.Scrub("<" + secret + ">"); got != "<REDACTED>" {
			t.Errorf("%s: got %s", secret, got)
		}
	}
	if plain := "true shop.a.test a1b2c3d4e5f6g7h8 met-later"; r.Scrub(plain) != plain {
		t.Error(r.Scrub(plain))
	}
	if got := r.Field("apiKey", "met-later") + " " + r.Scrub("met-later"); got != "REDACTED REDACTED" {
		t.Error(got)
	}
}

func TestRevealingChangesNothing(t *testing.T) {
	const address = "https://me:pw@a.test/?token=long-enough"
	r, headers := Unless(true), bridge.Headers{{Name: "Cookie", Value: "a=1"}}
	r.Learn(activity.Request{URL: address})
	for _, got := range []string{r.URL(address), r.Scrub(address), r.Field("password", address), r.Body("text/plain", address)} {
		if got != address {
			t.Error(got)
		}
	}
	if got := r.Headers(headers); !slices.Equal(got, headers) {
		t.Error(got)
	}
}
