package cli

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"tabwire/auth/fault"
)

// readSecret takes all of stdin, or at a terminal one line that is not shown.
func readSecret(stdin io.Reader) (string, error) {
	terminal, isFile := stdin.(*os.File)
	if !isFile || !term.IsTerminal(int(terminal.Fd())) {
		return readInput(stdin)
	}
	fmt.Fprint(os.Stderr, "The value, which is not shown: ")
	defer fmt.Fprintln(os.Stderr)
	value, err := term.ReadPassword(int(terminal.Fd()))
	if err != nil {
		return "", fault.New(fault.FileError, "cannot read the terminal: %w", err).WithHint("Pipe the value in.")
	}
	return string(value), nil
}
