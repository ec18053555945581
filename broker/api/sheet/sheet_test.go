package sheet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tabwire/auth/fault"
)

var columns = []string{"first_name", "city"}

func forms(t testing.TB) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("First name\tcity\r\nÅse\tOslo, NO\r\nBo\t\r\n")
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"clean":      "first_name,city\nÅse,\"Oslo, NO\"\nBo,\n",
		"semicolons": "\uFEFFFirst Name;City;;\r\nÅse;Oslo, NO;;\r\n;;;\r\n\r\nBo;;;",
		"sep line":   "sep=;\nfirst_name;city\nÅse;Oslo, NO\nBo;\n",
		"UTF-16":     utf16,
		"titled":     "Customers, 2026\n\nid, city ,first-name\r1, \"Oslo, NO\", Åse \rid, city ,first-name\r2,,Bo\r",
	}
}

func TestOrdinaryFormsGiveTheSameRecords(t *testing.T) {
	for name, content := range forms(t) {
		records, err := Records([]byte(content), columns, false)
		if err != nil || len(records) != 2 || fmt.Sprint(records[0].Values, records[1].Values) != "map[city:Oslo, NO first_name:Åse] map[city: first_name:Bo]" {
			t.Errorf("%s: %v, %v", name, records, err)
		}
	}
}

func TestTheRestNameTheLineAndTheCause(t *testing.T) {
	for content, says := range map[string]string{
		"":                                     "no rows",
		"first_name,city\n":                    "line 1: 0 rows",
		"Åse,Oslo\n":                           "line 1: no column is named for a variable",
		"first_name,city\nBo,x\nTotal,\n":      "line 3: it looks like a row of totals",
		"first_name,city\n-,(town)\nBo,x\n":    "line 2: it looks like a row of units",
		"city,City\na,b\n":                     `line 1: two columns are named "city"`,
		"first_name,city\n\nÅse,Oslo,NO\n":     "line 3: it has 3 cells, and the header 2",
		"first_name;city\nÅse\n":               `line 2: it ends before the column "city"`,
		"first_name;city\nBo;x\nÅse;\"Oslo\n":  "line 3: a quote",
		"first_name,city\n\"Bo,x\nÅse,\"y\"\n": "line 2: a quote",
		"first_name,city\n\xc5se,Oslo\n":       "line 2: it is not UTF-8",
	} {
		if _, err := Records([]byte(content), columns, false); !fault.Is(err, fault.InvalidFile) || !strings.Contains(err.Error(), says) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAQuoteInsideACellIsText(t *testing.T) {
	records, err := Records([]byte("first_name,city\n27\" monitor,say \"hi\"\n\"5\"\" nails\",\"a\nb\""), columns, false)
	if err != nil || fmt.Sprint(records) != "[{2 map[city:say \"hi\" first_name:27\" monitor]} {3 map[city:a\nb first_name:5\" nails]}]" {
		t.Errorf("%v, %v", records, err)
	}
}

func TestALastRowOfSumsRunsOnlyWhenAskedTo(t *testing.T) {
	for content, isDoubtful := range map[string]bool{
		"city,n\nOslo,10\nBern,20\nTotal,30":                    true,
		"city,n\nOslo,10\nBern,20\nTotal:,31":                   true,
		"city,n,mean\nOslo,10,5\nBern,20,7\nAll,30,6":           true,
		"city,n\nOslo,30\nSumme,30":                             true,
		"city,n\nOslo,3.33\nBern,3.33\nRome,3.33\n,10.00":       true,
		"city;note;n\nOslo;a;10\nBern;b;20\nSumme;;30":          true,
		"city,note,n\nOslo,a,10\nBern,b,20\n,,30\n,,\n":         true,
		"city,n\nOslo,10\nBern,20\n合計,30":                       true,
		"city;n\nOslo;1.000,10 €\nBern;0,20 €\nAlle;1.000,30 €": true,
		"city,n\nOslo,\"$1,000.10\"\nBern,(0.20)\nAll,$999.90":  true,
		"city,n,mean\nOslo,10,2\nBern,20,4\n,30,3":              true,
		"city,n\nOslo,10\n,10":                                  true,
		"city,n\nOslo,1\nBern,2\n,3":                            true,
		"city,n\nOslo,1\nBern,2\nRome,3":                        false,
		"city,n\nOslo,10\nBern,10":                              false,
		"city,n\nOslo,10\nBern,20\nRome,31":                     false,
		"city,n\nOslo,0\nBern,0\nRome,0":                        false,
		"id,city,note\n1,Oslo,a\n2,Bern,b\n3,Rome,":             false,
		"city,n,zip\nOslo,10,150\nBern,20,3001\nRome,30,118":    false,
		"city,n\nOslo,10\nBern,20\nRome,30\nLima,5":             false,
		"city,country\nOslo,Norway\nTotal,France":               false,
	} {
		rows := strings.Count(strings.TrimRight(content, ",\n"), "\n")
		_, err := Records([]byte(content), columns, false)
		named := err != nil && strings.HasPrefix(err.Error(), fmt.Sprintf("line %d: ", rows+1)) && strings.Contains(fault.From(err).Hint, "--all-rows")
		if (err != nil) != isDoubtful || named != isDoubtful {
			t.Errorf("%q: %v", content, err)
		}
		if records, err := Records([]byte(content), columns, true); err != nil || len(records) != rows {
			t.Errorf("%q with all rows: %v, %v", content, records, err)
		}
	}
}

func TestPageTextStaysTextAndNumbersStayNumbers(t *testing.T) {
	read := func(cell string) string {
		cells, err := csv.NewReader(bytes.NewReader(Write([][]string{{cell, ""}}))).Read()
		if err != nil {
			t.Fatal(err)
		}
		return cells[0]
	}
	for _, formula := range []string{`=HYPERLINK("http://a.test","x")`, "@SUM(1)", "+1+cmd", "-2+3", "-1-1", "\t=1", " =1", "\u200b=1", "＝1", "-A1", "+1 555 0100", "-1\n=2"} {
		if got := read(formula); got != "'"+formula {
			t.Errorf("%q was written as %q", formula, got)
		}
	}
	for _, plain := range []string{"", "-", "-5", "-1,234.50", "-1.234,5 €", "-$5.00", "+3.2%", "-.5", "-1e-5", "-1\u00a0234", "a=b", "27\" monitor"} {
		if got := read(plain); got != plain {
			t.Errorf("%q was written as %q", plain, got)
		}
	}
}

func TestLinks(t *testing.T) {
	for _, content := range []string{
		"https://a.test/old,/new\n# Later\nb.test\n",
		"Old URL;New URL\r\nhttps://a.test/old;https://a.test/new\r\n;\r\nhttps://b.test;\r\n",
	} {
		if links, err := Links([]byte(content)); err != nil || fmt.Sprint(links) != "[{https://a.test/old https://a.test/new} {https://b.test }]" {
			t.Errorf("%q: %v, %v", content, links, err)
		}
	}
}

func FuzzRecords(f *testing.F) {
	for _, content := range forms(f) {
		f.Add([]byte(content))
	}
	f.Add([]byte("url,to\nhttps://a.test/old,/new\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		records, err := Records(content, columns, false)
		if (err == nil) == (len(records) == 0) || (err != nil && !fault.Is(err, fault.InvalidFile)) {
			t.Fatal(records, err)
		}
		if _, err := Links(content); err != nil && !fault.Is(err, fault.InvalidFile) {
			t.Fatal(err)
		}
	})
}
