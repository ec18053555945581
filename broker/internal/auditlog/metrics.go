package auditlog

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"tabwire/broker/api"
)

// latencySamples is how many of an operation's latest calls its percentiles are taken from.
const latencySamples = 256

// Metrics counts each owner's calls. Its zero value is ready, and it is safe for concurrent use.
type Metrics struct {
	mu     sync.Mutex
	owners map[string]*ownerCounts
}

type ownerCounts struct {
	name             string
	tunnels, repeats int
	errors           map[string]int
	ops              map[string]*opCounts
}

type opCounts struct {
	calls, errors int
	milliseconds  [latencySamples]float64
}

func (m *Metrics) change(id, name string, edit func(*ownerCounts)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.owners == nil {
		m.owners = map[string]*ownerCounts{}
	}
	if m.owners[id] == nil {
		m.owners[id] = &ownerCounts{name: name, errors: map[string]int{}, ops: map[string]*opCounts{}}
	}
	edit(m.owners[id])
}

// AddCall counts a call.
func (m *Metrics) AddCall(call api.LogEntry) {
	m.change(call.OwnerID, call.Owner, func(owner *ownerCounts) {
		op := owner.ops[call.Op]
		if op == nil {
			op = new(opCounts)
			owner.ops[call.Op] = op
		}
		op.milliseconds[op.calls%latencySamples] = call.Milliseconds
		if op.calls++; call.Outcome != api.OutcomeOK {
			op.errors++
			owner.errors[call.Outcome]++
		}
	})
}

// AddTunnel counts a tunnel that came up. Each after an owner's first is a reconnect.
func (m *Metrics) AddTunnel(ownerID, name string) {
	m.change(ownerID, name, func(owner *ownerCounts) { owner.tunnels++ })
}

// AddRepeat counts a warning of a repeated failure.
func (m *Metrics) AddRepeat(ownerID, name string) {
	m.change(ownerID, name, func(owner *ownerCounts) { owner.repeats++ })
}

// Of reports on one owner, or for "" on all.
func (m *Metrics) Of(ownerID string) []api.OwnerMetrics {
	m.mu.Lock()
	defer m.mu.Unlock()
	reports := []api.OwnerMetrics{}
	for id, owner := range m.owners {
		if ownerID == "" || id == ownerID {
			reports = append(reports, owner.report())
		}
	}
	slices.SortFunc(reports, func(a, b api.OwnerMetrics) int { return cmp.Compare(a.Owner, b.Owner) })
	return reports
}

func (o *ownerCounts) report() api.OwnerMetrics {
	report := api.OwnerMetrics{Owner: o.name, Reconnects: max(o.tunnels-1, 0), Errors: maps.Clone(o.errors), Repeats: o.repeats, Operations: []api.OpMetrics{}}
	for _, name := range slices.Sorted(maps.Keys(o.ops)) {
		op := o.ops[name]
		samples := slices.Sorted(slices.Values(op.milliseconds[:min(op.calls, latencySamples)]))
		percentile := func(p int) float64 { return samples[(len(samples)*p-1)/100] }
		report.Calls += op.calls
		report.Operations = append(report.Operations, api.OpMetrics{Op: name, Calls: op.calls, Errors: op.errors, P50: percentile(50), P95: percentile(95)})
	}
	return report
}
