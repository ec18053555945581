package sources

import (
	"cmp"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// isServed tells a URL that was requested from a name that a bundler made up.
func isServed(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

func isScriptFile(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && isServed(address) && !slices.Contains([]string{"", ".html", ".htm", ".php"}, path.Ext(parsed.Path))
}

// IsDevelopment reports whether a URL's host is of a kind that developers serve their own work on.
func IsDevelopment(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	host := parsed.Hostname()
	ip, err := netip.ParseAddr(host)
	if err == nil {
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified()
	}
	return host != "" && slices.Contains([]string{"", ".localhost", ".test", ".local", ".internal"}, path.Ext(host))
}

// pathOf reads a source's name as a path: relative where it counts from the project's root, and absolute where
// it is one of the disk. base is where a dev server serves that root. It is empty for a name that is no file's.
func pathOf(source string, base func() string) string {
	// React names a server's frames by a URL inside a URL.
	if at := strings.LastIndex(source, "file://"); at > 0 {
		source = source[at:]
	}
	source, _, _ = strings.Cut(source, "?")
	scheme, rest, hasScheme := strings.Cut(source, "://")
	if !hasScheme {
		if source = strings.ReplaceAll(source, `\`, "/"); strings.Contains(source, ":") && !isAbsolute(source) {
			return ""
		}
		return strings.TrimPrefix(source, "./")
	}
	_, name, _ := strings.Cut(rest, "/")
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	switch scheme {
	case "http", "https":
		name = strings.TrimPrefix(strings.TrimPrefix("/"+name, base()), "/")
		if onDisk, outside := strings.CutPrefix(name, "@fs/"); outside {
			return fromDisk(onDisk)
		}
	case "file":
		return fromDisk(name)
	default:
		// Before the path, webpack may put a layer in brackets, and Turbopack puts [project].
		if first, inner, _ := strings.Cut(name, "/"); first == "[project]" || (strings.HasPrefix(first, "(") && strings.HasPrefix(inner, ".")) {
			name = inner
		}
	}
	return strings.TrimPrefix(name, "./")
}

func fromDisk(name string) string {
	if isAbsolute(name) {
		return name
	}
	return "/" + name
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || (len(name) > 2 && name[1:3] == ":/")
}

// relativeTo cuts a path of the disk down to the project. Its root is what stands before one of the paths that
// count from there, or before the installed packages. A path outside of it stays as it is.
func relativeTo(onDisk string, known []string) string {
	var longest, root string
	for _, other := range known {
		if !isAbsolute(other) && len(other) > len(longest) && strings.HasSuffix(onDisk, "/"+other) {
			longest = other
		}
		for _, inside := range []string{"/node_modules/", "/.next/"} {
			if before, _, found := strings.Cut(other, inside); found && isAbsolute(other) && len(before) > len(root) && strings.HasPrefix(onDisk, before+"/") {
				root = before + "/"
			}
		}
	}
	return cmp.Or(longest, strings.TrimPrefix(onDisk, root))
}

// outOfWorkspace is for Next.js, which counts some paths from a workspace that holds the project.
func (r *Resolver) outOfWorkspace(name string) string {
	if !strings.Contains(name, "/") || !strings.HasPrefix(r.server().Name, "Next") {
		return name
	}
	for _, each := range r.scripts() {
		root, _, isBuilt := strings.Cut(pathOf(each.URL, func() string { return "/" }), "/.next/")
		for at, char := range name {
			if isBuilt && char == '/' && strings.HasSuffix(root, "/"+name[:at]) {
				return name[at+1:]
			}
		}
	}
	return name
}

func (r *Resolver) projectPath(source string) string {
	base := func() string { return cmp.Or(r.server().Base, "/") }
	name := pathOf(source, base)
	if !isAbsolute(name) {
		return r.outOfWorkspace(name)
	}
	known := []string{name}
	add := func(address string) {
		if strings.Contains(address, path.Base(name)) || strings.Contains(address, "file://") {
			known = append(known, pathOf(address, base))
		}
	}
	for _, request := range r.c.Tab.Activity.Requests.Since(0).Entries {
		add(request.URL)
	}
	if short := relativeTo(name, known); short != name {
		return short
	}
	for _, each := range r.scripts() {
		add(each.URL)
	}
	return relativeTo(name, known)
}
