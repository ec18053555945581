package carrier

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// Container is a running container, as its engine describes it. Nothing in it comes from the far side's programs.
type Container struct {
	ID, Name string
	// User is who the target runs as there. It is empty for the container's own user.
	User string
	// Project is the folder whose devcontainer it is, if any, and Variant names one of the folder's several configurations.
	Project, Variant string

	via       Target
	inspected inspected
}

// inspected is the part of `docker inspect` that matters here. podman's has the same fields.
type inspected struct {
	ID     string `json:"Id"`
	Name   string
	State  struct{ Running *bool }
	Config struct {
		User   string
		Env    []string
		Labels map[string]string
	}
	HostConfig      struct{ NetworkMode string }
	NetworkSettings struct{ Ports map[string][]binding }
	Mounts          []struct{ Source, Destination string }
}

// hasEngine reports whether the target is reached through Docker or Podman.
func (t Target) hasEngine() bool {
	return t.Kind == Docker || t.Kind == Podman || t.Kind == Devcontainer
}

func (t Target) isPodman() bool { return strings.HasPrefix(filepath.Base(t.Program), "podman") }

// Locate finds a target's container. It is asked at each attempt, because a rebuild changes the id and may change the user.
// The result is zero for another kind of target, and for a name that the engine does not know, of which `exec` says more.
func Locate(ctx context.Context, t Target, mode Mode) (found Container, err error) {
	if t.Kind == Devcontainer {
		if found, err = t.findDevcontainer(ctx, mode); err != nil {
			return found, err
		}
	} else if t.hasEngine() {
		if all, _ := t.inspect(ctx, t.Name); len(all) == 1 {
			found = all[0]
		}
	}
	if running := found.inspected.State.Running; running != nil && !*running {
		return found, passing("the container is stopped").WithHint("Start it: tabwire never does.")
	}
	if t.User == "" {
		_, _, err = found.remoteUser()
	}
	return found, err
}

// execArguments runs `sh` in a container. `exec` never starts a stopped one.
func (t Target) execArguments(container, user string) []string {
	args := []string{"exec", "-i"}
	if t.isPodman() {
		args = append(args, "--detach-keys=") // Or two bytes of the stream would end it.
	}
	return append(withOption(args, "-u", user), container, "sh")
}

func (t Target) inspect(ctx context.Context, names ...string) ([]Container, error) {
	output, err := t.ask(ctx, append([]string{"inspect", "--type", "container"}, names...)...)
	if err != nil {
		return nil, err
	}
	return t.parseContainers(output)
}

func (t Target) parseContainers(output []byte) (containers []Container, err error) {
	var all []inspected
	if err := json.Unmarshal(output, &all); err != nil {
		return nil, passing("the output of `%s inspect` is not what was expected: %v", filepath.Base(t.Program), err)
	}
	for _, each := range all {
		c := Container{ID: each.ID, Name: strings.TrimPrefix(each.Name, "/"), via: t, inspected: each}
		c.Project, c.Variant = projectOf(each.Config.Labels)
		remoteUser, _, _ := c.remoteUser() // Locate reports a failure, for the one container that is wanted.
		c.User = cmp.Or(t.User, remoteUser)
		containers = append(containers, c)
	}
	return containers, nil
}

// Pin is the target with what its container showed. A folder's target then means that project alone, and no longer one above it.
func (c Container) Pin(t Target) Target {
	if c.ID == "" {
		return t
	}
	t.Project, t.Variant = c.Project, c.Variant
	_, t.UserVariables, _ = c.remoteUser()
	if t.Kind == Devcontainer {
		t.Name = c.Project
	}
	return t
}

// ByFolder is the target that finds a devcontainer by its folder, and so also after a rebuild.
func (c Container) ByFolder() Target {
	t := c.via
	t.Kind, t.User = Devcontainer, ""
	return c.Pin(t)
}

// IsPlaceOf reports whether a target means this container and user, or the devcontainer that this one replaced.
func (c Container) IsPlaceOf(t Target) bool {
	remoteUser, _, _ := c.remoteUser()
	if c.ID == "" || !t.hasEngine() || c.account(cmp.Or(t.User, remoteUser)) != c.account(c.User) {
		return false
	}
	switch {
	case t.Project != "" && c.belongsTo(t.Project) && t.Variant == c.Variant:
		return true
	case t.Kind == Devcontainer:
		return t.Project == "" && slices.ContainsFunc(foldersUpTo(t.Name, hasConfiguration), c.belongsTo)
	}
	return c.IsNamedBy(t)
}

// IsNamedBy reports whether a target has this container's own name or id.
func (c Container) IsNamedBy(t Target) bool {
	const shortID = 12
	return SameEngine(t, c.via) && (t.Name == c.Name || (len(t.Name) >= shortID && strings.HasPrefix(c.ID, t.Name)))
}

// account evens out the ways to write a user, as far as that needs no look inside.
func (c Container) account(user string) string {
	name, _, _ := strings.Cut(cmp.Or(user, c.inspected.Config.User, "root"), ":")
	if name == "0" {
		return "root"
	}
	return name
}

// SameEngine reports whether two targets run one client against one daemon.
func SameEngine(a, b Target) bool {
	differs := func(name string) bool { return valueIn(a.Env, name) != valueIn(b.Env, name) }
	return a.hasEngine() && b.hasEngine() && a.isPodman() == b.isPodman() &&
		!slices.ContainsFunc([]string{"DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION"}, differs)
}
