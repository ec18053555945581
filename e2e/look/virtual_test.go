package look

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

// Its rows are taller than it thinks, so they shift as it scrolls.
func TestAVirtualizedTableThatNumbersNoRows(t *testing.T) {
	agent := h.Open(t, `<div id=pane style="height:300px;overflow:auto;overflow-anchor:none"><table><thead><tr><th>Id<th>Total<tbody id=rows></table></div><script>
		(pane.onscroll = () => {
			const first = Math.min(105, Math.floor(pane.scrollTop / 25))
			rows.innerHTML = '<tr style="height:' + first * 25 + 'px"></tr>' +
				Array.from({length: 15}, (_, n) => '<tr style="height:25px"><td>A-' + (first + n) + '<td>' + (first + n)).join('') +
				'<tr><td style="height:' + (105 - first) * 25 + 'px"></tr>'
		})()</script>`)
	h.Contains(t, agent.Text("table", nil), "15 rows. The grid seems to draw more")
	all := h.Call(agent, api.Table, h.P{"all": true, "file": "all.csv", "timeout": "2m"})
	saved, err := os.ReadFile(all.File)
	h.Check(t, err)
	want := []string{"Id,Total"}
	for n := range 120 {
		want = append(want, fmt.Sprintf("A-%d,%[1]d", n))
	}
	h.Equal(t, strings.Fields(strings.TrimPrefix(string(saved), "\ufeff")), want)
}

func TestAllSaysWhatScrollingDidNotBring(t *testing.T) {
	agent := h.Open(t, `<table aria-rowcount=31><tr><th>Id<th>Total<tr><td>A-1<td>1<tr><td><td><tr><td>A-3<td>3</table>`)
	h.Contains(t, agent.Text("table", h.P{"all": true, "file": "all.csv"}),
		"\n3 rows. The grid has 27 more that scrolling does not reach", "1 row had no text")
}
