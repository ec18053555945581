// Command importer is a program of another module. Its argument is Options.Executable.
package main

import (
	"context"
	"fmt"
	"os"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

func main() {
	// As if it were built from a later tabwire than the one that is installed.
	api.Version = "99.0.0"
	c, err := client.New(client.Options{Executable: os.Args[1]})
	var policy api.PolicyResult
	if err == nil {
		policy, err = client.Run(context.Background(), c, api.PolicyDeny, api.PolicyParams{Site: []string{"bank.test"}})
	}
	if err != nil {
		failure := fault.From(err)
		fmt.Println(failure.Code, failure.Message, failure.Hint)
		os.Exit(1)
	}
	fmt.Println(policy.Rules)
}
