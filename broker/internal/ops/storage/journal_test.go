package storage

import (
	"context"
	"strings"
	"testing"

	"tabwire/bridge/bridgetest"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
	"tabwire/broker/internal/page/pagetest"
)

func TestAWriteWhoseAnswerIsLostIsPutBack(t *testing.T) {
	p := pagetest.Open(t, "https://shop.test/")
	call, lose := context.WithCancel(p.Call)
	defer lose()
	lost := make(chan struct{})
	p.Answer("Runtime.evaluate", func(command bridgetest.Command) any {
		value := `{"value": null}`
		switch script, _ := command.Params["expression"].(string); {
		case strings.Contains(script, `"storage.js","current"`):
			value = `{"value": [{"area": "local", "key": "theme", "value": "light"}]}`
		case strings.Contains(script, `"storage.js","write"`):
			lose()
			<-lost
			return page.Params{"exceptionDetails": page.Params{"text": "gone"}}
		}
		return page.Params{"result": page.Params{"value": value}}
	})
	var set api.StorageSetParams
	set.Area, set.Key, set.Value = areaLocal, "theme", "dark"
	_, err := on(setValue)(p.Call.With(call), set)
	if close(lost); err == nil {
		t.Fatal("the write was answered")
	}
	p.Forget()
	p.Call.Session.End(true)
	script, _ := p.AwaitSent("Runtime.evaluate").Params["expression"].(string)
	if !strings.Contains(script, `"putBack",[[{"area":"local","key":"theme","before":"light","after":["light","dark"]}]]`) {
		t.Error(script)
	}
}
