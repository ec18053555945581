package read

import (
	"encoding/json"
	"slices"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/api/sheet"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
)

// maxRefs is how many records get refs. More would not fit any budget, and would push out the session's others.
const maxRefs = 500

// condition is one of a table's filters. With no column, it holds if it does for any.
type condition struct {
	Column   string `json:"column"`
	Operator string `json:"operator"`
	Value    string `json:"value"`
}

func parseCondition(text string) condition {
	for at := range len(text) {
		for _, operator := range []string{"!=", "!~", ">=", "<=", "==", "=", "~", ">", "<"} {
			if value, ok := strings.CutPrefix(text[at:], operator); ok {
				return condition{strings.TrimSpace(text[:at]), strings.Replace(operator, "==", "=", 1), strings.TrimSpace(value)}
			}
		}
	}
	return condition{Operator: "~", Value: text}
}

func tableRows(c *page.Call, p api.TableParams) (api.Rows, error) {
	rows := api.Rows{Offset: p.Offset}
	scope, err := outline.ScopeOf(c, p.OptionalTarget)
	if err != nil {
		return rows, err
	}
	where := make([]condition, len(p.Where))
	for i, text := range p.Where {
		where[i] = parseCondition(text)
	}
	var given struct{ Limit json.RawMessage }
	if p.All && p.File != "" && json.Unmarshal(c.Request.Raw, &given) == nil && given.Limit == nil {
		p.Limit = maxSweptRows
	}
	query := map[string]any{
		"scope": scope.Number, "where": where, "columns": append([]string{}, p.Columns...), "offset": p.Offset, "limit": p.Limit, "refs": maxRefs,
	}
	if p.All {
		err = sweep(c, scope, query, &rows)
	} else {
		err = scope.Frame.Call("table/read.js", "readTable", &rows, query)
	}
	if err != nil {
		return rows, err
	}
	all := rows.Rows
	shown := fitting(len(all), p.Budget, p.File, func(n int) string { return api.Rows{Columns: rows.Columns, Rows: all[:n]}.Text() })
	if shown == len(all) && p.File == "" {
		return rows, nil
	}
	records := [][]string{rows.Columns}
	for _, row := range all {
		records = append(records, row.Cells)
	}
	rows.Rows, rows.InFile = all[:shown], len(all)
	rows.File, err = c.Files.Send(api.FileInfo{Path: p.File, Name: "table.csv", MIME: "text/csv"}, sheet.Write(records))
	return rows, err
}

func extract(c *page.Call, p api.ExtractParams) (api.Items, error) {
	result := api.Items{Offset: p.Offset, Items: []api.Item{}}
	scope, err := outline.ScopeOf(c, p.OptionalTarget)
	if err != nil {
		return result, err
	}
	if len(p.Fields) == 0 {
		p.Fields = api.Pairs{{Key: "text"}}
	}
	var selectors []string
	for _, field := range p.Fields {
		result.Columns, selectors = append(result.Columns, field.Key), append(selectors, field.Value)
	}
	var found struct {
		Total int
		Items []struct {
			Ref    string
			Values []*string
		}
	}
	query := map[string]any{"scope": scope.Number, "items": p.Items, "fields": selectors, "offset": p.Offset, "limit": p.Limit, "refs": maxRefs}
	if err := scope.Frame.Call("read/items.js", "extract", &found, query); err != nil {
		return result, err
	}
	if result.Total = found.Total; found.Total == 0 {
		return result, fault.New(fault.NotFound, "no shown element matches %.80q", p.Items).
			WithHint("See the markup with `read format=html`. For items in a frame, give its ref as `target`.")
	}
	records := make([]map[string]*string, len(found.Items))
	for i, item := range found.Items {
		records[i] = map[string]*string{}
		for at, name := range result.Columns {
			records[i][name] = item.Values[at]
		}
		result.Items = append(result.Items, api.Item{Ref: item.Ref, Fields: records[i]})
	}
	shown := fitting(len(records), p.Budget, p.File, func(n int) string { return api.Items{Columns: result.Columns, Items: result.Items[:n]}.Text() })
	if shown < len(records) || p.File != "" {
		result.Items = result.Items[:shown]
		result.Saved, err = saveJSON(c, records, p.File, "items.json")
	}
	return result, err
}

func formValues(c *page.Call, p api.FormReadParams) (api.FormValues, error) {
	scope, err := outline.ScopeOf(c, p.OptionalTarget)
	if err != nil {
		return api.FormValues{}, err
	}
	byFrame, err := outline.Gather(c, scope.Frame, p.Target == "", func(frame *page.Frame) (fields []api.FieldValue, err error) {
		err = frame.Call("read/fields.js", "readFields", &fields, scope.Number)
		return fields, err
	})
	if err != nil {
		return api.FormValues{}, err
	}
	all := append([]api.FieldValue{}, slices.Concat(byFrame...)...)
	result := api.FormValues{Total: len(all)}
	for _, field := range all {
		if field.Problem != "" {
			result.Invalid++
		}
	}
	result.Fields = all[:fitting(len(all), p.Budget, "", func(n int) string { return api.FormValues{Fields: all[:n]}.Text() })]
	if len(result.Fields) < len(all) {
		result.Saved, err = saveJSON(c, all, "", "fields.json")
	}
	return result, err
}

// fitting returns how many of a list's first records to show: none if a file was asked for.
func fitting(count int, budget api.Budget, file string, textOf func(n int) string) int {
	if file != "" {
		return 0
	}
	// Each record is one line, and at most two lines of the text are not records.
	shown := min(count, maxRefs)
	text := textOf(shown)
	if start := outline.Within(text, outline.ContentTokens(budget)); len(start) < len(text) {
		return min(shown, max(0, strings.Count(start, "\n")-1))
	}
	return shown
}

func saveJSON[T any](c *page.Call, records []T, path, name string) (saved api.Saved, err error) {
	content, err := json.MarshalIndent(records, "", " ")
	if err != nil {
		return saved, err
	}
	saved.InFile = len(records)
	saved.File, err = c.Files.Send(api.FileInfo{Path: path, Name: name, MIME: "application/json"}, append(content, '\n'))
	return saved, err
}
