package apps

import (
	"encoding/csv"
	"fmt"
	"os"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	h "tabwire/e2e/harness"
)

func openGrid(t testing.TB, rows, extraColumns int) *h.Agent {
	return open(t, "grid.js", fmt.Sprintf(`<div lang=de id=grid data-rows=%d data-extras=%d style="height:700px"></div>`, rows, extraColumns))
}

func TestAVirtualizedGridIsReadWhole(t *testing.T) {
	const rows, extras = 300, 12
	agent := openGrid(t, rows, extras)
	agent.Eval(`grid.ensureIndexVisible(100, 'top')`)
	agent.Text("wait", P{"text": "A-100"})
	position := `[grid.getVerticalPixelRange().top, grid.getHorizontalPixelRange().left]`
	before := agent.Eval(position)

	drawn := h.Call(agent, api.Table, nil)
	h.Equal(t, [3]any{drawn.Columns[0], drawn.Undrawn + drawn.Total, drawn.UndrawnColumns + len(drawn.Columns)}, [3]any{"Order", rows, extras + 2})
	agent.Fails(fault.NotFound, "table", P{"column": "C11"})

	saved, err := os.Open(h.Call(agent, api.Table, P{"all": true, "limit": rows, "file": "all.csv"}).File)
	h.Check(t, err)
	defer saved.Close()
	records, err := csv.NewReader(saved).ReadAll()
	h.Check(t, err)
	h.Equal(t, [2]int{len(records), len(records[0])}, [2]int{rows + 1, extras + 2})
	for row, record := range records[1:] {
		h.Equal(t, record[0], fmt.Sprint("A-", row))
		for column, cell := range record[2:] {
			h.Equal(t, cell, fmt.Sprintf("c%d/%d", column, row))
		}
	}
	agent.Until("JSON.stringify(" + position + ") === '" + before + "'")

	h.Contains(t, agent.Text("table", P{"all": true, "where": "Total>596,00", "column": "Order"}), "A-298", "A-299", "2 rows")
	agent.Eval(`grid.ensureIndexVisible(0)`)
	agent.Text("click", P{"target": "role=columnheader >> text=Total"})
	agent.Text("click", P{"target": "role=columnheader >> text=Total"})
	h.Equal(t, strings.Join(h.Call(agent, api.Table, P{"limit": 1, "column": []string{"Order", "Total"}}).Rows[0].Cells, " "), "A-299 598,50 €")
}

func TestAGridsLateRowsAndCellsAreWaitedFor(t *testing.T) {
	const rows = 250
	agent := open(t, "grid.js", fmt.Sprintf(`<div id=grid data-rows=%d data-extras=1 data-late=60 style="height:700px"></div>`, rows))
	agent.Text("wait", P{"text": "c0/9"})
	saved, err := os.ReadFile(h.Call(agent, api.Table, P{"all": true, "file": "all.csv", "timeout": "2m"}).File)
	h.Check(t, err)
	want := []string{"Order,Total,C0"}
	for row := range rows {
		want = append(want, fmt.Sprintf("A-%d,%d.5,c0/%[1]d", row, row*2))
	}
	h.Equal(t, strings.Fields(string(saved)), want)
}

func BenchmarkSweep(b *testing.B) {
	for _, rows := range []int{2500, 10_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			agent := openGrid(b, rows, 3)
			for b.Loop() {
				h.Equal(b, h.Call(agent, api.Table, P{"all": true, "limit": 1}).Total, rows)
			}
		})
	}
}
