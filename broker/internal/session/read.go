package session

import (
	"io"

	"tabwire/auth/fault"
)

// Read is In for a file that must be in memory, and so may be at most limit bytes.
func (f *Files) Read(path string, limit int64) ([]byte, error) {
	file, err := f.In(path)
	if err != nil {
		return nil, err
	}
	size := file.Info().Size
	if size > limit {
		return nil, fault.New(fault.TooLarge, "%s is over %d MiB", path, limit>>20).WithHint("Give a smaller file.")
	}
	content := make([]byte, size)
	_, err = io.ReadFull(file.Reader(), content)
	return content, err
}

// TakeBack reads a file that a step made for the result, and withdraws it.
func (f *Files) TakeBack(id string) ([]byte, error) {
	for _, file := range f.Sending() {
		if file.Info().ID == id {
			defer f.Withdraw(file)
			return io.ReadAll(file.Reader())
		}
	}
	return nil, fault.New(fault.Internal, "a step made no file")
}
