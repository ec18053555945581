package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

// app is what every command shares: the streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	json                     bool
	session, broker, browser string
	// began tells a command's own failure from a command line that could not be parsed.
	began bool
}

// exitStatus ends a command that has already said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func (a *app) home() (home.Home, error) { return home.Find() }

func (a *app) clientOptions() client.Options {
	return client.Options{Broker: a.broker, Session: a.session, Browser: a.browser}
}

func (a *app) client() (*client.Client, error) {
	options := a.clientOptions()
	options.Progress = a.progress()
	return client.New(options)
}

// call runs an operation and prints its outcome.
func (a *app) call(ctx context.Context, op string, params json.RawMessage) error {
	broker, err := a.client()
	if err != nil {
		return err
	}
	format := api.FormatText
	if a.json {
		format = api.FormatJSON
	}
	if status := a.report(broker.Do(ctx, api.Call{Op: op, Params: params, Format: format}).Outcome); status != 0 {
		return exitStatus(status)
	}
	return nil
}

// print shows the result of a command that ran on this machine.
func (a *app) print(result api.Result) error {
	outcome := api.Outcome{OK: true}
	if a.json {
		encoded, err := json.Marshal(result)
		if err != nil {
			return err
		}
		outcome.Result = encoded
	} else {
		outcome.Text = result.Text()
	}
	a.report(outcome)
	return nil
}

// report prints an outcome and returns its exit status. Notes and errors go to stderr, so that stdout
// holds the result alone.
func (a *app) report(outcome api.Outcome) int {
	status := 0
	if outcome.Error != nil {
		status = outcome.Error.Code.Meaning().Exit
	}
	if a.json {
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(outcome) // Its result was JSON when it arrived.
		// Such characters stand only inside strings, where their escapes mean the same.
		fmt.Fprint(a.stdout, api.Printable(encoded.String()))
		return status
	}
	if outcome.Text != "" {
		fmt.Fprintln(a.stdout, api.Printable(outcome.Text))
	}
	for _, note := range outcome.Notes {
		fmt.Fprintln(a.stderr, "note:", api.Printable(note))
	}
	if failure := outcome.Error; failure != nil {
		fmt.Fprintf(a.stderr, "%s %s\n", paint(a.stderr, red, "error "+string(failure.Code)+":"), api.Printable(failure.Message))
		if failure.Hint != "" {
			fmt.Fprintln(a.stderr, "hint:", api.Printable(failure.Hint))
		}
	}
	return status
}

const red = "31"

// paint colours text only for a terminal, and never under NO_COLOR.
func paint(to io.Writer, colour, text string) string {
	if !isTerminal(to) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
