package harness

import "strings"

// NewComposeProject makes a project of two services on one bridge. The devcontainer is "app". The other, "api",
// serves HTTP on port 8080, where / says "hello from api".
func (e *Engine) NewComposeProject(t Scope, name string) *Project {
	t.Helper()
	p := e.newProject(t, name, P{"dockerComposeFile": "compose.yaml", "service": "app", "workspaceFolder": "/workspace"})
	labelName, project, _ := strings.Cut(e.Label, "=")
	labels := P{labelName: project}
	service := func(script string, volumes ...string) P {
		return P{"image": e.Image, "labels": labels, "stop_grace_period": "0s", "command": []string{"sh", "-c", script}, "volumes": append(volumes, Mounts()...)}
	}
	p.writeJSON(t, ".devcontainer/compose.yaml", P{
		"networks": P{"default": P{"labels": labels}},
		"services": P{
			"app": service("exec sleep 86400", p.Dir+":/workspace"),
			"api": service("echo hello from api >/tmp/index.html && exec httpd -f -p 8080 -h /tmp"),
		},
	})
	p.Env = []string{"COMPOSE_PROJECT_NAME=" + project}
	return p
}
