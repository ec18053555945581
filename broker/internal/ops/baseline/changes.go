package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tabwire/broker/api"
)

const (
	maxLabelRunes = 60
	maxValueRunes = 80
	// lead is how much of the start that two values share is shown.
	lead = 20
)

type change struct {
	api.DOMChange
	// now is the node of the present page, or none.
	now int
}

// differences lists what was removed, and then the rest in the page's order.
func differences(before, after []node) (changes []change) {
	p := pair(before, after)
	for i, each := range before {
		if p.before.partner[i] == none && p.before.partner[each.Parent] != none {
			changes = append(changes, change{api.DOMChange{Kind: api.ChangeRemoved, Element: p.before.label(i), Detail: "from " + before[each.Parent].Selector}, none})
		}
	}
	reordered := p.reordered()
	for i, each := range after {
		note := func(kind, detail string) {
			changes = append(changes, change{api.DOMChange{Kind: kind, Element: p.after.label(i), Detail: detail}, i})
		}
		former := p.after.partner[i]
		if former == none {
			if p.after.partner[each.Parent] != none {
				note(api.ChangeAdded, "to "+after[each.Parent].Selector)
			}
			continue
		}
		if parent := before[former].Parent; i > 0 && p.before.partner[parent] != each.Parent {
			note(api.ChangeMoved, fmt.Sprintf("from %s to %s", before[parent].Selector, after[each.Parent].Selector))
		} else if reordered[i] {
			was, is := slices.Index(p.before.children[parent], former), slices.Index(p.after.children[each.Parent], i)
			note(api.ChangeMoved, fmt.Sprintf("from place %d to %d in %s", was+1, is+1, after[each.Parent].Selector))
		}
		if p.before.own[former] != p.after.own[i] {
			note(api.ChangeChanged, changedFacts(before[former], each))
		}
	}
	return changes
}

// reordered marks the fewest siblings whose moving explains the present order.
func (p pairing) reordered() map[int]bool {
	moved := map[int]bool{}
	for parent, children := range p.after.children {
		var stayed []int
		for _, child := range children {
			if former := p.after.partner[child]; former != none && p.before.nodes[former].Parent == p.after.partner[parent] {
				stayed, moved[child] = append(stayed, former), true
			}
		}
		for _, former := range longestRise(stayed) {
			delete(moved, p.before.partner[former])
		}
	}
	return moved
}

// longestRise returns the members of a longest rising subsequence of distinct numbers.
func longestRise(numbers []int) (members []int) {
	var ends []int
	previous := map[int]int{}
	for _, number := range numbers {
		at, _ := slices.BinarySearch(ends, number)
		if previous[number] = none; at > 0 {
			previous[number] = ends[at-1]
		}
		if at == len(ends) {
			ends = append(ends, number)
		}
		ends[at] = number
	}
	if len(ends) > 0 {
		for number := ends[len(ends)-1]; number != none; number = previous[number] {
			members = append(members, number)
		}
	}
	return members
}

// label names a node by its selector and the first words in it.
func (t *tree) label(i int) string {
	var words []string
	for _, each := range t.nodes[i : i+min(t.size[i], maxLabelRunes)] {
		words = append(words, cmp.Or(each.Facts["text"], each.Facts["label"]))
	}
	if text := api.OneLine(strings.Join(words, " ")); text != "" {
		return fmt.Sprintf("%s %q", t.nodes[i].Selector, api.Clip(text, maxLabelRunes))
	}
	return t.nodes[i].Selector
}

func changedFacts(former, now node) string {
	var details []string
	if former.Tag != now.Tag {
		details = append(details, fmt.Sprintf("tag: %q → %q", former.Tag, now.Tag))
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(former.Facts)), maps.Keys(now.Facts))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, had := former.Facts[name]
		is, has := now.Facts[name]
		if had != has || was != is {
			was, is = whereTheyDiffer(was, is)
			details = append(details, fmt.Sprintf("%s: %s → %s", name, shownValue(was, had), shownValue(is, has)))
		}
	}
	return strings.Join(details, "; ")
}

// whereTheyDiffer drops the start that two long values share.
func whereTheyDiffer(one, other string) (string, string) {
	a, b, shared := []rune(one), []rune(other), 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < maxValueRunes-lead {
		return one, other
	}
	return "…" + string(a[shared-lead:]), "…" + string(b[shared-lead:])
}

func shownValue(value string, present bool) string {
	if !present {
		return "none"
	}
	return fmt.Sprintf("%q", api.Clip(value, maxValueRunes))
}
