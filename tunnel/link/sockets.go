package link

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// socketPoll is how often the table of sockets is read while a connection is awaited. The kernel gives no event for one.
const socketPoll = 5 * time.Millisecond

// socket is a row of Linux's table of TCP sockets.
type socket struct {
	port      int
	peer      string
	listening bool
}

// readSockets fails on any other system.
func readSockets() ([]socket, error) {
	four, err := os.ReadFile("/proc/net/tcp")
	six, _ := os.ReadFile("/proc/net/tcp6") // A machine may have no IPv6.
	return parseSockets(string(four) + string(six)), err
}

func parseSockets(table string) (sockets []socket) {
	const local, remote, state, listen = 1, 2, 3, "0A"
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= state {
			continue
		}
		_, hex, _ := strings.Cut(fields[local], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil {
			sockets = append(sockets, socket{port: int(port), peer: fields[remote], listening: fields[state] == listen})
		}
	}
	return sockets
}

// listeningAmong lists the ports of a range that listen, as far as the system tells. It connects to none.
func listeningAmong(first, last int) (ports []int) {
	sockets, _ := readSockets()
	for _, each := range sockets {
		if each.listening && each.port >= first && each.port <= last && !slices.Contains(ports, each.port) {
			ports = append(ports, each.port)
		}
	}
	return ports
}

// watchConnections returns a function that waits for a connection to the port that is not there now.
func watchConnections(port int) (arrival func(context.Context) error, err error) {
	before, err := readSockets()
	before = slices.DeleteFunc(before, func(each socket) bool { return each.port != port })
	isNew := func(each socket) bool { return each.port == port && !each.listening && !slices.Contains(before, each) }
	return func(ctx context.Context) error {
		ticker := time.NewTicker(socketPoll)
		defer ticker.Stop()
		for {
			if now, err := readSockets(); err != nil || slices.ContainsFunc(now, isNew) {
				return err
			}
			select {
			case <-ticker.C:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}, err
}
