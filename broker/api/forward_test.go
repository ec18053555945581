package api

import (
	"encoding/json"
	"testing"

	"tabwire/auth/fault"
)

func TestAForwardsPortMayNameItsHost(t *testing.T) {
	for given, want := range map[string]ForwardParams{
		`{"port": 3000}`:                   {Port: 3000},
		`{"port": "3000", "as": 1}`:        {Port: 3000, As: 1},
		`{"port": "API:8080"}`:             {Port: 8080, Host: "api"},
		`{"port": "[fd00::2]:80"}`:         {Port: 80, Host: "fd00::2"},
		`{"port": "localhost:3000"}`:       {Port: 3000},
		`{"port": ":3000"}`:                {Port: 3000},
		`{"port": 80, "host": "db"}`:       {Port: 80, Host: "db"},
		`{"port": 1, "host": "127.0.0.1"}`: {Port: 1},
	} {
		if decoded, err := Forward.Decode(json.RawMessage(given)); err != nil || *decoded.Params.(*ForwardParams) != want {
			t.Errorf("%s reads as %+v, %v", given, decoded, err)
		}
	}
	for _, given := range []string{`{"port": "api"}`, `{"port": "api:0"}`, `{"port": "api:80", "host": "db"}`, `{"port": "http://api:80"}`} {
		if _, err := Forward.Decode(json.RawMessage(given)); !fault.Is(err, fault.InvalidParams) {
			t.Errorf("%s gave %v", given, err)
		}
	}
}

func TestALoginsCallbackPort(t *testing.T) {
	for query, want := range map[string]int{
		"a=b&redirect_uri=http%3A%2F%2Flocalhost%3A8085%2F&c=d": 8085,
		"redirect_uri=http://127.0.0.1:1455/auth/callback":      1455,
		"redirect_uri=http%3A%2F%2F%5B%3A%3A1%5D%3A9000":        9000,
		"redirect_uri=http://localhost/cb":                      80,
		"redirect_uri=https://example.com:8085/":                0,
		"redirect_uri=http://localhost.example.com:8085/":       0,
		"redirect_uri=http://localhost:99999/":                  0,
		"redirect_uri=vscode://callback":                        0,
		"post_logout_redirect_uri=http://localhost:1/":          0,
		"#redirect_uri=http://localhost:1/":                     0,
	} {
		if port, ok := (OpenParams{URL: "https://id.test/authorize?" + query}).CallbackPort(); ok != (want != 0) || (ok && port != want) {
			t.Errorf("%s gave %d, %v", query, port, ok)
		}
	}
}

func FuzzCallbackPort(f *testing.F) {
	f.Add("https://id.test/?redirect_uri=http%3A%2F%2Flocalhost%3A8085")
	f.Fuzz(func(t *testing.T, url string) {
		if port, ok := (OpenParams{URL: url}).CallbackPort(); ok && (port < 1 || port > 65535) {
			t.Fatal(port)
		}
	})
}
