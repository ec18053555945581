//go:build linux

package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
)

// Run takes an operation of the package api, with that operation's own types. The first call starts the broker.
func ExampleRun() {
	c, err := client.New(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	policy, err := client.Run(context.Background(), c, api.PolicyDeny, api.PolicyParams{Site: []string{"https://Bank.example/"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(policy.Rules[0])
	// Output: deny bank.example
}

// Each failure has a code to branch on.
func ExampleRun_failure() {
	c, err := client.New(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = client.Run(context.Background(), c, api.PolicyAllow, api.PolicyParams{Site: []string{"example.com/admin"}})
	if fault.Is(err, fault.InvalidParams) {
		fmt.Println(fault.From(err).Message)
	}
	// Output: "example.com/admin" is not a site pattern: it has a path, and rules apply to whole sites
}

// Do takes an operation by its name, with parameters as JSON.
func ExampleClient_Do() {
	c, err := client.New(client.Options{Session: "checkout"})
	if err != nil {
		log.Fatal(err)
	}
	reply := c.Do(context.Background(), api.Call{Op: "session.end", Params: json.RawMessage(`{"keep_tabs": true}`), Format: api.FormatText})
	if reply.Error != nil {
		log.Fatal(reply.Error)
	}
	fmt.Println(reply.Text)
	// Output: ended session checkout
}

// Reach checks the way to the broker, and needs no browser.
func ExampleClient_Reach() {
	c, err := client.New(client.Options{})
	if err != nil {
		log.Fatal(err)
	}
	route, err := c.Reach(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("through a tunnel:", route.Link)
	// Output: through a tunnel: false
}
