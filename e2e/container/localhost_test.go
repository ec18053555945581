package container

import (
	"testing"

	h "tabwire/e2e/harness"
)

const orders = `require('node:http').createServer((request, response) => {
	response.setHeader('Access-Control-Allow-Origin', '*');
	response.end(request.method + ' in ' + require('node:os').hostname());
}).listen(process.argv[2], '127.0.0.1')`

// shop is a Vite app whose API is on a second port. Docker publishes the app's port, as a devcontainer's appPort does.
type shop struct {
	*h.Project
	app, api string
}

func newShop(t *testing.T) shop {
	s := shop{app: h.FreePort(t), api: h.FreePort(t)}
	s.Project = h.Docker(t).NewProject(t, "shop", h.P{"runArgs": []string{"-p", "127.0.0.1:" + s.app + ":" + s.app}})
	s.Write(t, "api.cjs", orders)
	s.Write(t, "index.html", `<button>Save</button><p></p><script type=module src=/main.js></script>`)
	s.Write(t, "main.js", `document.querySelector('button').onclick = async () => {
		const answer = await fetch('http://localhost:`+s.api+`/orders', {method: 'POST'});
		document.querySelector('p').textContent = await answer.text();
	}`)
	return s
}

func (s shop) serve(t *testing.T, box *h.Container, host string) {
	box.Background(t, "node", "api.cjs", s.api)
	box.Serve(t, s.app, "node", "/node_modules/vite/bin/vite.js", "--host", host, "--port", s.app, "--strictPort")
	box.Shell(t, "until netstat -ltn | grep -q ':"+s.api+" '; do sleep 0.02; done")
}

// save uses the app, and checks that this container's API answered.
func (s shop) save(t *testing.T, box *h.Container) {
	box.Run(t, "tabwire", "click", "text=Save")
	box.Run(t, "tabwire", "wait", "--text", "POST in "+box.Run(t, "hostname"), "--timeout", h.Timeout.String())
	h.Lacks(t, box.Run(t, "tabwire", "investigate"), "ERR_", "WebSocket")
}

func TestAnAgentUsesAViteAppAndItsAPIBeforeAndAfterARebuild(t *testing.T) {
	t.Parallel()
	laptop, s := h.NewLaptop(t, h.Options{AskConsent: true}), newShop(t)
	box := s.Up(t)
	s.Attach(t, laptop.Local, ".", "--install", "claude")
	s.serve(t, box, "0.0.0.0")
	navigate := []string{"tabwire", "navigate", "localhost:" + s.app, "--timeout", h.Timeout.String()}
	h.Contains(t, box.Try(t, navigate...).Stderr, "access_denied")
	laptop.Press(t, "Allow")
	box.Run(t, "tabwire", "access", "request")

	t.Log("the engine publishes the port for this container, so the app keeps it")
	box.Run(t, navigate...)
	h.Equal(t, box.Run(t, "tabwire", "eval", "location.port"), `"`+s.app+`"`)
	s.save(t, box)

	t.Log("Vite's default, loopback alone, is out of the published port's reach, so the app moves")
	box = s.Rebuild(t)
	box.AwaitBroker(t)
	h.Contains(t, box.Try(t, navigate...).Stderr, "navigation_failed", "no server has been seen on port "+s.app)
	s.serve(t, box, "localhost")
	moved := box.Try(t, navigate...)
	h.Equal(t, moved.Status, 0)
	h.Contains(t, moved.Stderr, "is your port "+s.app, "CORS")
	s.save(t, box)

	t.Log("an edit reaches the page over Vite's WebSocket")
	s.Write(t, "index.html", `<h1>Edited</h1>`)
	box.Run(t, "tabwire", "wait", "--text", "Edited", "--timeout", h.Timeout.String())
}
