package fault

// Code names a kind of failure. Codes are public: add to them, never rename one.
type Code string

// The codes. Meanings says what each stands for.
const (
	InvalidParams    Code = "invalid_params"
	UnknownOperation Code = "unknown_operation"
	InvalidSelector  Code = "invalid_selector"
	UnknownKey       Code = "unknown_key"

	NotConnected    Code = "not_connected"
	NoBrowser       Code = "no_browser"
	HostKeyChanged  Code = "host_key_changed"
	VersionMismatch Code = "version_mismatch"
	ProtocolError   Code = "protocol_error"
	AddressInUse    Code = "address_in_use"
	AttachFailed    Code = "attach_failed"
	LoginFailed     Code = "login_failed"
	OutcomeUnknown  Code = "outcome_unknown"

	Unauthorized  Code = "unauthorized"
	InvalidInvite Code = "invalid_invite"
	ScopeMissing  Code = "scope_missing"
	AccessDenied  Code = "access_denied"
	URLForbidden  Code = "url_forbidden"
	PathForbidden Code = "path_forbidden"
	Paused        Code = "paused"

	DebuggerForbidden Code = "debugger_forbidden"

	TabNotFound      Code = "tab_not_found"
	TabCrashed       Code = "tab_crashed"
	TabUnresponsive  Code = "tab_unresponsive"
	PageRestricted   Code = "page_restricted"
	NavigationFailed Code = "navigation_failed"
	DialogOpen       Code = "dialog_open"
	ForeignFrame     Code = "foreign_frame"

	NotFound        Code = "not_found"
	Ambiguous       Code = "ambiguous"
	StaleRef        Code = "stale_ref"
	Covered         Code = "covered"
	NotVisible      Code = "not_visible"
	Disabled        Code = "disabled"
	Unstable        Code = "unstable"
	WrongElement    Code = "wrong_element"
	OptionNotFound  Code = "option_not_found"
	NoEffect        Code = "no_effect"
	ScriptError     Code = "script_error"
	NotSerializable Code = "not_serializable"
	AssertionFailed Code = "assertion_failed"

	UnknownHandle Code = "unknown_handle"
	Timeout       Code = "timeout"
	Cancelled     Code = "cancelled"
	TooLarge      Code = "too_large"
	RateLimited   Code = "rate_limited"
	FileError     Code = "file_error"
	InvalidFile   Code = "invalid_file"
	Unsupported   Code = "unsupported"
	BrowserError  Code = "browser_error"
	Internal      Code = "internal"
)

// Exit statuses of the command line.
const (
	ExitFailed      = 1
	ExitUsage       = 2
	ExitUnreachable = 3
)

// Meaning is what a code stands for, and what a caller does about it.
type Meaning struct {
	Code  Code
	Exit  int
	Retry bool
	Says  string
	Hint  string
}

// Meanings lists every code, in the order of the reference page.
var Meanings = []Meaning{
	{InvalidParams, ExitUsage, false, "A parameter is unknown, missing or of the wrong form.", "See `tabwire help OPERATION`."},
	{UnknownOperation, ExitUsage, false, "No operation has that name.", "See `tabwire help` for the list."},
	{InvalidSelector, ExitFailed, false, "The target cannot be parsed.", "Use a ref (e7), CSS, text=, label=, placeholder=, testid= or role=."},
	{UnknownKey, ExitFailed, false, "No key has that name.", "Use a character or a name such as Enter, ArrowDown or Control+a."},

	{NotConnected, ExitUnreachable, true, "The broker cannot be reached.", "Run `tabwire doctor`."},
	{NoBrowser, ExitUnreachable, true, "The broker runs, but no browser is connected to it.", "Open Chrome with the tabwire extension on; `tabwire setup` on that machine shows how."},
	{HostKeyChanged, ExitUnreachable, false, "The broker's host key is not the pinned one.", "If the broker was set up anew, get a new invite and run `tabwire join`."},
	{VersionMismatch, ExitUnreachable, false, "Two parts share no protocol or format version.", "Update the older tabwire."},
	{ProtocolError, ExitFailed, false, "A frame was truncated or garbled.", "Check that both sides run tabwire; `tabwire doctor` shows each hop."},
	{AddressInUse, ExitFailed, false, "Another program holds the port.", "Stop that program or choose another port."},
	{AttachFailed, ExitFailed, false, "The far side could not be reached or installed.", "Check that the same command works by hand."},
	{LoginFailed, ExitFailed, false, "The far side refused the login, or it needs a prompt.", "Run `tabwire attach` again in a terminal; with --foreground it can prompt."},
	{OutcomeUnknown, ExitFailed, false, "The connection broke, and the call may or may not have run.", "Look at the page before you repeat the call."},

	{Unauthorized, ExitFailed, false, "The token is missing, wrong, expired or revoked.", "Get a new invite on the browser's machine (`tabwire invite OWNER`) and run `tabwire join`."},
	{InvalidInvite, ExitFailed, false, "The invite is malformed, used or expired.", "Make a new one on the browser's machine: `tabwire invite OWNER`."},
	{ScopeMissing, ExitFailed, false, "The token lacks a scope that the call needs.", "Ask the person for a token with that scope."},
	{AccessDenied, ExitFailed, false, "The person has not allowed this.", "Ask the person to answer the prompt in the tabwire popup; `tabwire access request` waits for it."},
	{URLForbidden, ExitFailed, false, "The site is outside what this owner may use.", "Use another site, or ask the person to allow this one."},
	{PathForbidden, ExitFailed, false, "The file is outside the permitted folders, or holds credentials.", "Choose another path."},
	{Paused, ExitFailed, false, "The person paused all agents.", "Only the person can resume, in the tabwire popup."},

	{TabNotFound, ExitFailed, false, "The tab is closed or is not this owner's.", "List tabs with `tabs`, or open one with `navigate`."},
	{TabCrashed, ExitFailed, false, "The tab's renderer crashed.", "Load it again with `reload` or `navigate`."},
	{TabUnresponsive, ExitFailed, true, "The tab is discarded, frozen or busy in a script.", "Load it again with `reload`, or close it."},
	{DebuggerForbidden, ExitFailed, false, "The browser's administrator lets no extension drive pages.", "Ask them to lift runtime_blocked_hosts, DisableScreenshots or the data loss rules, which chrome://policy lists. Or use a browser that is not managed: set TABWIRE_CHROME for `tabwire broker --launch`."},
	{PageRestricted, ExitFailed, false, "Chrome lets no extension work on this page.", "Navigate to an http or https page."},
	{NavigationFailed, ExitFailed, true, "The page could not be loaded.", "Check the URL and that its server runs."},
	{DialogOpen, ExitFailed, false, "A dialog blocks the page.", "Answer it with `dialog accept` or `dialog dismiss`."},
	{ForeignFrame, ExitFailed, true, "Chrome withholds the page while it holds another extension's frame.", "Often a password manager's menu. Ask the person to close it, or `reload`; work resumes once the frame is gone."},

	{NotFound, ExitFailed, true, "Nothing matches.", "Take a `snapshot` and use a ref from it."},
	{Ambiguous, ExitFailed, false, "Several elements match.", "Use one of the listed refs, or give `nth`."},
	{StaleRef, ExitFailed, false, "The ref's element has left the page.", "Take a new `snapshot`."},
	{Covered, ExitFailed, true, "Another element lies over the target.", "Close what covers it; `dismiss` closes common overlays."},
	{NotVisible, ExitFailed, true, "The target is hidden or has no size.", "Open the menu or section that holds it."},
	{Disabled, ExitFailed, true, "The target is disabled or read-only.", "Complete what enables it."},
	{Unstable, ExitFailed, true, "The target keeps moving.", "Wait for its animation to end."},
	{WrongElement, ExitFailed, false, "The action does not apply to this kind of element.", "Take a `snapshot` and check the element's role."},
	{OptionNotFound, ExitFailed, false, "The list has no such option.", "Use one of the listed options."},
	{NoEffect, ExitFailed, false, "The input was sent, and the page did not take it.", "Take a `snapshot` to see the page's state."},
	{ScriptError, ExitFailed, false, "The script threw.", "Fix the script."},
	{NotSerializable, ExitFailed, false, "The value has no JSON form.", "Return plain data, such as the fields that you need."},
	{AssertionFailed, ExitFailed, false, "The condition did not hold in time.", "Take a `snapshot` to see the page's state."},

	{UnknownHandle, ExitFailed, false, "Nothing that the caller made has that id or name.", "List what there is, or make it first."},
	{Timeout, ExitFailed, true, "The deadline passed.", "Try again with a longer `timeout`."},
	{Cancelled, ExitFailed, false, "The caller cancelled.", "Look at the page before you repeat the call."},
	{TooLarge, ExitFailed, false, "Something is over its size limit.", "Ask for less."},
	{RateLimited, ExitFailed, true, "The owner is over a limit on calls, or on how many streams, sessions, tabs or other things it holds.", "Slow down, or close what you no longer need."},
	{FileError, ExitFailed, false, "A file cannot be read or written.", "Check the path, its permissions and the free space."},
	{InvalidFile, ExitFailed, false, "A file's content is malformed.", "Fix the file at the place named."},
	{Unsupported, ExitFailed, false, "This cannot be done in this browser or mode.", "See `tabwire help OPERATION`."},
	{BrowserError, ExitFailed, false, "Chrome refused a command.", "Check the page's state with `status` and `snapshot`."},
	{Internal, ExitFailed, false, "A fault in tabwire.", "Please report it, with the output of `tabwire doctor --report`."},
}

// Meaning describes the code. A code from a newer release counts as a plain failure.
func (c Code) Meaning() Meaning {
	for _, meaning := range Meanings {
		if meaning.Code == c {
			return meaning
		}
	}
	return Meaning{Code: c, Exit: ExitFailed}
}
