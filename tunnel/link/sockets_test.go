package link

import (
	"slices"
	"testing"
)

const table = `  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode
   0: 0100007F:0BB8 00000000:0000 0A 00000000:00000000 00:00000000 00000000  1000        0 1 1
   1: 00000000000000000000000001000000:1F90 00000000000000000000000001000000:C350 01 00000000:00000000 00:00000000 00000000 0 0 2 1
`

func TestReadsLinuxsTableOfSockets(t *testing.T) {
	want := []socket{{3000, "00000000:0000", true}, {8080, "00000000000000000000000001000000:C350", false}}
	if got := parseSockets(table); !slices.Equal(got, want) {
		t.Fatal(got)
	}
}

func FuzzParseSockets(f *testing.F) {
	f.Add(table)
	f.Fuzz(func(t *testing.T, text string) {
		for _, each := range parseSockets(text) {
			if each.port < 0 || each.port > 65535 {
				t.Fatal(each)
			}
		}
	})
}
