package session

import (
	"slices"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/spool"
)

// Files is the files that cross with one call and its steps. It is safe for concurrent use.
type Files struct {
	Spool spool.Dir
	// Received came with the call.
	Received []*spool.File

	mu      sync.Mutex
	sending []*spool.File
}

// In returns the file that the client sent for a parameter of kind infile.
func (f *Files) In(path string) (*spool.File, error) {
	for _, file := range f.Received {
		if file.Info().Path == path {
			return file, nil
		}
	}
	return nil, fault.New(fault.FileError, "the client sent no file for %q", path).WithHint("Update tabwire on the agent's machine.")
}

// Uploads is In for several paths, of which any may be a folder's.
func (f *Files) Uploads(paths []string) (files []*spool.File, err error) {
	for _, path := range paths {
		inFolder := slices.DeleteFunc(slices.Clone(f.Received), func(file *spool.File) bool { return file.Info().Folder != path || path == "" })
		if files = append(files, inFolder...); len(inFolder) > 0 {
			continue
		}
		file, err := f.In(path)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// Out starts a file of the result. info.Path is the outfile or outdir parameter that it answers to,
// if any. Put its Info().ID in the result where its path on the agent's machine belongs.
func (f *Files) Out(info api.FileInfo) *spool.File {
	file := f.Spool.Create(info)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sending = append(f.sending, file)
	return file
}

// Send is Out for content that is at hand. It returns what stands for the file's path.
func (f *Files) Send(info api.FileInfo, content []byte) (path string, err error) {
	file := f.Out(info)
	if _, err := file.Write(content); err != nil {
		f.Withdraw(file)
		return "", err
	}
	return file.Info().ID, nil
}

// Withdraw takes back a file that could not be finished.
func (f *Files) Withdraw(file *spool.File) {
	file.Remove()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sending = slices.DeleteFunc(f.sending, func(other *spool.File) bool { return other == file })
}

// Sending lists the files of the result.
func (f *Files) Sending() []*spool.File {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.sending)
}

// ForStep returns the files of one step. end adds them to the call's, or removes those of a step that gave no result.
func (f *Files) ForStep() (step *Files, end func(keep bool)) {
	step = &Files{Spool: f.Spool, Received: f.Received}
	return step, func(keep bool) {
		if !keep {
			spool.RemoveAll(step.Sending())
			return
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		f.sending = append(f.sending, step.Sending()...)
	}
}
