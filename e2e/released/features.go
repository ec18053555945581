package released

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	factMark   = ": "
	caveatMark = " // "
	demandMark = " requires "
)

// The demands whose fact is a number, which may move in the caller's favour.
const (
	Minimum = "a minimum"
	Maximum = "a maximum"
)

// Features is what a build offers: a fact about each subject. A record has one a line, as "SUBJECT: FACT".
//
// A subject may come but not go, and its fact may not change. A caveat, "FACT // CAVEAT", may go but not come.
// So may a demand, "SUBJECT requires WHAT", unless its subject is new too.
type Features map[string]string

// WithCaveat marks a fact that a later release may make firmer.
func WithCaveat(fact, caveat string) string { return fact + caveatMark + caveat }

// Require notes what a subject demands of its callers.
func (f Features) Require(subject, what string) { f.Limit(subject, what, "") }

// Limit notes a subject's Minimum or Maximum.
func (f Features) Limit(subject, which, number string) { f[subject+demandMark+which] = number }

// Hold fails the test for each way in which the features break a release's record of that name.
func (f Features) Hold(t *testing.T, name string) {
	t.Helper()
	if path, wanted := ToRecord(t, name); wanted {
		if err := os.WriteFile(path, []byte(f.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	Each(t, func(t *testing.T, release Release) {
		text, err := os.ReadFile(release.Path(name))
		if err != nil || len(text) == 0 {
			t.Fatalf("%s has no record %s: %v", release.Version, name, err)
		}
		for _, broken := range f.breaks(parse(string(text))) {
			t.Errorf("this breaks programs written against %s: %s", release.Version, broken)
		}
	})
}

func (f Features) breaks(recorded Features) (broken []string) {
	for subject, was := range recorded {
		firmer, _, _ := strings.Cut(was, caveatMark)
		switch now, present := f[subject]; {
		case strings.Contains(subject, demandMark):
		case !present:
			broken = append(broken, subject+" is gone")
		case now != was && now != firmer:
			broken = append(broken, fmt.Sprintf("%s was `%s` and is now `%s`", subject, was, now))
		}
	}
	for demand, now := range f {
		subject, what, isDemand := strings.Cut(demand, demandMark)
		if _, isOld := recorded[subject]; !isDemand || !isOld {
			continue
		}
		if was, demanded := recorded[demand]; !demanded || isTighter(what, was, now) {
			broken = append(broken, line(subject+" now"+demandMark+what, now))
		}
	}
	slices.Sort(broken)
	return broken
}

func isTighter(which, was, now string) bool {
	before, _ := strconv.ParseFloat(was, 64)
	after, _ := strconv.ParseFloat(now, 64)
	return (which == Minimum && after > before) || (which == Maximum && after < before)
}

func (f Features) String() string {
	var text strings.Builder
	for _, subject := range slices.Sorted(maps.Keys(f)) {
		text.WriteString(line(subject, f[subject]) + "\n")
	}
	return text.String()
}

func line(subject, fact string) string {
	if fact == "" {
		return subject
	}
	return subject + factMark + fact
}

func parse(text string) Features {
	features := Features{}
	for line := range strings.Lines(text) {
		subject, fact, _ := strings.Cut(strings.TrimRight(line, "\r\n"), factMark)
		features[subject] = fact
	}
	return features
}
