package apps

import (
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestMUI(t *testing.T) {
	agent := open(t, "mui.jsx", `<div id=app></div>`)
	saved := func() string { return agent.Eval("window.saved ?? 'nothing'") }

	t.Log("what an autocomplete drops is never saved")
	agent.Fails(fault.NoEffect, "form.fill", P{"fields": api.Pairs{{Key: "label=Name", Value: "Ada"}, {Key: "label=Fruit", Value: "Kiwi"}}, "submit": "text=Save"}, "Fruit")
	agent.Text("fill", P{"target": "label=Fruit", "text": "Kiwi"})
	agent.Fails(fault.NoEffect, "click", P{"target": "text=Save"}, "held back")
	h.Equal(t, saved(), "nothing")

	agent.Text("form.fill", P{"fields": P{"label=Fruit": "Banana", "label=Size": "Large", "label=Due": "2026-12-31"}, "submit": `role=button[name="SAVE"]`})
	h.Equal(t, saved(), "Ada,Banana,l,2026-12-31")
	agent.Text("form.fill", P{"fields": P{"label=Due": "01/02/2027"}, "submit": "text=Save"})
	h.Equal(t, saved(), "Ada,Banana,l,2027-01-02")
	agent.Fails(fault.NoEffect, "fill", P{"target": "label=Due", "text": "13/45/2027"})
	agent.Fails(fault.Disabled, "click", P{"target": "text=Pay", "timeout": "300ms"})

	t.Log("a dialog's button, and a row that React gives to the next")
	agent.Fails(fault.Ambiguous, "click", P{"target": "text=Delete"}, `in "Bravo Delete"`)
	first := h.Call(agent, api.Find, P{"text": "Delete"}).Matches[0].Ref
	agent.Text("click", P{"target": first})
	agent.Text("click", P{"target": "text=Delete"})
	agent.Text("wait", P{"gone": "Sure?"})
	agent.Fails(fault.StaleRef, "click", P{"target": first}, `"Alpha Delete" became "Bravo Delete"`)
}
