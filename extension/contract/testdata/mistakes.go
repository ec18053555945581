// Package mistakes stands in for the package extension and its callers. Each "want" is a problem to be found on its line.
package mistakes

func PageModule(name string)   {}
func PageFunction(name string) {}

type frame struct{}

func (frame) Call(module, function string) { PageModule(module) }

type caller interface{ Call(module, function string) }

type undo struct{ module, function string }

const titles = "title.js"

func inTitles(f frame, function string) { f.Call(titles, function) }

func page(f frame, c caller, names chan string) {
	f.Call("title.js", "titleOf")
	f.Call("title.js", "titelOf")  // want title.js does not export titelOf
	c.Call(titles, "viaInterface") // want title.js does not export viaInterface
	inTitles(f, "titleOf")
	inTitles(f, "viaWrapper")        // want title.js does not export viaWrapper
	f.Call("titel"+".js", "titleOf") // want file does not exist
	f.Call(titles, <-names)          // want cannot be traced
	f.Call(<-names, "titleOf")       // want cannot be traced
	for _, each := range []undo{
		{"title.js", "titleOf"},
		{"refs.js", "numberOf"},
		{module: "refs.js", function: "titleOf"}, // want refs.js does not export titleOf
	} {
		f.Call(each.module, each.function)
	}
	PageFunction("to-json.js")
	PageFunction("dom.js")    // want holds one exported function
	names <- "act/missing.js" // want has no file act/missing.js
}

type command struct {
	Method string `json:"method"`
	Owner  string `json:"owner,omitempty"`
	Params any    `json:"params"`
}

func send(method string) command { return command{Method: method} }

func same(text string) (int, string) { return 0, text }

func enable(domain string) { send(domain + ".enable") }

func protocol(event string) bool {
	send("Page.navigate")
	send("Input.dispatchKeyEvent")
	send("tabs.open")
	send("tabs.opne")     // want commands.js lacks it
	send("Browser.close") // want methods.json lacks it
	enable("CSS")
	enable("Media")                 // want Media.enable is sent
	_, method := same("Page.crash") // want Page.crash is sent
	send(method)
	same("Page.close")
	return event == "Page.frameNavigated" || event == "Tabwire.offer" ||
		event == "Page.frameNavigate" || // want the protocol has no Page.frameNavigate
		event == "Pgae.frameNavigated" || // want the protocol has no Pgae.frameNavigated
		event == "Tabwire.offered" // want the protocol has no Tabwire.offered
}
