package secrets

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"io/fs"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"tabwire/broker/api"
)

const value = `Tr0ub4dor&3 "é"/x_y`

func TestAValueIsMaskedInEveryForm(t *testing.T) {
	m := newMasker([]string{value, "other"})
	inJSON, _ := json.Marshal(value)
	for _, form := range []string{
		value, strings.ToUpper(value), url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)), html.EscapeString(value),
		string(inJSON), strconv.QuoteToASCII(value), strconv.Quote(strconv.Quote(value)), `Tr0ub4dor&3 ""é""/x\_y`, "Tr0ub4=\r\ndor&3 \"=C3=A9\"/x_y", "Tr0ub4d…",
	} {
		if got := m.text("<" + form + ">"); strings.Trim(got, `"\…<>`) != Mask {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, user := range []string{"ada:", "anne:", "alice:"} {
		if got := m.text(base64.StdEncoding.EncodeToString([]byte(user + value))); !strings.Contains(got, Mask) || len(got) > len(Mask)+12 {
			t.Errorf("the Basic header of %s became %s", user, got)
		}
	}
	if plain := "Tr0 and the like…"; m.text(plain) != plain {
		t.Errorf("%q became %q", plain, m.text(plain))
	}
}

func TestJSONStaysJSON(t *testing.T) {
	got := newMasker([]string{"text", "4711"}).json(`{"text":"a text\n","pin":4711,"size":147110,"share":0.4711}`)
	if want := `{"text":"a ********\n","pin":0,"size":147110,"share":0.4711}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheTextsInAnArchiveAreMasked(t *testing.T) {
	var packed bytes.Buffer
	packer := zip.NewWriter(&packed)
	if err := cmp.Or(packer.AddFS(fstest.MapFS{"console.txt": {Data: []byte("got " + value)}, "other.txt": {Data: []byte("plain")}}), packer.Close()); err != nil {
		t.Fatal(err)
	}
	masked := newMasker([]string{value}).content(packed.Bytes())
	archive, err := zip.NewReader(bytes.NewReader(masked), int64(len(masked)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"console.txt": "got " + Mask, "other.txt": "plain"} {
		if got, err := fs.ReadFile(archive, name); string(got) != want {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add(value, "before ")
	f.Fuzz(func(t *testing.T, value, around string) {
		if (secret{api.SecretInfo{Name: "a", Sites: []string{"a.test"}}, value}).check() != nil || strings.Contains(value, "*") {
			return
		}
		m := newMasker([]string{value})
		encoded, _ := json.Marshal([]string{around + value})
		if got := m.text(around + " " + value); strings.Contains(got, value) || !json.Valid([]byte(m.json(string(encoded)))) {
			t.Errorf("%q became %q", value, got)
		}
	})
}
