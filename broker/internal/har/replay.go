package har

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/redact"
)

// MaxBytes bounds an archive, and all that a zip unpacks to. A replay is held in memory.
const MaxBytes = 64 << 20

// Answer is a recorded response. With Status 0 the request failed.
type Answer struct {
	Status  int
	Headers page.Headers
	Body    []byte

	query    page.Headers
	postData []byte
	uses     int
}

// Replay answers requests from an archive. It is safe for concurrent use.
type Replay struct {
	// Answers counts the entries in use, and Bodiless those left out because the archive lacks their body.
	Answers, Bodiless int
	// Bytes is the size of the archive and its attached bodies, which bounds what the replay holds.
	Bytes int

	mu sync.Mutex
	// byPath is keyed by the method and the URL up to its query.
	byPath map[string][]*Answer
}

// Load reads a HAR, or a zip of one with its bodies.
func Load(content []byte) (*Replay, error) {
	attached := func(string) ([]byte, error) { return nil, errNotAttached }
	if bytes.HasPrefix(content, []byte("PK")) {
		var err error
		if content, attached, err = unzip(content); err != nil {
			return nil, broken("%v", err)
		}
	}
	content = bytes.TrimPrefix(content, []byte("\uFEFF"))
	var archive Archive
	if err := json.Unmarshal(content, &archive); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, broken("line %d: %v", 1+bytes.Count(content[:min(int(syntax.Offset), len(content))], []byte("\n")), err)
		}
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return nil, broken("%q cannot be a JSON %s", mistyped.Field, mistyped.Value)
		}
		return nil, broken("%v", err)
	}
	if archive.Log == nil {
		return nil, broken(`it has no "log"`)
	}
	if version := archive.Log.Version; version != "" && !strings.HasPrefix(version, "1.") {
		return nil, broken("version %.20s is newer than this release reads", version)
	}
	replay := &Replay{Bytes: len(content), byPath: map[string][]*Answer{}}
	counted := map[string]bool{}
	counting := func(name string) ([]byte, error) {
		body, err := attached(name)
		if !counted[name] {
			counted[name], replay.Bytes = true, replay.Bytes+len(body)
		}
		return body, err
	}
	for i, entry := range archive.Log.Entries {
		if err := replay.add(entry, counting); err != nil {
			return nil, broken("entry %d: %v", i+1, err)
		}
	}
	if replay.Answers == 0 {
		return nil, broken("it has no response to replay").WithHint("Record it with bodies: `har --bodies`, or in Playwright as a .zip or with content 'embed'.")
	}
	return replay, nil
}

var errNotAttached = errors.New("the body is in a file beside the archive")

func broken(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidFile, format, args...).Within("the HAR cannot be replayed")
}

func unzip(content []byte) (archive []byte, attached func(string) ([]byte, error), err error) {
	files, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, nil, err
	}
	room, read := int64(MaxBytes), map[string][]byte{}
	attached = func(name string) ([]byte, error) {
		if known, ok := read[name]; ok {
			return known, nil
		}
		file, err := files.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		data, err := io.ReadAll(io.LimitReader(file, room+1))
		if room -= int64(len(data)); room < 0 {
			return nil, errors.New("the zip unpacks to more than 64 MiB")
		}
		read[name] = data
		return data, err
	}
	at := slices.IndexFunc(files.File, func(file *zip.File) bool { return strings.HasSuffix(file.Name, ".har") })
	if at < 0 {
		return nil, nil, errors.New("the zip holds no .har")
	}
	archive, err = attached(files.File[at].Name)
	return archive, attached, err
}

func (r *Replay) add(entry Entry, attached func(string) ([]byte, error)) (err error) {
	request, response := entry.Request, entry.Response
	if request.Method == "" || request.URL == "" {
		return errors.New("its request has no method or URL")
	}
	answer := &Answer{Status: max(response.Status, 0), query: queryOf(request.URL)}
	switch content := response.Content; {
	case answer.Status > 999:
		return errors.New("its status is not an HTTP status")
	case answer.Status == http.StatusNotModified || (answer.Status > 0 && answer.Status < http.StatusOK):
		return nil
	case content.File != "":
		answer.Body, err = attached(content.File)
	case content.Text != nil && content.Encoding == "base64":
		answer.Body, err = base64.StdEncoding.DecodeString(*content.Text)
	case content.Text != nil:
		answer.Body = []byte(*content.Text)
	case content.Size > 0 && response.Headers.Get("Location") == "":
		err = errNotAttached
	}
	if errors.Is(err, errNotAttached) {
		r.Bodiless++
		return nil
	} else if err != nil {
		return err
	}
	if post := request.PostData; post != nil && post.File != "" {
		answer.postData, _ = attached(post.File) // Without it, the request is still matched by its URL.
	} else if post != nil {
		answer.postData = []byte(post.Text)
	}
	// The body is stored decoded, and a recorded cookie must not replace the person's.
	unfit := []string{"content-encoding", "content-length", "transfer-encoding", "set-cookie", "clear-site-data"}
	answer.Headers = slices.DeleteFunc(response.Headers, func(header page.Header) bool {
		return slices.Contains(unfit, strings.ToLower(header.Name)) || strings.HasPrefix(header.Name, ":") || strings.ContainsAny(header.Value, "\r\n")
	})
	key := keyOf(request.Method, request.URL)
	r.byPath[key] = append(r.byPath[key], answer)
	r.Answers++
	return nil
}

func keyOf(method, address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	return strings.ToUpper(method) + " " + strictURL(address)
}

// Find returns the next answer to a request, or nil. The last of several is then given for ever.
func (r *Replay) Find(method, address string, postData []byte) *Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	query := queryOf(address)
	var byURL, byBody []*Answer
	for _, answer := range r.byPath[keyOf(method, address)] {
		if slices.EqualFunc(answer.query, query, sameParameter) {
			if byURL = append(byURL, answer); bytes.Equal(answer.postData, postData) {
				byBody = append(byBody, answer)
			}
		}
	}
	if len(byBody) == 0 {
		// Only a body that was redacted, cut or left out may stand for another.
		byBody = slices.DeleteFunc(byURL, func(answer *Answer) bool {
			return len(answer.postData) > 0 && !bytes.Contains(answer.postData, []byte(redact.Mask)) &&
				!bytes.HasPrefix(postData, answer.postData) && !bytes.HasPrefix(answer.postData, []byte("--"))
		})
	}
	for i, answer := range byBody {
		if answer.uses == 0 || i == len(byBody)-1 {
			answer.uses++
			return answer
		}
	}
	return nil
}

func sameParameter(recorded, asked page.Header) bool {
	return recorded == asked || recorded.Name == redact.Mask || (recorded.Name == asked.Name && strings.Contains(recorded.Value, redact.Mask))
}

// Has reports whether the archive has any answer for a method and the path of a URL.
func (r *Replay) Has(method, address string) bool { return len(r.byPath[keyOf(method, address)]) > 0 }
