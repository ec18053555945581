package pdftext

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"tabwire/auth/fault"
)

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// document numbers the objects from 1. The first is the catalogue.
func document(trailer string, objects ...string) []byte {
	body, table := "%PDF-1.4\n", ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(body))
		body += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	trailer = strings.ReplaceAll(trailer, "SELF", fmt.Sprint(len(body)))
	return fmt.Appendf(nil, "%sxref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[2]d/Root 1 0 R%[4]s>>\nstartxref\n%d\n%%%%EOF\n",
		body, len(objects)+1, table, trailer, len(body))
}

func onePage(trailer, content string) []byte {
	return document(trailer,
		"<</Type/Catalog/Pages 2 0 R>>",
		"<</Type/Pages/Count 1/Kids[3 0 R]/Resources<</Font<</F 5 0 R>>/XObject<</X 6 0 R>>>>>>",
		"<</Type/Page/Parent 2 0 R/Contents 4 0 R>>",
		stream("", content),
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
		stream("/Subtype/Form", "BT /F 10 Tf 0 100 Td (In a form) Tj ET"),
	)
}

func TestWordsAndLinesComeFromGaps(t *testing.T) {
	pages, err := Extract(t.Context(), onePage("", `BT /F 10 Tf 12 TL 0 700 Td [(Ker) 20 (ned) -300 (caf\351)] TJ (next) ' ET /X Do`))
	if want := "Kerned café\nnext\n\nIn a form"; err != nil || len(pages) != 1 || pages[0] != (Page{Text: want}) {
		t.Fatalf("got %+v, %v; want %q", pages, err, want)
	}
}

func TestMalformedFilesFailWithoutHarm(t *testing.T) {
	whole := onePage("", "")
	for name, file := range map[string][]byte{
		"empty":     nil,
		"not a PDF": []byte("<html>"),
		"truncated": whole[:len(whole)/2],
		"declares a terabyte of objects": []byte("%PDF-1.5\n1 0 obj\n" +
			stream("/Type/XRef/Size 40000000000/W[1 1 1]", strings.Repeat("x", 100)) + "\nendobj\nstartxref\n9\n%%EOF\n"),
	} {
		if _, err := Extract(t.Context(), file); !fault.Is(err, fault.InvalidFile) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAFileThatLoopsEndsAtTheDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if _, err := Extract(ctx, onePage("/Prev SELF", "")); !fault.Is(err, fault.Timeout, fault.InvalidFile) {
		t.Fatalf("got %v", err)
	}
}

func FuzzPageContent(f *testing.F) {
	f.Add("BT /F 10 Tf (a) Tj ET")
	f.Add("Q Q Tf TJ \" /X Do 1 cm")
	f.Fuzz(func(t *testing.T, content string) {
		if pages, err := parse(onePage("", content)); err != nil || len(pages) != 1 {
			t.Fatalf("a page's content spoiled the file: %v", err)
		}
	})
}
