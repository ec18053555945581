package screenshot

import (
	"cmp"
	"errors"
	"io"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	millimetresInInch = 25.4
	maxPDFBytes       = 256 << 20
)

func printPDF(c *page.Call, p api.PDFParams) (result api.SavedFile, err error) {
	paper := map[string][2]float64{
		"a3": {297, 420}, "a4": {210, 297}, "a5": {148, 210}, "letter": {215.9, 279.4}, "legal": {215.9, 355.6}, "tabloid": {279.4, 431.8},
	}[cmp.Or(p.Paper, "a4")]
	margin := p.Margin / millimetresInInch
	file := c.Files.Out(api.FileInfo{Path: p.File, Name: "page.pdf", MIME: "application/pdf"})
	to := &pdfWriter{file: file}
	result.MaskedFrames, err = page.PrintPDF(c, page.Params{
		"paperWidth": paper[0] / millimetresInInch, "paperHeight": paper[1] / millimetresInInch, "preferCSSPageSize": p.Paper == "" && !p.Landscape,
		"marginTop": margin, "marginRight": margin, "marginBottom": margin, "marginLeft": margin,
		"landscape": p.Landscape, "scale": p.Scale, "pageRanges": p.Pages, "printBackground": p.Background,
	}, to)
	if err != nil {
		c.Files.Withdraw(file)
	}
	if refusal, refused := errors.AsType[*page.ChromeError](err); refused && p.Pages != "" {
		return result, fault.New(fault.InvalidParams, "Chrome cannot print those pages: %s", refusal.Message).WithHint("Give `pages` that the document has, as in 1-3,5.")
	}
	result.File, result.Bytes = file.Info().ID, to.size
	return result, err
}

// pdfWriter takes up to maxPDFBytes.
type pdfWriter struct {
	file io.Writer
	size int64
}

func (w *pdfWriter) Write(content []byte) (int, error) {
	if w.size += int64(len(content)); w.size > maxPDFBytes {
		return 0, fault.New(fault.TooLarge, "the PDF is over %d MiB", maxPDFBytes>>20).WithHint("Print it in parts with `pages`.")
	}
	return w.file.Write(content)
}
