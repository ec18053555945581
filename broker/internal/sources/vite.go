package sources

import (
	"net/http"
	"slices"
	"strings"

	"tabwire/broker/internal/page"
)

// uncompiledMethod changes nothing, as GET does, but Vite compiles only for GET and so sends the file as it is.
// ?raw would do too, but it joins Vite's modules, and each later edit of the sheet then reloads the page.
const uncompiledMethod = "SEARCH"

// ViteSheet returns a style sheet that the page has from Vite as it was written, or "". No map holds that.
func (r *Resolver) ViteSheet(file string) string {
	if text, asked := r.texts[file]; asked || file == "" {
		return text
	}
	r.texts[file] = ""
	for _, each := range slices.Backward(r.scripts()) {
		address, _, _ := strings.Cut(each.URL, "?")
		if !isServed(address) || !strings.HasSuffix(address, ".css") || r.projectPath(address) != file {
			continue
		}
		if frame, err := r.frameOf(each); err == nil {
			r.texts[file] = sheetAt(frame.Under(r.c), address)
		}
		break
	}
	return r.texts[file]
}

func sheetAt(frame *page.Frame, address string) string {
	response, err := frame.Fetch(page.Request{URL: address, Method: uncompiledMethod, Unlogged: true})
	if err != nil || response.Status != http.StatusOK || !strings.HasPrefix(response.Headers.Get("Content-Type"), "text/css") {
		return ""
	}
	return string(response.Body)
}
