package client

import (
	"io/fs"
	"os"
	"path/filepath"

	"tabwire/auth/fault"
)

// FilesIn lists the files under a folder, with slashes. It is nil for a path that is no folder.
func (c *Client) FilesIn(given string, most int) (names []string, err error) {
	folder, err := c.absolute(given)
	if err == nil {
		folder, err = c.permit(folder, reading)
	}
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // Opening it says what is wrong.
	}
	err = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return unreadable(filepath.Join(given, name), err)
		case entry.IsDir():
		case len(names) >= most:
			return fault.New(fault.TooLarge, "%s holds more than %d files", given, most).WithHint("Upload a part of it, or an archive.")
		default:
			names = append(names, name)
		}
		return nil
	})
	if err == nil && names == nil {
		err = fault.New(fault.FileError, "%s holds no file", given).WithHint("Name a file, or a folder that has some.")
	}
	return names, err
}

// BaseName is the last name of a path, also of one such as ".".
func (c *Client) BaseName(given string) string {
	path, _ := c.absolute(given) // Whoever opens it hears of a failure.
	return filepath.Base(path)
}
