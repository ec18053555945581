package page_test

import (
	"testing"

	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

func TestAFilmWithholdsPicturesThatMayShowAForbiddenFrame(t *testing.T) {
	bank := pagetest.Frame{ID: "bank", Parent: top, URL: bankURL}
	for _, row := range []struct {
		name     string
		atStart  []pagetest.Frame
		then     func(*pagetest.Page)
		withheld bool
	}{
		{"none is there", nil, func(*pagetest.Page) {}, false},
		{"one is there", []pagetest.Frame{bank}, func(*pagetest.Page) {}, true},
		{"one is there, and detaches at once", []pagetest.Frame{bank}, func(p *pagetest.Page) { p.Remove("bank") }, true},
		{"one comes and goes", nil, func(p *pagetest.Page) { p.Show(bank); p.Remove("bank") }, true},
		{"the page is denied later", nil, func(p *pagetest.Page) { p.Deny("app.test") }, true},
	} {
		p, pictures := pagetest.Open(t, appURL, row.atStart...), make(chan []byte, 1)
		_, stop, err := p.Call.Tab.Film(nil, func(picture []byte) { pictures <- picture })
		if err != nil {
			t.Fatal(err)
		}
		row.then(p)
		p.Emit(top, "Page.screencastFrame", page.Params{"data": []byte("pixels")})
		if len(pictures) == 0 {
			t.Fatalf("%s: the picture was not taken", row.name)
		}
		expect(t, row.name, <-pictures == nil, row.withheld)
		stop()
	}
}
