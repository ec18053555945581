package auth

import (
	"strings"
	"testing"

	"tabwire/auth/fault"
)

func siteOf(t *testing.T, address string) Site {
	t.Helper()
	site, ok := SiteOf(address)
	if !ok {
		t.Fatalf("%s has no site", address)
	}
	return site
}

func TestPatternsTakeOrdinarySpellings(t *testing.T) {
	for _, c := range []struct{ pattern, covers, spares string }{
		{"Example.COM", "https://www.EXAMPLE.com./a", "https://notexample.com"},
		{"*.example.com.", "http://example.com:81", "https://example.com.evil.test"},
		{"https://example.com/", "wss://a.b.example.com", "https://example.com@evil.test"},
		{"example.com:443", "https://example.com", "http://example.com"},
		{"Bücher.example", "https://xn--bcher-kva.example", "https://bucher.example"},
		{"xn--bcher-kva.example", "https://B%C3%BCcher。example", `https://evil.test\@bücher.example`},
		{"127.0.0.1:3000", "http://2130706433:3000", "http://localhost:3001"},
		{"localhost", "http://[::ffff:127.0.0.9]", "http://128.1"},
		{"10.0.0.1", "http://0xa.1", "http://110.0.0.1"},
		{"[2001:DB8::0:1]:8080", "http://[2001:db8::1]:8080", "http://[2001:db8::1]"},
		{"*:8080", "http://any.test:8080", "http://any.test"},
	} {
		clean, err := CleanPatterns([]string{c.pattern})
		if err != nil || !siteOf(t, c.covers).Covered(clean...) || siteOf(t, c.spares).Covered(clean...) {
			t.Errorf("%+v: read as %v, %v", c, clean, err)
		}
	}
	for _, bad := range []string{"", "a.com/admin", "a.com:0", "a.com:99999", "a*.com", "a..com", "a.com,b.com", "a b", "1.2.3.4.5", "<b>", "me@a.com"} {
		if pattern, err := ParsePattern(bad); !fault.Is(err, fault.InvalidParams) {
			t.Errorf("%q was read as %v", bad, pattern)
		}
	}
}

func TestPolicyDeniesFirstAndNeedsEachAllowList(t *testing.T) {
	policy, err := ParsePolicy("\uFEFFversion 1\r\n# ours\r\nALLOW corp.test # all of it\rallow docs.test\r\n\r\ndeny hr.corp.test\r\nallow docs.test for CI\r\nallow else.test for ci")
	if err != nil {
		t.Fatal(err)
	}
	for question, want := range map[string]bool{
		"dev corp.test": true, "dev docs.test": true, "dev pay.hr.corp.test": false, "dev else.test": false,
		"ci docs.test": true, "ci corp.test": false, "Ci corp.test": false, "ci else.test": false,
	} {
		owner, host, _ := strings.Cut(question, " ")
		if policy.Permits(owner, siteOf(t, "https://"+host)) != want {
			t.Errorf("%s: want %t", question, want)
		}
	}
}

func TestBrokenPolicyNamesItsLine(t *testing.T) {
	for _, line := range []string{"denny a.test", "deny", "deny a.test b.test", "deny a.test/x", "deny a.test fro ci", "deny a.test for <b>", "version 2", "d\x00e\x00"} {
		if _, err := ParsePolicy("# fine\r\n\r\n" + line + "\r\n"); !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), "line 3") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func TestEditingAPolicyKeepsItsComments(t *testing.T) {
	got := EditPolicy("# mine\r\ndeny A.test\r\ndeny b.test # why\r\n", func(r Rule) bool { return r.Site == "a.test" }, Rule{Allow, "c.test", "ci"})
	if want := "# mine\r\ndeny b.test # why\r\nallow c.test for ci\r\n"; got != want {
		t.Errorf("got %q", got)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add("\uFEFFversion 1\r\ndeny *.Bücher.example.:8080 for ci # x\nallow http://0x7f.1/\nallow [::1]")
	f.Fuzz(func(t *testing.T, text string) {
		SiteOf("http://" + text)
		policy, _ := ParsePolicy(text)
		for _, rule := range policy {
			if again, err := parseRule(rule.String()); err != nil || again != rule {
				t.Fatalf("%v reads back as %v, %v", rule, again, err)
			}
		}
	})
}

func TestAPolicyFromPowerShellReadsAndIsEdited(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split("deny a.test\r\n", ""), "\x00") + "\x00"
	if got := EditPolicy(utf16, func(Rule) bool { return false }, Rule{Deny, "b.test", ""}); got != "deny a.test\r\ndeny b.test\r\n" {
		t.Errorf("got %q", got)
	}
	if policy, err := ParsePolicy(utf16); err != nil || policy.Permits("ci", siteOf(t, "https://a.test")) {
		t.Error(policy, err)
	}
}
