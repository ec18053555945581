//go:build linux

package carrier

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/auth/place"
)

var docker = Target{Kind: Devcontainer, Program: "/bin/docker", Env: []string{"WHO=zoe", "TOKEN=" + strings.Repeat("s", 40)}}

// labelled is a container as the engine would describe it.
func labelled(t *testing.T, id, folder, config, metadata string) Container {
	t.Helper()
	output, _ := json.Marshal([]any{map[string]any{"Id": id, "Name": "/" + id + "-name", "Config": map[string]any{
		"Env": []string{"INSIDE=node"}, "Labels": map[string]string{folderLabel: folder, configLabel: folder + config, metadataLabel: metadata},
	}}})
	all, err := docker.parseContainers(output)
	if err != nil {
		t.Fatal(err)
	}
	return all[0]
}

func TestRemoteUser(t *testing.T) {
	for metadata, want := range map[string]string{
		``: "",
		`[{"remoteUser":"first"},{"remoteUser":"vscode"},{"containerUser":"root"}]`: "vscode",
		`{"containerUser":"node"}`:                                "node",
		`{"remoteUser":"${localEnv:WHO}"}`:                        "zoe",
		`{"remoteUser":"${localEnv:UNSET}${env:WHO:other}"}`:      "zoe",
		`{"remoteUser":"${localEnv:UNSET:dev}"}`:                  "dev",
		`{"remoteUser":"${localEnv:UNSET}","containerUser":"me"}`: "me",
		`{"remoteUser":"${containerEnv:INSIDE}"}`:                 "node",
		`{"remoteUser":"${localWorkspaceFolderBasename}-dev"}`:    "shop-dev",
	} {
		if got, _, err := labelled(t, "a", "/shop", "", metadata).remoteUser(); got != want || err != nil {
			t.Errorf("%s gave %q, %v", metadata, got, err)
		}
	}
	for _, user := range []string{"--privileged", "${devcontainerId}", "${localEnv:TOKEN}", "a b"} {
		c := labelled(t, "a", "/shop", "", `{"remoteUser":"`+user+`"}`)
		_, _, err := c.remoteUser()
		wantFault(t, err, fault.AttachFailed, false, user, "docker://USER@a-name")
		if kept := c.ByFolder().Lasting().Env; len(kept) > 0 {
			t.Errorf("%s keeps %q", user, kept)
		}
	}
}

func TestAWindowsFolderSeenFromWSL(t *testing.T) {
	mounts := func() []place.Mount {
		return []place.Mount{
			{Root: "/", Point: "/d", Source: `D:\`},
			{Root: "/", Point: "/windows/e", Source: "drvfs", Options: `rw,aname=drvfs;path=E:\;uid=1000`},
		}
	}
	for label, want := range map[string]string{
		`c:\Users\Zoë\shop`: "/mnt/c/Users/Zoë/shop", `D:/shop`: "/d/shop", `e:\shop`: "/windows/e/shop",
		`\\wsl.localhost\Ubuntu\home\shop`: "/home/shop", `\\wsl$\Ubuntu\shop`: "/shop", "/home/shop": "/home/shop",
	} {
		if got := seenFromWSL(label, mounts); got != want {
			t.Errorf("%s is %s", label, got)
		}
	}
	if !labelled(t, "a", `q:\Users\Shop`, "", "").belongsTo("/mnt/q/users/shop") || labelled(t, "a", "/Shop", "", "").belongsTo("/shop") {
		t.Error("letter case should count only off Windows' drives")
	}
}

func TestWhichContainerAFolderMeans(t *testing.T) {
	top := t.TempDir()
	put(t, top+"/inner/.devcontainer.json", "")
	all := []Container{
		labelled(t, "sibling", top+"-2", "", ""),
		labelled(t, "outer", top, "/.devcontainer/devcontainer.json", ""),
		labelled(t, "gpu", top, "/.devcontainer/gpu/devcontainer.json", ""),
	}
	for _, c := range []struct {
		target Target
		mode   Mode
		want   string
	}{
		{Target{Name: top + "/src"}, Background, "outer"},
		{Target{Name: top + "/inner"}, Requested, "outer"},
		{Target{Name: top + "/inner"}, Background, ""},
		{Target{Name: top + "/src", Project: top + "/src"}, Background, ""},
		{all[2].ByFolder(), Background, "gpu"},
	} {
		c.target.Kind = Devcontainer
		found, err := c.target.chooseDevcontainer(all, c.mode)
		if found.ID != c.want || errors.Is(err, ErrNoDevcontainer) != (c.want == "") {
			t.Errorf("%s in mode %d means %q, %v", c.target, c.mode, found.ID, err)
		}
	}
}

func TestWhichTargetsMeanAContainer(t *testing.T) {
	c := labelled(t, "0123456789abcdef", "/shop", "", `{"remoteUser":"dev"}`)
	for want, targets := range map[bool][]Target{
		true: {
			{Kind: Docker, Name: c.Name}, {Kind: Docker, Name: c.ID[:12], User: "dev"},
			{Kind: Docker, Name: "before-a-rebuild", Project: "/shop"}, {Kind: Devcontainer, Name: "/shop/src"}, c.ByFolder(),
		},
		false: {
			{Kind: Docker, Name: c.Name, User: "root"}, {Kind: SSH, Name: c.Name}, {Kind: Podman, Name: c.Name, Program: "podman"},
			{Kind: Docker, Name: c.Name, Env: []string{"DOCKER_HOST=ssh://box"}}, {Kind: Devcontainer, Name: "/shop", Project: "/shop", Variant: "gpu"},
		},
	} {
		for _, target := range targets {
			if c.IsPlaceOf(target) != want {
				t.Errorf("%+v should give %v", target, want)
			}
		}
	}
}

func TestOnlyAPortThatLeadsToItselfCountsAsPublished(t *testing.T) {
	got := publishedIn(map[string][]binding{
		"3000/tcp": {{"0.0.0.0", "3001"}, {"::", "3000"}}, "80/tcp": {{"127.0.0.1", "80"}}, "81/tcp": {{"", "81"}},
		"53/udp": {{"", "53"}}, "5000/tcp": {{"", "5001"}}, "6000/tcp": {{"192.0.2.1", "6000"}, {"127.0.0.2", "6000"}}, "7000/tcp": nil,
	})
	if !slices.Equal(got, []int{80, 81, 3000}) {
		t.Error(got)
	}
	for endpoint, want := range map[string]bool{
		"": true, "unix:///run/docker.sock": true, "npipe:////./pipe/docker_engine": true, "tcp://127.0.0.1:2375": true,
		"ssh://me@box": false, "tcp://192.0.2.1:2376": false,
	} {
		if isLocalEndpoint(endpoint) != want {
			t.Errorf("%q should give %v", endpoint, want)
		}
	}
}

func FuzzLabels(f *testing.F) {
	f.Add(`c:\shop`, `\.devcontainer\gpu\devcontainer.json`, `[{"remoteUser":"${localEnv:WHO:x}${"}]`)
	f.Add("/shop\n", "", `{"remoteUser":"-u"}`)
	f.Fuzz(func(t *testing.T, folder, config, metadata string) {
		c := labelled(t, "a", folder, config, metadata)
		if strings.HasPrefix(c.User, "-") || strings.ContainsAny(c.User, " \n'\"`$;|&") || strings.ContainsAny(c.ByFolder().String(), "\n\x1b") {
			t.Fatalf("the user is %q, and the target %q", c.User, c.ByFolder())
		}
	})
}
