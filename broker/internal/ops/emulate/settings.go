package emulate

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/page"
)

const (
	minSide, maxSide = 50, 10_000
	// usualAccuracy, in metres, is that of a phone with a clear sky.
	usualAccuracy = 10
)

// screen is a viewport in CSS pixels, with its pixel ratio.
type screen struct{ Width, Height, Ratio float64 }

// place is a position as the Geolocation API gives it.
type place struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
	Accuracy  float64 `json:"accuracy"`
}

// overlay returns base with every setting that top has. A preset replaces what it stands for.
func overlay(base, top api.Emulation) api.Emulation {
	if top.Device != "" {
		base.Viewport, base.PixelRatio, base.Mobile, base.Touch, base.UserAgent, base.Landscape = "", 0, nil, nil, "", nil
	}
	if top.Network != "" {
		base.Latency, base.DownloadKbps, base.UploadKbps = 0, 0, 0
	}
	merged := reflect.ValueOf(&base).Elem()
	for field, value := range reflect.ValueOf(top).Fields() {
		if !value.IsZero() {
			merged.FieldByIndex(field.Index).Set(value)
		}
	}
	return base
}

// without drops the named settings, or all if none is named.
func without(settings api.Emulation, names []string) (api.Emulation, error) {
	var known []string
	for field, value := range reflect.ValueOf(&settings).Elem().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		known = append(known, name)
		if len(names) == 0 || slices.Contains(names, name) {
			value.SetZero()
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return settings, fault.New(fault.InvalidParams, "there is no setting %q", api.ShortURL(name)).WithHint("They are: %s.", strings.Join(known, ", "))
		}
	}
	return settings, nil
}

func numbersIn(text, separator string) []float64 {
	var numbers []float64
	for part := range strings.SplitSeq(text, separator) {
		number, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil
		}
		numbers = append(numbers, number)
	}
	return numbers
}

// parseViewport returns the zero screen for what is no viewport.
func parseViewport(text string) screen {
	sides := numbersIn(text, "x")
	if len(sides) != 2 || slices.Min(sides) < minSide || slices.Max(sides) > maxSide {
		return screen{}
	}
	return screen{Width: sides[0], Height: sides[1]}
}

// parsePlace returns nil for what is no place.
func parsePlace(text string) *place {
	numbers := numbersIn(text, ",")
	if len(numbers) == 2 {
		numbers = append(numbers, usualAccuracy)
	}
	if len(numbers) != 3 || math.Abs(numbers[0]) > 90 || math.Abs(numbers[1]) > 180 || numbers[2] < 0 {
		return nil
	}
	return &place{numbers[0], numbers[1], numbers[2]}
}

func check(settings api.Emulation) error {
	invalid := func(format string, args ...any) *fault.Error { return fault.New(fault.InvalidParams, format, args...) }
	if settings.Viewport != "" && parseViewport(settings.Viewport) == (screen{}) {
		return invalid("a viewport is WIDTHxHEIGHT, each from %d to %d", minSide, maxSide).WithHint("For example: 390x844")
	}
	if settings.Location != "" && parsePlace(settings.Location) == nil {
		return invalid("a location is a latitude up to ±90 and a longitude up to ±180").WithHint("For example: 48.858,2.294")
	}
	if _, err := language.Parse(settings.Locale); settings.Locale != "" && (err != nil || strings.Contains(settings.Locale, "_")) {
		return invalid("%q is not a locale", api.ShortURL(settings.Locale)).WithHint("For example: de-DE")
	}
	return page.CheckHeaders(append(api.Pairs{{Key: "User-Agent", Value: settings.UserAgent}}, settings.Headers...))
}
