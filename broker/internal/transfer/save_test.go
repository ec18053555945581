package transfer

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page/pagetest"
	"tabwire/broker/internal/session"
	"tabwire/broker/internal/spool"
)

func TestADownloadThatTheDiskRefusesNamesTheCauseAndIsKept(t *testing.T) {
	working := spool.Dir(t.TempDir())
	c := pagetest.Open(t, "https://shop.test/").Call
	raw := session.CallOf(c)
	d := shelfOf(raw.Session).add(working, "https://shop.test/a.zip", "a.zip")
	defer d.content.Remove()
	d.run(func() error {
		_, err := d.content.Write(make([]byte, 2*spool.MaxInMemory))
		return err
	})

	raw.Files = &session.Files{Spool: spool.Dir(filepath.Join(string(working), "gone"))}
	if _, err := Save(c, "d1", api.Destination{}); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(fault.From(err).Hint, "downloads wait d1") {
		t.Fatalf("%+v", fault.From(err))
	}
	if state := d.describe().State; state != api.DownloadReady {
		t.Fatal(state)
	}
	raw.Files = &session.Files{Spool: working}
	saved, err := Save(c, "d1", api.Destination{})
	spool.RemoveAll(raw.Files.Sending())
	if err != nil || saved.Bytes != 2*spool.MaxInMemory {
		t.Fatal(saved, err)
	}
}
