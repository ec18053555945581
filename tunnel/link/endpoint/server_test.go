package endpoint

import (
	"bytes"
	"log"
	"net/http"
	"strings"
	"testing"

	"tabwire/auth/home"
	"tabwire/bridge/recorded"
)

const testSecret = "kept-from-the-fuzzer-7Qx2"

// exchange gives the bytes to a server that has one URL, and returns its answer and its log.
func exchange(t *testing.T, input []byte) (answer, logged string) {
	s := New(t.Context(), home.At("unused"), nil)
	defer s.end()
	s.port, s.entries = "9000", []*entry{{secret: testSecret}}
	var errors strings.Builder
	server := s.newHTTPServer()
	server.ErrorLog = log.New(&errors, "", 0)
	conn := recorded.Play(9000, input)
	_ = server.Serve(conn) // It ends with the connection.
	return conn.Answer(), errors.String()
}

func request(path, headers string) []byte {
	return []byte("GET " + path + " HTTP/1.1\r\nHost: 127.0.0.1:9000\r\n" + headers + "\r\n")
}

func TestOnlyTheSecretGetsPastTheDoor(t *testing.T) {
	for path, status := range map[string]int{"/" + testSecret + "/other": http.StatusNotFound, "/other/" + testSecret: http.StatusUnauthorized} {
		if answer, _ := exchange(t, request(path, "")); !strings.Contains(answer, http.StatusText(status)) {
			t.Errorf("%s should get %d: %s", path, status, answer)
		}
	}
}

func FuzzRequestWithoutTheSecret(f *testing.F) {
	f.Add(request("/guess", "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"))
	f.Add(request("//json/version/", "Origin: null\r\n"))
	f.Add(request("http://localhost:9000/%2f/../devtools/page/1", "Sec-Fetch-Site: none\r\n"))
	f.Add([]byte("POST /json/list HTTP/1.1\r\nHost: localhost:9000\r\nTransfer-Encoding: chunked\r\nExpect: 100-continue\r\n\r\n1\r\nx\r\n0\r\n\r\n"))
	f.Add([]byte("OPTIONS * HTTP/1.1\r\nHost: localhost:9000\r\n\r\n"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if bytes.Contains(input, []byte(testSecret[:8])) {
			return
		}
		answer, logged := exchange(t, input)
		status := answer[min(len(answer), len("HTTP/1.1 ")):]
		// 404 is what a known secret gets for an unknown path.
		refused := answer == "" || ((status[0] == '4' || status[0] == '5') && !strings.HasPrefix(status, "404"))
		if !refused || strings.Contains(answer, testSecret) || strings.Contains(logged, "panic") {
			t.Fatalf("a request with no secret got:\n%s\n%s", answer, logged)
		}
	})
}
