package look_test

import (
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func TestATablesFileHoldsNoFormula(t *testing.T) {
	agent := h.Open(t, `<table><tr><th>=Name<th>Sum<tr><td>@SUM(1)<td>-5<tr><td>+1+cmd<td>-0.25</table>`)
	saved := h.Call(agent, api.Table, P{"file": "t.csv"})
	h.Equal(t, fileContent(t, saved.File), "'=Name,Sum\n'@SUM(1),-5\n'+1+cmd,-0.25\n")
}
