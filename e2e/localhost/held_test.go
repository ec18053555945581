package localhost

import (
	"fmt"
	"strconv"
	"testing"

	"tabwire/auth/fault"
	h "tabwire/e2e/harness"
)

func TestAHeldPortMovesAndSaysWhatThatMeans(t *testing.T) {
	far, port := allowed(t), h.FreePort(t)
	persons := serveHere(t, port)
	far.serve("app", port)
	number, _ := strconv.Atoi(port)
	far.serve("neighbour", strconv.Itoa(number+10))
	moved := fmt.Sprint("localhost:", number+9)
	said := far.Run("navigate", "localhost:"+port+"/a")
	h.Contains(t, said, "port "+port+" is held on the browser's machine", moved, "CORS", "OAuth")
	h.Equal(t, far.title(), "app as "+moved+"/a")
	h.Lacks(t, said+far.Run("access"), "asked", "prompt")
	h.Lacks(t, far.Run("navigate", "localhost:"+port), "CORS")

	t.Log("a link or a login that names the old port comes to the new one")
	far.Run("navigate", "localhost:"+port+"/redirect?to=http://localhost:"+port+"/callback")
	h.Equal(t, far.title(), "app as "+moved+"/callback")
	h.Contains(t, far.Fails(fault.AddressInUse, "forward", port, "--as", port), "does not lead to your server")
	h.Equal(t, persons.requests.Load(), 0)

	h.Check(t, persons.Close())
	far.Run("forward", port, "--as", port)
	far.Run("navigate", "localhost:"+port)
	h.Equal(t, far.title(), "app as localhost:"+port+"/")
}

func TestThePersonSaysInTheFirstPromptThatAPortLeadsThere(t *testing.T) {
	far, port := stranger(t), h.FreePort(t)
	app := far.serve("app", port)
	relay := far.relay(port)
	far.Fails(fault.AccessDenied, "navigate", "localhost:"+port)
	asking().Picture(t, "first-prompt-with-port", "Port "+port+" leads to it")
	far.answer("Port "+port+" leads to it", "Allow")
	h.Contains(t, far.Run("navigate", "localhost:"+port), "through the program that holds it")
	h.Equal(t, far.title(), "app as localhost:"+port+"/")
	h.Equal(t, far.eval(connects(port))+", "+far.eval(fetches(far.serveNew("API"))), "app, API")

	t.Log("a server that restarts keeps the port")
	h.Check(t, app.Close())
	h.Contains(t, far.Fails(fault.NavigationFailed, "reload"), "nothing listens on port "+port)
	far.serve("restarted", port)
	far.Run("navigate", "localhost:"+port)
	h.Equal(t, far.title(), "restarted as localhost:"+port+"/")

	t.Log("their word does not open a program that takes the port later")
	h.Check(t, relay.Close())
	persons := serveHere(t, port)
	far.Run("reload")
	h.Contains(t, far.title(), "restarted as")
	h.Lacks(t, far.title(), port)
	h.Equal(t, persons.requests.Load(), 0)
}

func TestThePersonIsAskedOnceAboutAPortThatSeemsToLeadThere(t *testing.T) {
	far, yes, no := allowed(t), h.FreePort(t), h.FreePort(t)
	for _, port := range []string{yes, no} {
		far.serve("app", port)
		far.relay(port)
	}
	h.Contains(t, far.Run("navigate", "localhost:"+yes), "is held", "the person has been asked")
	h.Lacks(t, far.title(), yes)
	asking().Picture(t, "port-prompt", "Does a program here forward")
	far.answer("Yes")
	far.Run("navigate", "localhost:"+yes)
	h.Equal(t, far.title(), "app as localhost:"+yes+"/")
	h.Equal(t, len(far.forwards()), 1)

	far.Run("navigate", "localhost:"+no)
	far.answer("No")
	far.Run("forward", "stop", no)
	far.Run("navigate", "localhost:"+no)
	h.Lacks(t, far.title(), no)
	h.Lacks(t, far.Run("access"), "prompt")
}
