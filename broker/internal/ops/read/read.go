// Package read gives a page's content: as Markdown, text or HTML, or as rows, records and field values.
package read

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/article"
	"tabwire/broker/internal/outline"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/pdftext"
)

const (
	maxListedEditors = 5
	// wholeEnough is the share of a page's text from which an article needs no remark.
	wholeEnough = 0.8
)

// Handlers lists this domain's operations.
func Handlers() []page.Handler {
	return []page.Handler{
		page.Handle(api.Read, read),
		page.Handle(api.Table, tableRows),
		page.Handle(api.Extract, extract),
		page.Handle(api.FormRead, formValues),
	}
}

func read(c *page.Call, p api.ReadParams) (api.Reading, error) {
	if c.Tab == nil {
		return readURLs(c, p)
	}
	content, err := readTab(c, p)
	if err == nil {
		err = fit(c, &content, outline.ContentTokens(p.Budget), p.File)
	}
	return api.Reading{Content: &content}, err
}

// fit moves content that is over budget, or that was asked for as a file, into one.
func fit(c *page.Call, content *api.Content, tokens int, path string) (err error) {
	file := api.FileInfo{Path: path, Name: "page.md", MIME: "text/markdown"}
	switch content.Format { //nolint:exhaustive // The others are Markdown.
	case api.ReadText:
		file.Name, file.MIME = "page.txt", "text/plain"
	case api.ReadHTML:
		file.Name, file.MIME = "page.html", "text/html"
	}
	content.Content, content.File, err = outline.Spill(c, content.Content, tokens, file)
	return err
}

func readTab(c *page.Call, p api.ReadParams) (api.Content, error) {
	scope, err := outline.ScopeOf(c, p.OptionalTarget)
	if err != nil {
		return api.Content{}, err
	}
	if scope.Frame.Slot.Failed() {
		return api.Content{}, fault.New(fault.NavigationFailed, "%s did not load, so there is nothing to read", api.ShortURL(scope.Frame.Slot.URL()))
	}
	var document struct {
		URL, Title, Type string
		Status           int
	}
	if err := scope.Frame.Call("read/source.js", "identify", &document); err != nil {
		return api.Content{}, err
	}
	content := api.Content{URL: document.URL, Title: document.Title, Format: p.Format}
	if document.Status >= http.StatusBadRequest {
		content.Status = document.Status
	}
	isPlain := !strings.Contains(document.Type, "html") && (p.Format == api.ReadArticle || p.Format == api.ReadMarkdown)
	editor, err := readEditor(scope, &content)
	switch {
	case err != nil:
	case editor != nil:
		content.Format, content.Content, content.Partial = api.ReadText, editor.Text, editor.Partial
	case document.Type == "application/pdf":
		content.Format = api.ReadMarkdown
		content.Content, err = pdfContent(c, scope.Frame)
	case p.Format == api.ReadText || isPlain:
		content.Format = api.ReadText
		content.Content, err = gather(c, scope, "read/text.js", "visibleText")
	case p.Format == api.ReadHTML:
		content.Content, err = gather(c, scope, "read/markup.js", "sourceHTML")
	default:
		err = convert(c, scope, &content)
	}
	if err == nil && strings.TrimSpace(p.Match) != "" {
		isMarkdown := content.Format == api.ReadArticle || content.Format == api.ReadMarkdown
		content.Content = keepPhrase(content.Content, p.Match, isMarkdown)
		if content.Content == "" {
			err = errNoPhrase(p.Match, content.Format)
		}
	}
	return content, err
}

type editorText struct{ Text, Partial string }

// readEditor returns the document of a scope that is an editor or a terminal. Of any other, it notes the editors that it holds only a part of.
func readEditor(scope outline.Scope, content *api.Content) (editor *editorText, err error) {
	if content.Format == api.ReadHTML || content.Format == api.ReadLinks || content.Format == api.ReadHeadings {
		return nil, nil
	}
	if scope.Number != 0 {
		if err = scope.Frame.Call("editor/document.js", "readEditor", &editor, scope.Number); editor != nil || err != nil {
			return editor, err
		}
	}
	var editors []string
	if err = scope.Frame.Call("editor/document.js", "partlyDrawn", &editors, scope.Number); len(editors) > 0 {
		content.Partial = "an editor draws only the lines in view; give one as `target` for all of it: " + strings.Join(editors[:min(len(editors), maxListedEditors)], ", ")
	}
	return nil, err
}

func errNoPhrase(phrase string, format api.ReadFormat) error {
	err := fault.New(fault.NotFound, "no line of the %s has %.80q", format, phrase)
	if format == api.ReadArticle {
		return err.WithHint("That is only the main content: format=text searches the whole page.")
	}
	return err.WithHint("Try a shorter phrase.")
}

// gather calls a library function that returns a Content, and puts each frame's in its place.
func gather(c *page.Call, scope outline.Scope, module, function string) (string, error) {
	var content struct {
		Parts []struct {
			Text  string
			Frame int
		}
	}
	if err := scope.Frame.Call(module, function, &content, scope.Number); err != nil {
		return "", err
	}
	// Every part but the last ends at an iframe.
	iframes := make([]int, len(content.Parts)-1)
	for i := range iframes {
		iframes[i] = content.Parts[i].Frame
	}
	inner := make([]string, len(iframes))
	obstacles, err := outline.VisitChildren(c, scope.Frame, iframes, func(c *page.Call, i int, child *page.Frame) (err error) {
		inner[i], err = gather(c, outline.Scope{Frame: child}, module, function)
		return err
	})
	if err != nil {
		return "", err
	}
	var whole strings.Builder
	for i, part := range content.Parts {
		whole.WriteString(part.Text)
		if i < len(iframes) {
			if obstacles[i] != "" {
				inner[i] = "(" + obstacles[i] + " frame)"
			}
			whole.WriteString("\n" + inner[i])
		}
	}
	return strings.Trim(whole.String(), "\n"), nil
}

// convert fills in a format that is made from the page's shown HTML.
func convert(c *page.Call, scope outline.Scope, content *api.Content) error {
	markup, err := gather(c, scope, "read/markup.js", "shownHTML")
	if err != nil {
		return err
	}
	document, err := parseHTML(markup)
	if err != nil {
		return err
	}
	switch content.Format { //nolint:exhaustive // The others need no conversion.
	case api.ReadLinks:
		content.Content = linksIn(document)
		return nil
	case api.ReadHeadings:
		content.Content = headingsIn(document)
		return nil
	case api.ReadArticle:
		content.Format = api.ReadMarkdown
		if scope.Number != 0 {
			break
		}
		if main, share := article.Find(document); main != nil {
			document, content.Format = main, api.ReadArticle
			if share < wholeEnough && content.Partial == "" {
				content.Partial = fmt.Sprintf("the main content is %.0f%% of the page's text; format=markdown has the rest", 100*share)
			}
		}
	}
	content.Content, err = toMarkdown(c, document)
	return err
}

func pdfContent(c *page.Call, frame *page.Frame) (string, error) {
	var document []byte
	if err := frame.Call("read/source.js", "ownBytes", &document, page.MillisLeft(c)); err != nil {
		return "", err
	}
	pages, err := pdftext.Extract(c, document)
	if err != nil {
		return "", err
	}
	sections := make([]string, len(pages))
	for i, sheet := range pages {
		sections[i] = fmt.Sprintf("## Page %d\n%s", i+1, cmp.Or(sheet.Text, "(no text; it may be a picture)"))
		if sheet.Damaged {
			sections[i] += "\n(the rest of this page cannot be parsed)"
		}
	}
	return strings.Join(sections, "\n\n"), nil
}
