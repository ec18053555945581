package baseline

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
)

// none stands for no node.
const none = -1

// tree is one side of a comparison.
type tree struct {
	nodes    []node
	children [][]int
	// own sums a node's tag and facts, and whole those of everything inside it too.
	own, whole []uint64
	// size counts a node and its descendants, which follow it.
	size []int
	// partner is each node's counterpart in the other tree, or none.
	partner []int
}

func newTree(nodes []node, seed maphash.Seed) *tree {
	n := len(nodes)
	t := &tree{nodes, make([][]int, n), make([]uint64, n), make([]uint64, n), make([]int, n), slices.Repeat([]int{none}, n)}
	for i, each := range nodes[1:] {
		t.children[each.Parent] = append(t.children[each.Parent], i+1)
	}
	for i, each := range slices.Backward(nodes) {
		t.own[i], t.size[i] = maphash.String(seed, each.Tag), 1
		for _, name := range slices.Sorted(maps.Keys(each.Facts)) {
			t.own[i] = maphash.Comparable(seed, [2]uint64{t.own[i], maphash.Comparable(seed, [2]string{name, each.Facts[name]})})
		}
		t.whole[i] = t.own[i]
		for _, child := range t.children[i] {
			t.whole[i], t.size[i] = maphash.Comparable(seed, [2]uint64{t.whole[i], t.whole[child]}), t.size[i]+t.size[child]
		}
	}
	return t
}

func (t *tree) unpaired(nodes []int) []int {
	return slices.DeleteFunc(slices.Clone(nodes), func(i int) bool { return t.partner[i] != none })
}

// pairing finds which element of the baseline each present one is, from the surest evidence to the weakest.
type pairing struct{ before, after *tree }

func pair(before, after []node) pairing {
	seed := maphash.MakeSeed()
	p := pairing{newTree(before, seed), newTree(after, seed)}
	p.join(0, 0)
	p.joinUnique(func(t *tree, i int) (any, bool) {
		return [2]string{t.nodes[i].Tag, t.nodes[i].Key}, t.nodes[i].Key != ""
	})
	p.joinUnique(func(t *tree, i int) (any, bool) { return t.whole[i], t.size[i] > 1 || len(t.nodes[i].Facts) > 0 })
	p.joinUnique(func(t *tree, i int) (any, bool) { return fmt.Sprint(t.nodes[i].document, " ", t.nodes[i].Number), true })
	p.joinParents()
	for i := range after {
		if former := p.after.partner[i]; former != none {
			p.joinChildren(former, i)
		}
	}
	return p
}

func (p pairing) join(former, now int) {
	if p.before.partner[former] == none && p.after.partner[now] == none {
		p.before.partner[former], p.after.partner[now] = now, former
	}
}

// joinUnique pairs the nodes whose mark no other node has, on either side.
func (p pairing) joinUnique(markOf func(*tree, int) (mark any, has bool)) {
	index := func(t *tree) map[any][]int {
		marked := map[any][]int{}
		for i := range t.nodes {
			if mark, has := markOf(t, i); has {
				marked[mark] = append(marked[mark], i)
			}
		}
		return marked
	}
	present := index(p.after)
	for mark, former := range index(p.before) {
		if len(former) == 1 && len(present[mark]) == 1 {
			p.join(former[0], present[mark][0])
		}
	}
}

// joinParents pairs an element with the one of its kind that held most of its children.
func (p pairing) joinParents() {
	for i, each := range slices.Backward(p.after.nodes) {
		votes, best := map[int]int{}, none
		for _, child := range p.after.children[i] {
			former := p.after.partner[child]
			if former == none {
				continue
			}
			parent := p.before.nodes[former].Parent
			if parent != none && p.before.partner[parent] == none && p.before.nodes[parent].Tag == each.Tag && p.before.own[parent] == p.after.own[i] {
				if votes[parent]++; votes[parent] > votes[best] {
					best = parent
				}
			}
		}
		if best != none {
			p.join(best, i)
		}
	}
}

// joinChildren pairs what is left of two partners' children, in order.
func (p pairing) joinChildren(former, now int) {
	inOrder := func(markOf func(t *tree, i int) any) {
		waiting := map[any][]int{}
		for _, child := range p.before.unpaired(p.before.children[former]) {
			mark := markOf(p.before, child)
			waiting[mark] = append(waiting[mark], child)
		}
		for _, child := range p.after.unpaired(p.after.children[now]) {
			if mark := markOf(p.after, child); len(waiting[mark]) > 0 {
				p.join(waiting[mark][0], child)
				waiting[mark] = waiting[mark][1:]
			}
		}
	}
	// Elements that only resemble each other must follow the same sibling.
	inPlace := func(markOf func(t *tree, i int) any) {
		follows := map[*tree]map[int]int{p.before: p.before.anchors(former), p.after: p.after.anchors(now)}
		inOrder(func(t *tree, i int) any {
			anchor := follows[t][i]
			if t == p.after && anchor != none {
				anchor = t.partner[anchor]
			}
			return [2]any{anchor, markOf(t, i)}
		})
	}
	whole := func(t *tree, i int) any { return t.whole[i] }
	inPlace(whole)
	inOrder(whole)
	inPlace(func(t *tree, i int) any { return t.own[i] })
	inPlace(func(t *tree, i int) any { return t.nodes[i].Tag })
}

// anchors gives, for each child of a node, the nearest earlier sibling that has a partner.
func (t *tree) anchors(parent int) map[int]int {
	anchors, last := map[int]int{}, none
	for _, child := range t.children[parent] {
		if anchors[child] = last; t.partner[child] != none {
			last = child
		}
	}
	return anchors
}
