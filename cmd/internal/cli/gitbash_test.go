//go:build unix

package cli

import (
	"os"
	"strings"
	"testing"

	"tabwire/broker/api"
)

func TestWhatGitBashTookForAPathArrivesAsTyped(t *testing.T) {
	const root = "C:/Program Files/Git"
	bin := t.TempDir()
	if err := os.WriteFile(bin+"/cygpath", []byte("#!/bin/sh\necho '"+root+"/'"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	t.Setenv("MSYSTEM", "MINGW64")
	check := func(op *api.Operation, args []string, stdin, want string, notes int) {
		t.Helper()
		given := &givenParams{op: op, values: map[string][]string{}, fromStdin: stdin != ""}
		if params, err := given.params(args, strings.NewReader(stdin)); err != nil || !strings.Contains(string(params), want) || len(given.notes) != notes {
			t.Errorf("%q gave %s, %q, %v", args, params, given.notes, err)
		}
	}
	check(api.RulesAdd.Operation, []string{root + "/api/pay"}, "", `"/api/pay"`, 0)
	check(api.Click.Operation, []string{"text=" + root + "/help"}, "", `"text=/help"`, 0)
	check(api.RulesAdd.Operation, []string{"A:/b"}, "", `"A:/b"`, 1)
	check(api.Navigate.Operation, []string{"HTTP://a.test/"}, "", `"HTTP://a.test/"`, 0)
	check(api.Screenshot.Operation, []string{root + "/a.png"}, "", root, 0)
	check(api.Fill.Operation, []string{"e1"}, root+"/a", root, 0)
	t.Setenv("MSYS2_ARG_CONV_EXCL", "*")
	check(api.RulesAdd.Operation, []string{root + "/api/pay"}, "", root, 0)
}
