// Command tabwire lets a coding agent use the Chrome that a person already has open.
package main

import (
	"os"

	"tabwire/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Args(os.Args), os.Stdin, os.Stdout, os.Stderr))
}
