package surface

import (
	"reflect"
	"strconv"
	"testing"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/client"
	h "tabwire/e2e/harness"
	"tabwire/e2e/released"
)

func TestReleasedWireMessages(t *testing.T) {
	version := h.Result[struct{ Protocol int }](t, h.NewMachine(t), "version")
	features := released.Features{"protocol version": strconv.Itoa(version.Protocol)}
	for _, message := range []any{
		api.Open{}, api.Ready{}, api.Welcome{}, api.PortOffer{}, api.Request{}, api.Response{}, api.Outcome{}, fault.Error{},
		api.AttachRequest{}, client.Attachment{}.Target, api.AttachEvent{}, api.Introduction{}, api.Holding{}, api.Admission{},
		api.CDPURLRequest{}, api.CDPURL{}, api.CDPWelcome{}, api.CDPMessage{}, api.CDPAside{},
	} {
		features.AddShape("message "+reflect.TypeOf(message).Name(), reflect.TypeOf(message))
	}
	features.Hold(t, "wire.txt")
}
