package forward

import (
	"context"
	"log/slog"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/home"
	"tabwire/tunnel"
)

func TestAPortThatTheBrowsersSystemHoldsIsPassedOver(t *testing.T) {
	var asked []int
	table, err := NewTable(Config{Home: home.At(t.TempDir()), Log: slog.Default(), AwaitRelay: func(_ context.Context, port int) error {
		if asked = append(asked, port); len(asked) == 1 {
			return fault.New(fault.AddressInUse, "a program of Windows holds it")
		}
		return nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	f, err := table.add(forward{Owner: "box", server: server{Port: 3000}}, 0)
	if err != nil || len(asked) != 2 || f.BrowserPort != asked[1] {
		t.Fatal(f, asked, err)
	}
	if asked[0] != asked[1] && tunnel.Listens(t.Context(), asked[0]) {
		t.Error("the port that was passed over is still open")
	}
}
