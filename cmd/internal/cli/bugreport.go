package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"

	"tabwire/auth"
	"tabwire/auth/home"
	"tabwire/broker/api"
	"tabwire/broker/client"
	"tabwire/deploy"
	"tabwire/deploy/agents"
)

// reportedLogLines is how much of the end of each daemon's log a report covers.
const reportedLogLines = 30

// bugReport is built from versions, codes and fixed words alone. Free text is left out rather than
// scrubbed, because no pattern knows every secret, name or address.
type bugReport struct {
	Sections []reportSection `json:"sections"`
}

type reportSection struct {
	Title string   `json:"title"`
	Lines []string `json:"lines"`
}

func newBugReport(ctx context.Context, h home.Home, diagnosis client.Diagnosis) bugReport {
	settings, _ := h.Settings() // A damaged file shows as a broken hop.
	machine := []string{
		thisVersion().Text(),
		fmt.Sprintf("set up: %t; TABWIRE_HOME set: %t; inside: %s", settings.SetUp, os.Getenv(home.EnvVar) != "", cmp.Or(deploy.FindOutside().System, "no other system")),
	}
	if login, err := loginService(h); err == nil {
		status := login.Status(ctx)
		machine = append(machine, fmt.Sprintf("service (%s): installed %t, current %t, active %t", status.Manager, status.Installed, status.Current, status.Active))
	}
	return bugReport{[]reportSection{
		{"Machine", machine}, {"Hops", reportHops(diagnosis)}, {"Agents", reportAgents()},
		{"Broker log", reportLog(h, home.Broker)}, {"Link log", reportLog(h, home.Link)},
	}}
}

func reportHops(diagnosis client.Diagnosis) (lines []string) {
	for _, hop := range diagnosis.Hops {
		line := hop.Name + ": " + string(hop.State)
		if hop.Error != nil {
			line += ", " + string(hop.Error.Code)
		}
		lines = append(lines, line)
	}
	if status := diagnosis.Status; status.Version != "" {
		lines = append(lines, fmt.Sprintf("broker %s; through a tunnel: %t; scopes %v", status.Version, status.Tunnel, status.Scopes))
	}
	for _, b := range diagnosis.Status.Browsers {
		lines = append(lines, fmt.Sprintf("Chromium %s on %s; extension %s; launched: %t; access %s; %s",
			b.Version, b.OS, b.ExtensionVersion, b.Launched, b.Access, api.Count(b.Tabs, "tab")))
	}
	return lines
}

func reportAgents() (lines []string) {
	request, err := new(agentFlags).request(agents.Names())
	if err != nil {
		return nil
	}
	for _, item := range request.Status() {
		if item.State != agents.Missing {
			lines = append(lines, fmt.Sprint(item.Agent, " ", item.Part, ": ", item.State))
		}
	}
	return lines
}

// reportLog keeps each event's time, level and fixed message, and a crash's source lines. It drops all values.
func reportLog(h home.Home, daemon home.Daemon) (lines []string) {
	event := regexp.MustCompile(`^time=(\S+) level=(\w+) msg="?([\w ,;'` + "`" + `-]+?)"?(?: \w+=|$)`)
	frame := regexp.MustCompile(`^\t.*?(\w+/\w+\.go:\d+)(?: \+0x\w+)?$`)
	h, _ = auth.HomeOf(h, daemon)        // The diagnosis tells of a damaged home.
	log, _ := h.ReadSecret(daemon.Log()) // A daemon that never ran has none.
	for line := range strings.SplitSeq(string(log), "\n") {
		if parts := event.FindStringSubmatch(line); parts != nil {
			lines = append(lines, strings.Join(parts[1:], " "))
		} else if parts := frame.FindStringSubmatch(line); parts != nil {
			lines = append(lines, "  at "+parts[1])
		} else if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			lines = append(lines, "crash")
		}
	}
	return lines[max(0, len(lines)-reportedLogLines):]
}

func (r bugReport) Text() string {
	var parts []string
	for _, section := range r.Sections {
		if len(section.Lines) > 0 {
			parts = append(parts, section.Title+"\n  "+strings.Join(section.Lines, "\n  "))
		}
	}
	return strings.Join(parts, "\n\n")
}
