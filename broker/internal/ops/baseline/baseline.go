// Package baseline records what a page draws, and says how it differs later.
package baseline

import (
	"slices"
	"time"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	maxElements  = 20_000
	maxBaselines = 32
	maxBytes     = 32 << 20
	maxStyles    = 20
	// nodeBytes and factBytes are about what each costs besides its text.
	nodeBytes, factBytes = 200, 40
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.BaselineSave, save),
		page.Handle(api.BaselineDiff, compare),
		page.Handle(api.Baselines, describe),
		page.Handle(api.BaselineRemove, func(c *page.Call, p api.RemoveParams) (api.Done, error) { return kept(c).Remove(p) }),
	}
}

// node is one drawn element. In a list of them, each follows its parent, and the root's Parent is -1.
type node struct {
	Parent, Number     int
	Tag, Selector, Key string
	IsFrame            bool
	Facts              map[string]string
	// document, with Number, tells the very same element.
	document string
}

type baseline struct {
	api.Baseline
	asked api.BaselineSaveParams
	nodes []node
	// sites is those of its frames.
	sites []string
}

// Terms implements session.Keepable.
func (*baseline) Terms() page.KeepingTerms {
	return page.KeepingTerms{Noun: "baseline", Maker: "baseline save", Remover: "baseline remove", MaxCount: maxBaselines, MaxBytes: maxBytes}
}

// Size implements session.Keepable.
func (b *baseline) Size() int { return b.Bytes }

func (b *baseline) permit(c *page.Call) error {
	for _, site := range b.sites {
		if err := c.Permit(site); err != nil {
			return err
		}
	}
	return nil
}

func kept(c *page.Call) *page.Named[*baseline] {
	return page.State[page.Named[*baseline]](c.Session)
}

// recording is a page's nodes, with the frames that they are in.
type recording struct {
	nodes  []node
	frames map[string]*page.Frame
}

func record(c *page.Call, p api.BaselineSaveParams) (recording, error) {
	r := recording{frames: map[string]*page.Frame{}}
	root, err := page.Root(c, p.OptionalTarget)
	if err == nil {
		err = r.add(root.Element, -1, p)
	}
	return r, err
}

func (r *recording) add(root page.Element, parent int, p api.BaselineSaveParams) error {
	var nodes []node
	if err := root.Frame.Call("baseline.js", "record", &nodes, root.Number, p, maxElements-len(r.nodes)); err != nil {
		return err
	}
	r.frames[root.Frame.Key] = root.Frame
	places := map[int]int{-1: parent}
	for i, each := range nodes {
		places[i], each.Parent, each.document = len(r.nodes), places[each.Parent], root.Frame.Key
		r.nodes = append(r.nodes, each)
		if !each.IsFrame {
			continue
		}
		child, err := root.Frame.Child(each.Number)
		if err == nil {
			err = r.add(child.Element(0), places[i], p)
		}
		if err != nil && !page.IsOutOfReach(err) {
			return err
		}
	}
	return nil
}

func save(c *page.Call, p api.BaselineSaveParams) (api.Baseline, error) {
	if len(p.Properties) > maxStyles || slices.ContainsFunc(p.Properties, func(name string) bool { return name == "" || name[len(name)-1] == '*' }) {
		return api.Baseline{}, fault.New(fault.InvalidParams, "a baseline takes up to %d properties, each named in full", maxStyles)
	}
	for _, selector := range p.Ignore {
		if _, isRef := page.ParseRef(selector); isRef {
			return api.Baseline{}, fault.New(fault.InvalidParams, "`ignore` takes selectors, and %s is a ref", selector).WithHint("A ref would not outlast a reload.")
		}
	}
	// The target is looked up again at each comparison, perhaps after a re-render.
	p.Recover = true
	r, err := record(c, p)
	if err != nil {
		return api.Baseline{}, err
	}
	b := &baseline{asked: p, nodes: r.nodes, sites: []string{c.Tab.URL()}, Baseline: api.Baseline{
		Name: p.Name, URL: c.ShownURL(c.Tab.URL()), Created: time.Now().UTC().Truncate(time.Second),
		Elements: len(r.nodes), Target: p.Target, Properties: p.Properties, Ignore: p.Ignore,
	}}
	for _, frame := range r.frames {
		b.sites = append(b.sites, frame.Slot.Site())
	}
	for _, each := range r.nodes {
		b.Bytes += nodeBytes + len(each.Selector) + len(each.Key)
		for name, value := range each.Facts {
			b.Bytes += factBytes + len(name) + len(value)
		}
	}
	return b.Baseline, kept(c).Put(p.Name, b)
}

func compare(c *page.Call, p api.BaselineDiffParams) (result api.DOMChanges, err error) {
	b, err := kept(c).Get(p.Name)
	if err == nil {
		err = b.permit(c)
	}
	if err != nil {
		return result, err
	}
	now, err := record(c, b.asked)
	if err != nil {
		return result, err
	}
	changes := differences(b.nodes, now.nodes)
	result = api.DOMChanges{Same: len(changes) == 0, Changes: []api.DOMChange{}, More: max(len(changes)-p.Limit, 0)}
	counts := map[string]*int{api.ChangeAdded: &result.Added, api.ChangeRemoved: &result.Removed, api.ChangeChanged: &result.Changed, api.ChangeMoved: &result.Moved}
	for i, each := range changes {
		if *counts[each.Kind]++; i >= p.Limit {
			continue
		}
		if each.now != none {
			element := now.nodes[each.now]
			each.Ref = now.frames[element.document].Element(element.Number).Ref()
		}
		result.Changes = append(result.Changes, each.DOMChange)
	}
	return result, nil
}

func describe(c *page.Call, p api.BaselineName) (api.BaselineList, error) {
	list, chosen := api.BaselineList{Baselines: []api.Baseline{}}, kept(c).All()
	if p.Name != "" {
		b, err := kept(c).Get(p.Name)
		if err != nil {
			return list, err
		}
		chosen = []*baseline{b}
	}
	for _, each := range chosen {
		shown := each.Baseline
		shown.URL = c.ShownURL(shown.URL)
		list.Baselines = append(list.Baselines, shown)
	}
	return list, nil
}
