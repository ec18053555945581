package client

import (
	"os"
	"path/filepath"

	"tabwire/auth/fault"
	"tabwire/auth/home"
)

// OpenFile opens a file of this machine to send it, if the client's options permit that path.
func (c *Client) OpenFile(path string) (*os.File, error) { return c.openUpload(path) }

// CreateFile starts a file in a folder of this machine, if the client's options permit that. It returns the file's path.
func (c *Client) CreateFile(folder, name string) (*home.Pending, string, error) {
	path, err := c.absolute(filepath.Join(folder, SafeName(name)))
	if err == nil {
		path, err = c.permit(path, writing)
	}
	if err != nil {
		return nil, "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), outputDirMode); err != nil {
		return nil, "", fault.File("write", path, err)
	}
	file, err := home.CreatePending(path, outputFileMode)
	return file, path, err
}
