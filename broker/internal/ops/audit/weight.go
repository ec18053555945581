package audit

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	largeResourceBytes = 500_000
	// worthCompressingBytes is where compression starts to save round trips.
	worthCompressingBytes = 10_000
	minCacheLifetime      = time.Hour
)

func checkVitals(r *run) error {
	vitals, err := page.Run(r.Call, api.PerfVitals, api.None{})
	var rows [][]string
	var values []string
	for _, vital := range vitals.Vitals {
		rows, values = append(rows, []string{vital.Name, vital.Shown(), vital.Rating, vital.Element}), append(values, vital.Name+" "+vital.Shown())
		if rule := map[string]string{api.RatingPoor: "vital-poor", api.RatingMiddling: "vital-middling"}[vital.Rating]; rule != "" {
			r.take(api.Finding{Rule: rule, Detail: values[len(values)-1], Element: vital.Element, Ref: vital.Ref, Selector: vital.Selector})
		}
	}
	r.Summary = strings.Join(values, ", ")
	r.table("Web Vitals", rows, "Vital", "Value", "Rating", "Element")
	return err
}

type sheetUsage struct {
	name               string
	Rules, Unused      int
	Bytes, UnusedBytes int64
	Examples           []string
}

func checkCSS(r *run) error {
	frames, err := page.Gather(r.Call, func(frame *page.Frame) ([]sheetUsage, error) { return sheetsOf(r, frame) })
	var rows [][]string
	var total sheetUsage
	for _, sheet := range slices.Concat(frames...) {
		total.Rules, total.Unused, total.UnusedBytes = total.Rules+sheet.Rules, total.Unused+sheet.Unused, total.UnusedBytes+sheet.UnusedBytes
		rows = append(rows, []string{sheet.name, fmt.Sprint(sheet.Rules), fmt.Sprint(sheet.Unused), api.ByteSize(sheet.Bytes), api.ByteSize(sheet.UnusedBytes)})
		if sheet.Unused > 0 {
			r.find("css-unused", "%d of %d in %s, such as %s", sheet.Unused, sheet.Rules, sheet.name, strings.Join(sheet.Examples, ", "))
		}
	}
	r.Summary = fmt.Sprintf("%d of %s (%s) match nothing on the page as it stands", total.Unused, api.Count(total.Rules, "rule"), api.ByteSize(total.UnusedBytes))
	r.table("Style sheets", rows, "Sheet", "Rules", "Unused", "Size", "Unused size")
	return err
}

func sheetsOf(r *run, frame *page.Frame) (sheets []sheetUsage, err error) {
	release, err := frame.Target.Use(r, "DOM", "CSS")
	if err != nil {
		return nil, err
	}
	defer release()
	for _, header := range slices.SortedFunc(maps.Values(frame.Target.StyleSheets()), func(a, b page.StyleSheet) int {
		return cmp.Or(cmp.Compare(b.Length, a.Length), cmp.Compare(a.ID, b.ID))
	}) {
		if header.FrameID != frame.Slot.ID() || header.Origin != "regular" {
			continue
		}
		var source struct{ Text string }
		if frame.Target.Send(r, "CSS.getStyleSheetText", page.Params{"styleSheetId": header.ID}, &source) != nil {
			continue // The page has just removed it.
		}
		sheet := sheetUsage{name: cmp.Or(header.SourceURL, "a sheet made by script")}
		if header.IsInline {
			sheet.name = fmt.Sprintf("<style> at line %.0f", header.StartLine+1)
		}
		if err := frame.Call("audit/css.js", "usage", &sheet, source.Text); err != nil {
			return nil, err
		}
		sheets = append(sheets, sheet)
	}
	return sheets, r.Err()
}

func hostOf(address string) string {
	parsed, err := url.Parse(api.OriginOf(address))
	if err != nil {
		return ""
	}
	return parsed.Hostname()
}

// pluginOf names the WordPress plugin or theme that a URL belongs to.
func pluginOf(address string) string {
	_, rest, _ := strings.Cut(address, "/wp-content/")
	if parts := strings.SplitN(rest, "/", 3); len(parts) == 3 && (parts[0] == "plugins" || parts[0] == "themes") {
		return parts[0] + "/" + parts[1]
	}
	return ""
}

// shares sums the requests by a key, the heaviest first.
func shares(requests []page.LoggedRequest, keyOf func(page.LoggedRequest) string) (rows [][]string) {
	type share struct {
		count       int
		sent, whole int64
		slowest     time.Duration
	}
	byKey := map[string]share{}
	for _, request := range requests {
		if key := keyOf(request); key != "" {
			s := byKey[key]
			byKey[key] = share{s.count + 1, s.sent + request.Size, s.whole + request.BodySize, max(s.slowest, request.Duration)}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b string) int { return cmp.Or(cmp.Compare(byKey[b].whole, byKey[a].whole), cmp.Compare(a, b)) }) {
		s := byKey[key]
		rows = append(rows, []string{key, fmt.Sprint(s.count), api.ByteSize(s.sent), api.ByteSize(s.whole), fmt.Sprint(s.slowest.Milliseconds(), " ms")})
	}
	return rows
}

func checkResources(r *run) error {
	requests, err := r.load()
	var sent int64
	for _, request := range requests {
		sent += request.Size
		isText := strings.HasPrefix(request.MIME, "text/") || strings.Contains(request.MIME, "javascript") || strings.HasSuffix(request.MIME, "json") || strings.HasSuffix(request.MIME, "xml")
		switch {
		case request.Failure == "net::ERR_ABORTED" && request.Status < http.StatusBadRequest, request.Type == "other" && strings.HasSuffix(request.URL, "/favicon.ico"):
			// The page gave up the first, and never asked for the second.
		case request.Status >= http.StatusBadRequest:
			r.find("request-failed", "%d %s", request.Status, request.URL)
		case request.Failed():
			r.find("request-failed", "%s %s", request.Failure, request.URL)
		case isText && !request.Withheld && request.BodySize > worthCompressingBytes && request.ResponseHeaders.Get("content-encoding") == "" && request.From != "service worker":
			r.find("uncompressed", "%s %s", api.ByteSize(request.BodySize), request.URL)
		}
		if size := max(request.Size, map[bool]int64{false: request.BodySize}[isText]); size > largeResourceBytes && request.Type != "media" {
			r.find("resource-large", "%s %s", api.ByteSize(size), request.URL)
		}
	}
	columns := []string{"Requests", "Transferred", "Size", "Slowest"}
	hosts := shares(requests, func(request page.LoggedRequest) string { return hostOf(request.URL) })
	r.table("By host", hosts, append([]string{"Host"}, columns...)...)
	r.table("By type", shares(requests, func(request page.LoggedRequest) string { return request.Type }), append([]string{"Type"}, columns...)...)
	r.table("By plugin", shares(requests, func(request page.LoggedRequest) string { return pluginOf(request.URL) }), append([]string{"Plugin"}, columns...)...)
	r.Summary = fmt.Sprintf("%s to %s, %s transferred", api.Count(len(requests), "request"), api.Count(len(hosts), "host"), api.ByteSize(sent))
	if len(hosts) > 1 {
		r.Summary += fmt.Sprintf("; the heaviest is %s with %s", hosts[0][0], hosts[0][3])
	}
	return err
}

func checkCaching(r *run) error {
	requests, err := r.load()
	var rows [][]string
	static := 0
	for _, request := range requests {
		isStatic := slices.Contains([]string{"script", "stylesheet", "image", "font", "media"}, request.Type)
		if (!isStatic && request.Type != "document") || request.Method != http.MethodGet || request.Failed() || request.Redirected || !request.Done || request.Withheld {
			continue
		}
		headers := request.ResponseHeaders
		control := strings.Join(valuesOf(headers, "cache-control"), ", ")
		edge := cmp.Or(headers.Get("cf-cache-status"), headers.Get("x-vercel-cache"), headers.Get("cache-status"), headers.Get("x-cache"), headers.Get("x-litespeed-cache"))
		rows = append(rows, []string{request.URL, control, edge, headers.Get("age"), cmp.Or(request.From, "network")})
		if !isStatic || request.Status == http.StatusNoContent {
			continue
		}
		static++
		_, noStore := directive(headers, "cache-control", "no-store")
		_, noCache := directive(headers, "cache-control", "no-cache")
		switch lifetime, stated := lifetimeOf(request); {
		case noStore:
			r.find("cache-forbidden", "%s", request.URL)
		case noCache || (stated && lifetime < minCacheLifetime):
			r.find("cache-short", "%s (%s)", request.URL, cmp.Or(control, "by Expires"))
		case !stated:
			r.find("cache-missing", "%s", request.URL)
		}
	}
	r.Summary = api.Count(static, "static file")
	r.table("Responses", rows, "URL", "Cache-Control", "CDN", "Age", "From")
	return err
}

func lifetimeOf(request page.LoggedRequest) (lifetime time.Duration, stated bool) {
	headers := request.ResponseHeaders
	if age, found := maxAge(headers, "cache-control"); found || headers.Get("expires") == "" {
		return age, found
	}
	expires, _ := http.ParseTime(headers.Get("expires")) // One that is no date has passed.
	sent, err := http.ParseTime(headers.Get("date"))
	if err != nil {
		sent = request.Started
	}
	return expires.Sub(sent), true
}
