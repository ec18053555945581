package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"tabwire/auth"
	"tabwire/auth/fault"
)

// ReadFormat is a form in which a page is read.
type ReadFormat string

// The formats. A PDF is always read as text.
const (
	ReadArticle  ReadFormat = "article"
	ReadMarkdown ReadFormat = "markdown"
	ReadText     ReadFormat = "text"
	ReadHTML     ReadFormat = "html"
	ReadLinks    ReadFormat = "links"
	ReadHeadings ReadFormat = "headings"
)

// Read gives a page's content.
var Read = declare[ReadParams, Reading](NeedsPage, readOnly, untrusted, Spec{
	Name:    "read",
	Summary: "Read the page or PDF, or several URLs. Overflow goes to a file.",
	Details: "article is the main content as Markdown, or the whole page where none stands out; markdown is always " +
		"the whole page. Each `url` is loaded in a tab of its own, which is closed again. " +
		"A code editor as the `target` gives its whole document, and moves its caret to the start. " +
		"The budgets are about 1,000, 4,000 and 16,000 tokens.",
	Example: `{"format": "text"}`,
	Group:   GroupLook, Args: []string{"url"},
	Scope: auth.ScopeRead, Core: true, LoadsURLs: true, Timeout: 30 * time.Second,
})

// ReadParams are the parameters of Read.
type ReadParams struct {
	Format ReadFormat `json:"format,omitempty" help:"Form" enum:"article,markdown,text,html,links,headings" default:"article"`
	OptionalTarget
	Match  string   `json:"match,omitempty" help:"Only lines with this phrase"`
	URLs   []string `json:"url,omitempty" help:"Read these instead, up to 10" kind:"url" scope:"act"`
	Budget Budget   `json:"budget,omitempty" help:"Size" enum:"quick,normal,deep" default:"normal" is:"rare"`
	File   string   `json:"file,omitempty" help:"Write the content to this file instead" kind:"outfile" is:"rare"`
}

// Content is what was read from one page.
type Content struct {
	URL    string     `json:"url"`
	Title  string     `json:"title"`
	Format ReadFormat `json:"format,omitempty"`
	// Content is only the start when File is set.
	Content string `json:"content"`
	File    string `json:"file,omitempty"`
	// Partial says what the content lacks, such as the lines that an editor has not drawn.
	Partial string `json:"partial,omitempty"`
	// Status is the HTTP status of a page that is an error.
	Status int `json:"status,omitempty"`
	// Error is set for one of several URLs that could not be read.
	Error *fault.Error `json:"error,omitempty"`
}

func (c Content) text() string {
	head := pageLine(c.Title, c.URL)
	if c.Status != 0 {
		head += fmt.Sprintf(" (HTTP %d)", c.Status)
	}
	if c.Partial != "" {
		head += "\nPartial: " + c.Partial
	}
	switch {
	case c.Error != nil:
		return fmt.Sprintf("%s\nFailed (%s): %s", head, c.Error.Code, c.Error.Message)
	case c.Content == "" && c.File != "":
		return head + "\nWritten to " + c.File
	}
	return head + "\n" + cmp.Or(c.Content, "Nothing to read.") + wholeIn(c.File)
}

// Reading is the result of Read: one page's content, or with several URLs, Pages.
type Reading struct {
	*Content
	Pages []Content `json:"pages,omitempty"`
}

// Text implements Result.
func (r Reading) Text() string {
	if r.Content != nil {
		return r.text()
	}
	texts := make([]string, len(r.Pages))
	for i, page := range r.Pages {
		texts[i] = page.text()
	}
	return strings.Join(texts, "\n\n")
}

// Paging picks a part of a list.
type Paging struct {
	Offset int    `json:"offset,omitempty" help:"How many to skip" min:"0"`
	Limit  int    `json:"limit,omitempty" help:"Most to return" default:"50" min:"1" max:"100000"`
	Budget Budget `json:"budget,omitempty" help:"Size, over which the result goes to a file" enum:"quick,normal,deep" default:"normal"`
	File   string `json:"file,omitempty" help:"Write the result to this file instead" kind:"outfile"`
}

// Table reads a table's rows.
var Table = declare[TableParams, Rows](NeedsPage, readOnly, untrusted, Spec{
	Name:    "table",
	Summary: "Read a table or grid, with filters, chosen columns and paging.",
	Details: "A condition is COLUMN OP VALUE, with = != ~ (contains) !~ > >= < <=, or a bare phrase for any column. " +
		"Case is ignored, and amounts compare as numbers, as the page's language writes them. A file is CSV. " +
		"`all` reads up to 100,000 rows of a virtualized grid by scrolling it, and puts it back; those rows have no refs.",
	Example: `{"where": ["Status=Paid", "Total>100"], "column": ["Order", "Total"], "limit": 5}`,
	Group:   GroupLook, Args: []string{"target"},
	Scope: auth.ScopeRead, Timeout: 2 * time.Minute,
})

// TableParams are the parameters of Table.
type TableParams struct {
	OptionalTarget
	Where   []string `json:"where,omitempty" help:"Conditions that must all hold, such as Status=Paid"`
	Columns []string `json:"column,omitempty" help:"Columns to return, by name or number"`
	All     bool     `json:"all,omitempty" help:"Scroll through a grid that draws only what is in view"`
	Paging
}

// Row is a table's row.
type Row struct {
	Ref   string   `json:"ref,omitempty"`
	Cells []string `json:"cells"`
}

// Rows is the result of Table.
type Rows struct {
	Columns []string `json:"columns"`
	// Rows is only the first of them when File is set.
	Rows    []Row `json:"rows"`
	Offset  int   `json:"offset"`
	Matched int   `json:"matched"`
	Total   int   `json:"total"`
	// Undrawn counts the rows that a virtualized grid declares and has not put in the page.
	Undrawn        int `json:"undrawn,omitempty"`
	UndrawnColumns int `json:"undrawn_columns,omitempty"`
	// Virtualized marks a grid that keeps room for more rows, and does not say how many.
	Virtualized bool `json:"virtualized,omitempty"`
	// Scrolled marks the result of `all`.
	Scrolled bool `json:"scrolled,omitempty"`
	// Jumped says that `all` lost its place in such a grid.
	Jumped bool `json:"jumped,omitempty"`
	// Empty counts the rows in which `all` found no text. They may not have loaded.
	Empty int `json:"empty,omitempty"`
	// Stopped says why `all` did not get to the end.
	Stopped string `json:"stopped,omitempty"`
	Saved
}

// Saved names the file that holds a list which was over budget.
type Saved struct {
	File   string `json:"file,omitempty"`
	InFile int    `json:"in_file,omitempty"`
}

func (s Saved) text(noun string) string {
	if s.File == "" {
		return ""
	}
	return fmt.Sprintf("\n%s written to %s", Count(s.InFile, noun), s.File)
}

// Text implements Result.
func (r Rows) Text() string {
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`)
	join := func(cells []string) string {
		line := "|"
		for _, cell := range cells {
			line += " " + escape.Replace(cell) + " |"
		}
		return line
	}
	lines := []string{join(r.Columns)}
	for _, row := range r.Rows {
		lines = append(lines, strings.TrimSuffix(join(row.Cells)+" ["+row.Ref+"]", " []"))
	}
	summary := pageOf(r.Offset, len(r.Rows), r.Matched, "row")
	if r.Matched != r.Total {
		summary += fmt.Sprintf(" Filtered from %d.", r.Total)
	}
	if r.Stopped != "" {
		summary += fmt.Sprintf(" It stopped %s, after %s.", r.Stopped, Count(r.Total, "row"))
	}
	switch {
	case r.Undrawn == 0:
	case r.Stopped != "":
		summary += fmt.Sprintf(" The grid has %d more.", r.Undrawn)
	case r.Scrolled:
		summary += fmt.Sprintf(" The grid has %d more that scrolling does not reach, as on its other pages.", r.Undrawn)
	default:
		summary += fmt.Sprintf(" The grid has %d more, which it draws when scrolled; `all` does that.", r.Undrawn)
	}
	if r.Empty > 0 {
		summary += fmt.Sprintf(" %s had no text, or had not loaded in time.", Count(r.Empty, "row"))
	}
	if r.Virtualized {
		summary += " The grid seems to draw more when scrolled; `all` does that."
	}
	if r.Jumped {
		summary += " The grid jumped as it was scrolled, so rows may be missing."
	}
	if r.InFile > 0 && r.Offset+r.InFile < r.Matched {
		summary += " A higher `limit` writes more."
	}
	if r.UndrawnColumns > 0 {
		summary += fmt.Sprintf(" It has not drawn %s.", Count(r.UndrawnColumns, "column"))
	}
	return strings.Join(append(lines, summary), "\n") + r.text("row")
}

func pageOf(offset, shown, total int, noun string) string {
	switch {
	case shown == total || (shown == 0 && offset == 0):
		return Count(total, noun) + "."
	case shown > 0 && offset+shown < total:
		return fmt.Sprintf("%d of %s; next: offset=%d.", shown, Count(total, noun), offset+shown)
	}
	return fmt.Sprintf("%d of %s.", shown, Count(total, noun))
}

// Extract reads repeated items as records.
var Extract = declare[ExtractParams, Items](NeedsPage, readOnly, untrusted, Spec{
	Name:    "extract",
	Summary: "Read repeated items, such as search results, as records.",
	Details: "A field is a target inside the item (its text), TARGET@ATTRIBUTE, or @ATTRIBUTE of the item itself. " +
		"A part that an item lacks is null. A file is JSON.",
	Example: `{"items": "li", "fields": {"name": "a", "url": "a@href"}}`,
	Group:   GroupLook, Args: []string{"items"},
	Scope: auth.ScopeRead,
})

// ExtractParams are the parameters of Extract.
type ExtractParams struct {
	Items  string `json:"items" help:"Selector that matches each item" is:"required"`
	Fields Pairs  `json:"fields,omitempty" help:"Each field's name and selector; default: the item's text"`
	OptionalTarget
	Paging
}

// Item is one record.
type Item struct {
	Ref    string             `json:"ref,omitempty"`
	Fields map[string]*string `json:"fields"`
}

// Items is the result of Extract.
type Items struct {
	// Names lists the fields in the order that they were asked for.
	Columns []string `json:"columns"`
	// Items is only the first of them when File is set.
	Items  []Item `json:"items"`
	Offset int    `json:"offset"`
	Total  int    `json:"total"`
	Saved
}

// Text implements Result.
func (r Items) Text() string {
	var lines []string
	for _, item := range r.Items {
		line := "[" + item.Ref + "]"
		for _, name := range r.Columns {
			value := "null"
			if held := item.Fields[name]; held != nil {
				value = quoted(*held)
			}
			line += " " + name + "=" + value
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, pageOf(r.Offset, len(r.Items), r.Total, "item")), "\n") + r.text("item")
}

// FormRead reads a form's values and validity.
var FormRead = declare[FormReadParams, FormValues](NeedsPage, readOnly, untrusted, Spec{
	Name:    "form.read",
	Summary: "Read each field's value and why it is invalid. Secrets are masked.",
	Group:   GroupLook, Args: []string{"target"},
	Scope: auth.ScopeRead,
})

// FormReadParams are the parameters of FormRead.
type FormReadParams struct {
	OptionalTarget
	Budget Budget `json:"budget,omitempty" help:"Size, over which the result goes to a file" enum:"quick,normal,deep" default:"normal"`
}

// FieldValue is the state of one field.
type FieldValue struct {
	Ref      string `json:"ref"`
	Role     string `json:"role"`
	Label    string `json:"label"`
	Name     string `json:"name,omitempty"`
	Value    string `json:"value"`
	Checked  *bool  `json:"checked,omitempty"`
	Required bool   `json:"required,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
	ReadOnly bool   `json:"readonly,omitempty"`
	Hidden   bool   `json:"hidden,omitempty"`
	// Problem says why the field is invalid.
	Problem string `json:"problem,omitempty"`
}

func (f FieldValue) text() string {
	words := []string{f.Role, quoted(cmp.Or(f.Label, f.Name)), "[" + f.Ref + "]"}
	add := func(holds bool, word string) {
		if holds {
			words = append(words, word)
		}
	}
	add(f.Checked == nil, "value="+quoted(f.Value))
	add(f.Checked != nil && *f.Checked, "checked")
	add(f.Checked != nil && !*f.Checked, "unchecked")
	add(f.Required, "required")
	add(f.Disabled, "disabled")
	add(f.ReadOnly, "readonly")
	add(f.Hidden, "hidden")
	add(f.Problem != "", "invalid="+quoted(f.Problem))
	return strings.Join(words, " ")
}

// FormValues is the result of FormRead.
type FormValues struct {
	// Fields is only the first of them when File is set.
	Fields  []FieldValue `json:"fields"`
	Total   int          `json:"total"`
	Invalid int          `json:"invalid"`
	Saved
}

// Text implements Result.
func (f FormValues) Text() string {
	var lines []string
	for _, field := range f.Fields {
		lines = append(lines, field.text())
	}
	summary := fmt.Sprintf("%s, %d invalid.", Count(f.Total, "field"), f.Invalid)
	return strings.Join(append(lines, summary), "\n") + f.text("field")
}
