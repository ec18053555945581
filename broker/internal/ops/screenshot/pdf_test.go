package screenshot

import (
	"strings"
	"testing"

	"tabwire/auth/fault"
)

func TestAPrintedPDFStopsAtItsLimit(t *testing.T) {
	var file strings.Builder
	to := &pdfWriter{file: &file, size: maxPDFBytes - 4}
	for _, part := range []string{"ab", "cd"} {
		if _, err := to.Write([]byte(part)); err != nil {
			t.Fatalf("a PDF within the limit was refused: %v", err)
		}
	}
	if _, err := to.Write([]byte("e")); !fault.Is(err, fault.TooLarge) || file.String() != "abcd" {
		t.Errorf("a byte over the limit gave %v, and the file holds %q", err, file.String())
	}
}
