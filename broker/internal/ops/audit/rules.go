package audit

import "tabwire/broker/api"

// rules has the level and wording of every built-in rule. The names are public.
var rules = map[string]struct{ level, message string }{
	// Accessibility.
	"control-name":      {api.LevelError, "control has no name"},
	"field-label":       {api.LevelError, "field has no label"},
	"placeholder-label": {api.LevelWarning, "field's only label is its placeholder"},
	"image-alt":         {api.LevelError, "image has no alt text"},
	"frame-title":       {api.LevelError, "frame has no title"},
	"contrast":          {api.LevelError, "text has too little contrast"},
	"heading-order":     {api.LevelWarning, "heading skips a level"},
	"heading-empty":     {api.LevelWarning, "heading is empty"},
	"heading-one":       {api.LevelWarning, "page has no main heading"},
	"page-language":     {api.LevelError, "page does not name its language"},
	"page-title":        {api.LevelError, "page has no title"},
	// Keyboard.
	"focus-trap":        {api.LevelError, "Tab cannot leave"},
	"unreachable":       {api.LevelError, "Tab never reaches the control"},
	"focus-indicator":   {api.LevelError, "nothing shows that it has the focus"},
	"focus-hidden":      {api.LevelError, "the focus goes to something unseen"},
	"focus-aria-hidden": {api.LevelError, "the focus goes to something hidden from screen readers"},
	"tabindex-positive": {api.LevelWarning, "tabindex overrides the page's order"},
	"focus-order":       {api.LevelWarning, "the focus moves against the visual order"},
	// Search engines.
	"title-length":       {api.LevelWarning, "title is over 60 characters"},
	"description":        {api.LevelError, "page has no meta description"},
	"description-length": {api.LevelWarning, "description is over 160 characters"},
	"noindex":            {api.LevelError, "page is closed to search engines"},
	"http-status":        {api.LevelError, "page is served with an error status"},
	"viewport":           {api.LevelWarning, "page has no viewport meta tag"},
	"heading-ones":       {api.LevelWarning, "page has a second h1"},
	"canonical":          {api.LevelWarning, "page has no canonical link"},
	"canonical-invalid":  {api.LevelError, "canonical link is not one absolute URL"},
	"structured-data":    {api.LevelError, "JSON-LD is not valid JSON"},
	// Security.
	"https":             {api.LevelError, "page is not served over HTTPS"},
	"hsts":              {api.LevelWarning, "Strict-Transport-Security is missing or under 180 days"},
	"csp":               {api.LevelError, "no Content-Security-Policy is enforced"},
	"csp-scripts":       {api.LevelWarning, "Content-Security-Policy lets injected script run"},
	"framing":           {api.LevelWarning, "any site may frame the page: set frame-ancestors or X-Frame-Options"},
	"nosniff":           {api.LevelWarning, "X-Content-Type-Options is not nosniff"},
	"referrer-policy":   {api.LevelWarning, "Referrer-Policy sends whole URLs to other sites"},
	"cors":              {api.LevelWarning, "any origin may read the page"},
	"version-disclosed": {api.LevelWarning, "header gives away software or its version"},
	"mixed-content":     {api.LevelError, "HTTPS page uses an HTTP address"},
	// Links.
	"link-broken":    {api.LevelError, "link is broken"},
	"link-invalid":   {api.LevelError, "link is not a URL"},
	"anchor-missing": {api.LevelError, "link points to an anchor that is not there"},
	"image-broken":   {api.LevelError, "image did not load"},
	// Speed.
	"vital-poor":      {api.LevelError, "vital is poor"},
	"vital-middling":  {api.LevelWarning, "vital needs improvement"},
	"css-unused":      {api.LevelWarning, "style rules match nothing"},
	"request-failed":  {api.LevelError, "request failed"},
	"resource-large":  {api.LevelWarning, "resource is over 500 kB"},
	"uncompressed":    {api.LevelWarning, "text is sent uncompressed"},
	"cache-missing":   {api.LevelWarning, "static file has no lifetime in the cache"},
	"cache-forbidden": {api.LevelWarning, "static file may not be cached"},
	"cache-short":     {api.LevelWarning, "static file is cached for under an hour"},
	// Consent.
	"tracking-cookie": {api.LevelError, "tracking cookie is set before consent"},
	"tracker":         {api.LevelError, "tracker is contacted before consent"},
	"lasting-cookie":  {api.LevelWarning, "lasting cookie is set before consent"},
	"third-party":     {api.LevelWarning, "third party is contacted before consent"},
}
