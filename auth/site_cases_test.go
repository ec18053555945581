package auth

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"tabwire/auth/fault"
)

// siteCases is testdata/sites.json, which extension/test/sites.test.js runs too. A case with no site or pattern is refused.
type siteCases struct {
	URLs []struct {
		URL, Site, Asks string
		Loopback        bool
	}
	Patterns []struct{ Text, Pattern string }
	Coverage []struct {
		Pattern        string
		Covers, Spares []string
	}
}

func loadSiteCases(t *testing.T) (cases siteCases) {
	t.Helper()
	content, err := os.ReadFile("testdata/sites.json")
	if err == nil {
		err = json.Unmarshal(content, &cases)
	}
	if err != nil || len(cases.URLs) == 0 || len(cases.Patterns) == 0 || len(cases.Coverage) == 0 {
		t.Fatal("the cases were not read:", err)
	}
	return cases
}

func TestSharedCasesOfURLs(t *testing.T) {
	for _, c := range loadSiteCases(t).URLs {
		site, ok := SiteOf(c.URL)
		if ok != (c.Site != "") || (ok && (fmt.Sprint(site.Host, ":", site.Port) != c.Site || site.Pattern() != c.Asks || site.IsLoopback() != c.Loopback)) {
			t.Errorf("%#v: got %+v, %t, asks %s, loopback %t", c, site, ok, site.Pattern(), site.IsLoopback())
		}
	}
}

func TestSharedCasesOfPatterns(t *testing.T) {
	for _, c := range loadSiteCases(t).Patterns {
		pattern, err := ParsePattern(c.Text)
		if pattern.String() != c.Pattern || fault.Is(err, fault.InvalidParams) != (c.Pattern == "") {
			t.Errorf("%q: got %q, %v, want %q", c.Text, pattern, err, c.Pattern)
		}
	}
}

func TestSharedCasesOfCoverage(t *testing.T) {
	for _, c := range loadSiteCases(t).Coverage {
		for want, addresses := range map[bool][]string{true: c.Covers, false: c.Spares} {
			for _, address := range addresses {
				if siteOf(t, address).Covered(c.Pattern) != want {
					t.Errorf("%s covers %s: want %t", c.Pattern, address, want)
				}
			}
		}
	}
}
