package client

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tabwire/auth/fault"
)

const (
	// keySearchSize is how much of a file's start is searched for a private key.
	keySearchSize = 16 << 10
	// maxLinkHops stops a loop of symbolic links.
	maxLinkHops = 40
)

// Where programs keep credentials. A match is by whole, lower-case path elements.
var (
	secretFolders = []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker", ".password-store", ".tabwire", ".mozilla", ".thunderbird",
		".local/share/keyrings", "library/keychains", "library/cookies", "library/safari", "run/secrets", "etc/ssl/private",
		".codex/auth.json", ".claude.json", ".gemini/oauth_creds.json", ".gemini/mcp-oauth-tokens.json", ".local/share/opencode/auth.json",
		"tabwire-extension", "programdata/ssh", "windows/system32/config",
	}
	// settingsFolders are where Linux, its snaps, macOS and Windows keep a program's own folder.
	settingsFolders = []string{".config", "snap", "library/application support", "appdata/local", "appdata/roaming"}
	secretPrograms  = []string{
		"google-chrome", "google-chrome-beta", "google-chrome-unstable", "google/chrome", "google/chrome beta", "google/chrome dev",
		"google/chrome canary", "google/chrome sxs", "chromium", "bravesoftware", "vivaldi", "opera", "opera software", "com.operasoftware.opera",
		"microsoft-edge", "microsoft-edge-beta", "microsoft-edge-dev", "microsoft edge", "microsoft edge beta", "microsoft edge dev",
		"microsoft/edge", "microsoft/edge beta", "microsoft/edge dev", "arc/user data", "firefox", "mozilla",
		"gcloud", "gh", "github cli", "github-copilot", "gnupg", "microsoft/credentials", "microsoft/protect", "microsoft/vault",
	}
	secretNames = []string{
		".env", ".env.*", ".envrc", ".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".vault-token", ".htpasswd",
		"id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk",
		"credentials", "credentials.json", ".credentials.json", "credentials.toml", "kubeconfig",
		"*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.ppk", "*.tfstate", ".*_history", "consolehost_history.txt",
	}
	harmlessNames = []string{".env.example", ".env.sample", ".env.template"}
	systemSecrets = []string{"/proc", "/etc/shadow", "/etc/gshadow"}
)

func resolveRoots(roots []string) ([]string, error) {
	resolved := make([]string, len(roots))
	for i, root := range roots {
		absolute, err := filepath.Abs(root)
		if err == nil {
			resolved[i], err = filepath.EvalSymlinks(absolute)
		}
		if err != nil {
			return nil, fault.New(fault.InvalidParams, "the root %s cannot be used: %w", root, err).WithHint("Name a folder that exists.")
		}
	}
	return resolved, nil
}

// access is what a call would do with a path. Its value names the flag that confines it.
type access string

const (
	reading access = "read"
	writing access = "write"
)

// permit checks an absolute path against the confinement, and returns where it really leads.
func (c *Client) permit(path string, want access) (string, error) {
	resolved, roots := followLinks(path, maxLinkHops), c.options.WriteRoots
	if want == reading {
		// The client's own output may be sent on, as when a download is uploaded elsewhere.
		if within(followLinks(c.options.Home.Path(filesFolder), maxLinkHops), resolved) {
			return resolved, nil
		}
		roots = c.options.ReadRoots
	}
	if len(roots) > 0 && !slices.ContainsFunc(roots, func(root string) bool { return within(root, resolved) }) {
		return "", fault.New(fault.PathForbidden, "%s is outside the folders that tabwire may %s", path, want).
			WithHint("Use a path under %s, or ask the person to widen --%s-root.", strings.Join(roots, " or "), want)
	}
	if c.options.RefuseSecrets && (looksSecret(path) || looksSecret(resolved) || within(followLinks(c.options.Home.Path(), maxLinkHops), resolved)) {
		return "", secretError(path)
	}
	return resolved, nil
}

// followLinks resolves the symbolic links in a path whose end need not exist yet, dangling ones too.
func followLinks(path string, hops int) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = followLinks(parent, hops)
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || hops == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(parent, target)
	}
	return followLinks(filepath.Clean(target), hops-1)
}

func within(root, path string) bool {
	relative, err := filepath.Rel(root, path)
	return err == nil && filepath.IsLocal(relative)
}

func looksSecret(file string) bool {
	// Windows reads NAME., "NAME " and NAME:STREAM as the file NAME.
	elements := strings.Split(strings.ToLower(strings.ReplaceAll(file, `\`, "/")), "/")
	for i, element := range elements[1:] {
		element, _, _ = strings.Cut(element, ":")
		elements[i+1] = strings.TrimRight(element, ". ")
	}
	lower, name := strings.Join(elements, "/"), elements[len(elements)-1]
	inFolder := func(folder string) bool { return strings.Contains(lower+"/", "/"+folder+"/") }
	ofProgram := func(program string) bool {
		inFlatpak := inFolder(".var/app") && inFolder("config/"+program)
		return inFlatpak || slices.ContainsFunc(settingsFolders, func(parent string) bool { return inFolder(parent + "/" + program) })
	}
	under := func(place string) bool { return strings.HasPrefix(lower+"/", place+"/") }
	named := func(pattern string) bool {
		matched, _ := filepath.Match(pattern, name) // The patterns are well formed.
		return matched && !slices.Contains(harmlessNames, name)
	}
	return slices.ContainsFunc(secretFolders, inFolder) || slices.ContainsFunc(secretPrograms, ofProgram) || isPairingFile(file) ||
		slices.ContainsFunc(systemSecrets, under) || slices.ContainsFunc(secretNames, named)
}

// isPairingFile finds the extension's secret in a folder that the person named.
func isPairingFile(file string) bool {
	if !strings.EqualFold(filepath.Base(file), "pairing.json") {
		return false
	}
	_, err := os.Stat(filepath.Join(filepath.Dir(file), "manifest.json"))
	return err == nil
}

// holdsPrivateKey finds a key under any name, as in a cloud service account's JSON.
func holdsPrivateKey(file io.ReaderAt) bool {
	start := make([]byte, keySearchSize)
	n, _ := file.ReadAt(start, 0) // A file that cannot be read fails when it is summed.
	return bytes.Contains(start[:n], []byte("PRIVATE KEY-----")) || bytes.Contains(start[:n], []byte("PRIVATE KEY BLOCK-----"))
}

func secretError(path string) error {
	return fault.New(fault.PathForbidden, "%s looks like a key or a store of credentials", path).
		WithHint("If the person means to use it, they can run the tabwire command themselves.")
}
