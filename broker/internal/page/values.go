package page

import (
	"tabwire/bridge"
	"tabwire/broker/internal/activity"
	"tabwire/broker/internal/gate"
	"tabwire/broker/internal/session"
)

//nolint:revive // These are the plain values that handlers use, documented where they are declared. None leads to a tab.
type (
	Params       = bridge.Params
	Point        = bridge.Point
	Button       = bridge.Button
	Key          = bridge.Key
	Chord        = bridge.Chord
	Header       = bridge.Header
	Headers      = bridge.Headers
	Body         = bridge.Body
	Pattern      = bridge.Pattern
	Interceptor  = bridge.Interceptor
	Bounds       = bridge.Bounds
	World        = bridge.World
	StyleSheet   = bridge.StyleSheet
	RemoteObject = bridge.RemoteObject
	Evaluation   = bridge.Evaluation
	ChromeError  = bridge.ChromeError
	Pending      = bridge.Pending
	PendingCall  = bridge.PendingCall
	// PausedRequest can only be answered.
	PausedRequest = bridge.PausedRequest

	AccessRequest = bridge.AccessRequest
	Handoff       = bridge.Handoff
	Prompted      = bridge.Prompted
	Userscript    = bridge.Userscript

	ConsoleEntry  = activity.ConsoleEntry
	StackFrame    = activity.StackFrame
	LoggedValue   = activity.Value
	LoggedRequest = activity.Request
	Timing        = activity.Timing
	SocketMessage = activity.Message

	Handler      = session.Handler
	Progress     = session.Progress
	KeepingTerms = session.KeepingTerms
	// Named is a session's things of one kind.
	Named[T session.Keepable] = session.Named[T]
)

// Their constants.
const (
	ButtonLeft      = bridge.ButtonLeft
	StageResponse   = bridge.StageResponse
	RankPolicy      = bridge.RankPolicy
	RankRules       = bridge.RankRules
	LoadInteractive = bridge.LoadInteractive
	LoadComplete    = bridge.LoadComplete
	EventClosed     = bridge.EventClosed
	EventDetached   = bridge.EventDetached

	ReachAll        = bridge.ReachAll
	PlaceOwnTabs    = bridge.PlaceOwnTabs
	PlaceTab        = bridge.PlaceTab
	PlaceWindow     = bridge.PlaceWindow
	NoMoreAsking    = gate.NoMoreAsking
	NoTakenBack     = bridge.NoTakenBack
	HandoffPending  = bridge.HandoffPending
	HandoffDone     = bridge.HandoffDone
	HandoffDeclined = bridge.HandoffDeclined

	LevelDebug        = activity.LevelDebug
	LevelInfo         = activity.LevelInfo
	LevelWarn         = activity.LevelWarn
	LevelError        = activity.LevelError
	SessionIdleLimit  = session.IdleLimit
	MaxConsoleEntries = activity.MaxConsoleEntries
	MaxRequests       = activity.MaxRequests
)

// Their errors and functions.
var (
	ErrDocumentGone = bridge.ErrDocumentGone
	ErrDetached     = bridge.ErrDetached
	ErrUngranted    = gate.ErrUngranted

	ParseChord    = bridge.ParseChord
	KeyFor        = bridge.KeyFor
	HeadersOf     = bridge.HeadersOf
	QuoteWildcard = bridge.QuoteWildcard
	MatchWildcard = bridge.MatchWildcard
	Ending        = bridge.Ending
	WaitAll       = bridge.WaitAll
	ParseRef      = session.ParseRef
	ParseStack    = activity.ParseStack
	JoinValues    = activity.Join
)
