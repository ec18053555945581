package api

import (
	"encoding/json"
	"strings"

	"tabwire/auth"
)

// The overrides of how a tab presents itself.
var (
	Emulate = declare[Emulation, Emulated](NeedsPage, changes, trusted, Spec{
		Name: "emulate", Summary: "Emulate a device, viewport, colour scheme, place or slow network in the tab.",
		Details: "Each call adds to the session's earlier ones, and with no parameters it shows them. They hold across navigations and in " +
			"every frame until `emulate reset` or the session's end. A page reads its user agent and locale as it loads, so `reload` after those.",
		Example: `{"device": "iphone", "color_scheme": "dark"}`, Args: []string{"device"},
		Group: GroupEmulate, Scope: auth.ScopeAct, PreparesTab: true,
	})
	EmulateReset = declare[EmulateResetParams, Emulated](NeedsTab, changes, trusted, Spec{
		Name: "emulate.reset", Summary: "End the session's emulation in the tab, or only the named settings.", Args: []string{"setting"},
		Group: GroupEmulate, Scope: auth.ScopeAct,
	})
)

// Emulation is the parameters of Emulate. What is left out stays as it is.
type Emulation struct {
	Device     string  `json:"device,omitempty" help:"Sets viewport, pixel ratio, touch and user agent" enum:"iphone-se,iphone,iphone-max,pixel,galaxy,ipad,ipad-pro,laptop,desktop"`
	Landscape  *bool   `json:"landscape,omitempty" help:"Turn the device on its side"`
	Viewport   string  `json:"viewport,omitempty" help:"WIDTHxHEIGHT in CSS pixels"`
	Zoom       float64 `json:"zoom,omitempty" help:"Lay the page out as at this browser zoom; 2 is 200%" min:"0.25" max:"5"`
	PixelRatio float64 `json:"pixel_ratio,omitempty" help:"Device pixels to one CSS pixel" min:"0.5" max:"5"`
	Mobile     *bool   `json:"mobile,omitempty" help:"Heed the viewport meta tag, as a phone does"`
	Touch      *bool   `json:"touch,omitempty" help:"Have a touch screen"`
	UserAgent  string  `json:"user_agent,omitempty" help:"The User-Agent string"`

	ColorScheme   string `json:"color_scheme,omitempty" help:"prefers-color-scheme" enum:"light,dark"`
	ReducedMotion *bool  `json:"reduced_motion,omitempty" help:"prefers-reduced-motion"`
	ForcedColors  *bool  `json:"forced_colors,omitempty" help:"High-contrast mode"`
	Media         string `json:"media,omitempty" help:"CSS media type" enum:"screen,print"`

	Location string `json:"location,omitempty" help:"LATITUDE,LONGITUDE and optionally the accuracy in metres"`
	Timezone string `json:"timezone,omitempty" help:"Such as Asia/Tokyo"`
	Locale   string `json:"locale,omitempty" help:"Such as de-DE"`

	Headers      Pairs    `json:"headers,omitempty" help:"Sent with every request, to every host" scope:"network"`
	Offline      *bool    `json:"offline,omitempty" help:"Fail every request"`
	Network      string   `json:"network,omitempty" help:"A slow connection" enum:"3g,slow-4g,fast-4g"`
	Latency      Duration `json:"latency,omitempty" help:"Least time that a request takes"`
	DownloadKbps int      `json:"download_kbps,omitempty" help:"Download rate" min:"1"`
	UploadKbps   int      `json:"upload_kbps,omitempty" help:"Upload rate" min:"1"`
	CPU          float64  `json:"cpu,omitempty" help:"Slow the processor down this many times" min:"1" max:"20"`
}

// EmulateResetParams is the parameters of EmulateReset.
type EmulateResetParams struct {
	Settings []string `json:"setting,omitempty" help:"Parameters of emulate, such as offline; default: all"`
}

// Emulated is the session's settings in a tab. The values of headers are left out.
type Emulated struct {
	Emulation
}

// Text implements Result.
func (e Emulated) Text() string {
	var names []string
	for _, header := range e.Headers {
		names = append(names, header.Key)
	}
	e.Headers = nil
	var settings Pairs
	if encoded, err := json.Marshal(e.Emulation); err == nil {
		_ = settings.UnmarshalJSON(encoded) // What is left is strings, numbers and booleans.
	}
	if len(names) > 0 {
		settings = append(settings, Pair{"headers", strings.Join(names, ",")})
	}
	if len(settings) == 0 {
		return "no emulation"
	}
	text := "emulating"
	for _, setting := range settings {
		text += " " + setting.Key + "=" + Clip(setting.Value, maxEchoedRunes)
	}
	return text
}
