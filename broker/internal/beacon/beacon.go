// Package beacon decodes the requests that analytics libraries send. It goes by their paths and fields,
// not their hosts, since many sites pass them through a proxy of their own.
package beacon

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"tabwire/broker/api"
)

const (
	// These bound what one request decodes to.
	maxEvents     = 100
	maxFields     = 40
	maxValueRunes = 200
	maxUnpacked   = 1 << 20
)

// fields is one event's data. Nested JSON is flattened, with dots in its names.
type fields map[string]string

type vendor struct {
	name string
	// paths are ends of the URL's path, less any final slash.
	paths []string
	// needs is a field that its events all have.
	needs string
	// event and account name fields, of which the first that is there counts.
	event, account []string
	// own are prefixes of the fields that the site filled in. They are shown without it. kept are shown as they are.
	own, kept []string
}

func vendors() []vendor {
	type l = []string
	return []vendor{
		{"ga4", l{"/g/collect"}, "tid", l{"en"}, l{"tid"}, l{"ep.", "epn.", "up.", "upn."}, l{"dl", "cu", "gcs", "pr1", "pr2", "pr3"}},
		{"universal-analytics", l{"/collect", "/batch"}, "tid", l{"ea", "t"}, l{"tid"}, nil, l{"t", "ec", "el", "ev", "dl", "dp"}},
		{"google-ads", nil, "", l{"en", "label"}, nil, nil, l{"label", "value", "currency_code", "oid", "url"}},
		{"meta", l{"/tr"}, "ev", l{"ev"}, l{"id"}, l{"cd["}, l{"dl", "eid"}},
		{"linkedin", l{"/collect"}, "pid", l{"conversionId"}, l{"pid"}, nil, l{"url"}},
		{"tiktok", l{"/api/v2/pixel"}, "event", l{"event"}, l{"context.pixel.code"}, l{"properties."}, l{"context.page.url"}},
		{"segment", l{"/v1/t", "/v1/p", "/v1/i", "/v1/b", "/v1/track", "/v1/page", "/v1/identify", "/v1/batch"}, "type", l{"event", "name", "type"}, nil, l{"properties.", "traits."}, l{"userId"}},
		{"amplitude", l{"/2/httpapi", "/batch"}, "event_type", l{"event_type"}, nil, l{"event_properties."}, l{"user_id"}},
		{"mixpanel", l{"/track"}, "properties.token", l{"event"}, nil, l{"properties."}, nil},
		{"posthog", l{"/e", "/capture", "/batch"}, "event", l{"event"}, nil, l{"properties."}, nil},
		{"plausible", l{"/api/event"}, "n", l{"n"}, l{"d"}, l{"p."}, l{"u"}},
		{"matomo", l{"/matomo.php", "/piwik.php"}, "idsite", l{"e_a", "action_name"}, l{"idsite"}, nil, l{"e_c", "e_n", "e_v", "url", "revenue"}},
	}
}

// Decode returns the events of a request, if it is a beacon. isPing says that sendBeacon made it.
func Decode(address string, body []byte, isPing bool) []api.Beacon {
	parsed, err := url.Parse(address)
	if err != nil {
		return nil
	}
	path := strings.TrimSuffix(parsed.Path, "/")
	candidates := slices.DeleteFunc(vendors(), func(v vendor) bool { return !v.serves(path) })
	if len(candidates) == 0 && !isPing {
		return nil
	}
	var beacons []api.Beacon
	for _, event := range eventsOf(formFields(parsed.RawQuery), body) {
		at := slices.IndexFunc(candidates, func(v vendor) bool { return v.needs == "" || event[v.needs] != "" })
		switch {
		case at >= 0:
			beacons = append(beacons, candidates[at].describe(event, path))
		case isPing:
			beacons = append(beacons, vendor{name: "other", event: []string{"event", "name", "type"}, own: []string{""}}.describe(event, path))
		}
	}
	return beacons
}

func (v vendor) serves(path string) bool {
	if v.paths == nil {
		return strings.Contains(path, "/pagead/") && strings.Contains(path, "conversion/")
	}
	return slices.ContainsFunc(v.paths, func(end string) bool { return strings.HasSuffix(path, end) })
}

func (v vendor) describe(event fields, path string) api.Beacon {
	beacon := api.Beacon{Vendor: v.name, Event: cmp.Or(event.first(v.event), "page view"), Account: event.first(v.account)}
	switch v.name {
	case "google-ads":
		beacon.Account = "AW-" + path[strings.LastIndexByte(path, '/')+1:]
	case "other":
		beacon.Event = cmp.Or(event.first(v.event), path)
	}
	for _, name := range slices.Sorted(maps.Keys(event)) {
		shown, ok := name, slices.Contains(v.kept, name)
		for _, prefix := range v.own {
			// Libraries mark what they add by themselves with a dollar.
			if rest, has := strings.CutPrefix(name, prefix); has && !strings.HasPrefix(rest, "$") && rest != "token" {
				shown, ok = strings.TrimSuffix(rest, "]"), true
			}
		}
		if ok && len(beacon.Fields) < maxFields {
			beacon.Fields = append(beacon.Fields, api.Pair{Key: api.Clip(shown, maxValueRunes), Value: api.Clip(event[name], maxValueRunes)})
		}
	}
	return beacon
}

func (f fields) first(names []string) string {
	for _, name := range names {
		if f[name] != "" {
			return api.Clip(f[name], maxValueRunes)
		}
	}
	return ""
}

func formFields(query string) fields {
	found := fields{}
	values, _ := url.ParseQuery(query) // What can be read of a malformed query is still worth showing.
	for name := range values {
		found[name] = values.Get(name)
	}
	return found
}

// eventsOf gives each event of the body the fields of the query, which they share.
func eventsOf(shared fields, body []byte) []fields {
	if unpacker, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		body, _ = io.ReadAll(io.LimitReader(unpacker, maxUnpacked))
	}
	events := jsonEvents(body)
	if events == nil {
		for line := range strings.Lines(cmp.Or(string(body), "\n")) {
			event := formFields(strings.TrimSpace(line))
			data := cmp.Or(event["data"], shared["data"])
			if plain, err := base64.StdEncoding.DecodeString(data); err == nil {
				data = string(plain)
			}
			if inner := jsonEvents([]byte(data)); inner != nil {
				events = append(events, inner...)
			} else {
				events = append(events, event)
			}
		}
	}
	events = events[:min(len(events), maxEvents)]
	for _, event := range events {
		for name, value := range shared {
			event[name] = cmp.Or(event[name], value)
		}
	}
	return events
}

func jsonEvents(text []byte) (events []fields) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return nil
	}
	list, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		list = []any{object}
		for _, name := range []string{"batch", "events"} {
			if inner, ok := object[name].([]any); ok {
				list = inner
			}
		}
	}
	for _, item := range list {
		event := fields{}
		event.flatten("", item)
		events = append(events, event)
	}
	return events
}

func (f fields) flatten(name string, value any) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			f.flatten(strings.TrimPrefix(name+"."+key, "."), inner)
		}
	case []any:
		for i, inner := range value {
			f.flatten(fmt.Sprint(name, ".", i), inner)
		}
	case nil:
	default:
		f[name] = fmt.Sprint(value)
	}
}
