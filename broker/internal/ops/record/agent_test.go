package record

import (
	"testing"

	"tabwire/broker/api"
)

func TestAStepKeepsACheckForTheWordNull(t *testing.T) {
	request, err := api.Assert.Decode([]byte(`{"target": "#out", "text": "null"}`))
	if err != nil {
		t.Fatal(err)
	}
	if step := stepOf(request); step.Params["text"] != "null" {
		t.Errorf("it was recorded as %s", step)
	}
}
