package inspect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"tabwire/broker/api"
)

// scoping is what Vue and Svelte add to a component's selectors.
var scoping = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\[data-v-\w+(-s)?\]|:where\(\.(svelte|s)-[\w-]+\)|\.(svelte-\w+|s-[\w-]{12})`)
})

// squeezed makes CSS and its form in JavaScript alike: background-color: red, and backgroundColor: 'red'.
func squeezed(text string) string {
	return strings.ToLower(strings.NewReplacer(" ", "", "\t", "", "-", "", "'", "", `"`, "", "`", "").Replace(text))
}

func declares(text string, declaration api.Declaration) bool {
	wanted := regexp.QuoteMeta(squeezed(declaration.Name) + ":" + squeezed(strings.TrimSuffix(declaration.Value, "px")))
	return regexp.MustCompile(`(^|[^a-z])` + strings.ToValidUTF8(wanted, "") + `(px)?([^a-z0-9.]|$)`).MatchString(squeezed(text))
}

// lineOfSelector finds a rule in the style block of a component's file, or returns 0. Of several with its
// selector, or with that one's last part as in nested rules, it takes the one with most of its declarations.
func lineOfSelector(text string, isCSS bool, selector string, declarations []api.Declaration) (best int) {
	selector = api.OneLine(scoping().ReplaceAllString(selector, ""))
	last := selector[strings.LastIndexAny(selector, " >+~")+1:]
	lines, bestScore := strings.Split(text, "\n"), -1
	start := slices.IndexFunc(lines, func(line string) bool { return isCSS || strings.Contains(line, "<style") })
	for i := start; i >= 0 && i < len(lines); i++ {
		head, _, _ := strings.Cut(lines[i], "{")
		if _, after, opens := strings.Cut(head, ">"); opens && strings.Contains(head, "<style") {
			head = after
		}
		for written := range strings.SplitSeq(head, ",") {
			written = api.OneLine(written)
			if written == "" || (written != selector && strings.TrimLeft(written, "&>+~ ") != last) {
				continue
			}
			body, _, _ := strings.Cut(strings.Join(lines[i:], "\n"), "}")
			score := 0
			for _, declaration := range declarations {
				if declares(body, declaration) {
					score += 2
				}
			}
			// The rule may be an imported file's, and only share this one's selector.
			if isCSS && score == 0 {
				continue
			}
			if written == selector {
				score++
			}
			if score > bestScore {
				best, bestScore = i+1, score
			}
		}
	}
	return best
}

// lineDeclaring finds the line of a script, nearest to another, that holds the first of a rule's declarations to stand in it. It is 0 for none.
func lineDeclaring(text string, declarations []api.Declaration, near int) (best int) {
	distance := func(line int) int { return max(line-near, near-line) }
	for _, declaration := range declarations {
		for i, line := range strings.Split(text, "\n") {
			if strings.Contains(line, ":") && (best == 0 || distance(i+1) < distance(best)) && strings.Contains(squeezed(line), squeezed(declaration.Name)) && declares(line, declaration) {
				best = i + 1
			}
		}
		if best > 0 {
			break
		}
	}
	return best
}
