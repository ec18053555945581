package transfer

import (
	"encoding/json"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

// maxInlineBytes keeps a value within a few thousand tokens; a longer one goes into a file.
const maxInlineBytes = 16 << 10

// DeliverValue returns a value inline, or in a file if one is named or the value is long.
func DeliverValue(c *page.Call, value json.RawMessage, file string) (api.EvalResult, error) {
	if file == "" && len(value) <= maxInlineBytes {
		return api.EvalResult{Value: value}, nil
	}
	path, err := c.Files.Send(api.FileInfo{Path: file, Name: "value.json", MIME: "application/json"}, value)
	return api.EvalResult{Value: json.RawMessage("null"), File: path, Bytes: len(value)}, err
}
