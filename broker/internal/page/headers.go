package page

import (
	"golang.org/x/net/http/httpguts"

	"tabwire/auth/fault"
	"tabwire/broker/api"
)

// CheckHeaders refuses what cannot be an HTTP header.
func CheckHeaders(headers api.Pairs) error {
	for _, header := range headers {
		if !httpguts.ValidHeaderFieldName(header.Key) || !httpguts.ValidHeaderFieldValue(header.Value) {
			return fault.New(fault.InvalidParams, "the header %q is malformed", api.ShortURL(header.Key)).
				WithHint("A name has no spaces or colons, and a value no line breaks.")
		}
	}
	return nil
}
