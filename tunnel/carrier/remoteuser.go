package carrier

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"strings"

	"tabwire/auth/fault"
)

// maxUserName is what useradd allows. It also keeps a label from putting a token of this machine's on a command line.
const maxUserName = 32

// remoteUser is who the devcontainer's tools run as, and which of this machine's variables say so.
// In its metadata, the last entry to name one wins.
func (c Container) remoteUser() (user string, variables []string, err error) {
	type entry struct{ RemoteUser, ContainerUser string }
	metadata := []byte(c.inspected.Config.Labels[metadataLabel])
	var entries []entry
	if json.Unmarshal(metadata, &entries) != nil {
		entries = make([]entry, 1)
		_ = json.Unmarshal(metadata, &entries[0]) // With no metadata, the container's own user applies.
	}
	var remote, own string
	for _, e := range entries {
		remote, own = cmp.Or(e.RemoteUser, remote), cmp.Or(e.ContainerUser, own)
	}
	written := remote
	if user, variables = c.expand(remote); user == "" {
		written = own
		user, variables = c.expand(own)
		// The container was made with that user, so one that cannot be worked out is its own.
		if !isUserName(user) {
			user, variables = "", nil
		}
	}
	if !isUserName(user) {
		return "", nil, fault.New(fault.AttachFailed, "the devcontainer's remoteUser, %.60q, does not come to a user's name", written).
			WithHint("Name the user: tabwire attach docker://USER@%s", c.Name)
	}
	return user, variables, nil
}

func isUserName(text string) bool {
	return len(text) <= maxUserName && !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, isUnsafe)
}

// expand fills in devcontainer.json's variables, which the label keeps as they were written. An unknown one stays.
func (c Container) expand(text string) (expanded string, variables []string) {
	for {
		before, rest, _ := strings.Cut(text, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !closed {
			return expanded + text, variables
		}
		parts := append(strings.Split(inside, ":"), "", "")
		var value string
		var known bool
		switch parts[0] {
		case "localEnv", "env":
			variables = append(variables, parts[1])
			value, known = lookUp(append(os.Environ(), c.via.Env...), parts[1])
		case "containerEnv":
			value, known = lookUp(c.inspected.Config.Env, parts[1])
		case "localWorkspaceFolderBasename":
			value, known = path.Base(strings.ReplaceAll(c.Project, `\`, "/")), true
		case "containerWorkspaceFolderBasename":
			value, known = path.Base(c.workspace()), true
		default:
			value, known = "${"+inside+"}", true
		}
		if !known {
			value = parts[2]
		}
		expanded, text = expanded+before+value, after
	}
}

// workspace is where the project's folder is mounted.
func (c Container) workspace() string {
	for _, mount := range c.inspected.Mounts {
		if c.belongsTo(mount.Source) {
			return mount.Destination
		}
	}
	return strings.ReplaceAll(c.Project, `\`, "/")
}
