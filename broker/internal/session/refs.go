package session

import (
	"strconv"
	"strings"
	"sync"

	"tabwire/auth/fault"
	"tabwire/bridge"
)

// MaxRefs is how many of a session's refs stay usable. The oldest go stale first.
const MaxRefs = 50_000

// Place is where a ref points: an element's number in one document.
type Place struct {
	*PlaceDocument
	Number int
}

// PlaceDocument is a document that refs point into.
type PlaceDocument struct {
	TabID   string
	FrameID string
	Key     string

	refs map[int]int
}

// Refs gives out a session's refs. A number is never used twice, in any tab or document, so an old
// ref can fail but never hit another element. Its zero value is ready, and it is safe for concurrent use.
type Refs struct {
	mu        sync.Mutex
	documents map[string]*PlaceDocument
	// places[i] is where ref number forgotten+i+1 points.
	places    []Place
	forgotten int
}

// ParseRef reads "e7", also as an outline shows it or as other tools spell it.
func ParseRef(target string) (ref int, ok bool) {
	target = strings.TrimSpace(target)
	if inner, bracketed := strings.CutPrefix(target, "["); bracketed {
		target = strings.TrimSuffix(inner, "]")
	}
	digits, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(target, "ref="), "@"), "e")
	number, err := strconv.ParseUint(digits, 10, 31)
	return int(number), ok && err == nil
}

// Name returns the ref of an element, and makes one if it has none.
func (r *Refs) Name(document *bridge.Document, number int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return "e" + strconv.Itoa(r.number(document, number))
}

func (r *Refs) number(document *bridge.Document, number int) int {
	known := r.documents[document.Frame.ID+document.Key]
	if known == nil {
		if r.documents == nil {
			r.documents = map[string]*PlaceDocument{}
		}
		known = &PlaceDocument{TabID: document.Frame.Tab().ID, FrameID: document.Frame.ID, Key: document.Key, refs: map[int]int{}}
		r.documents[known.FrameID+known.Key] = known
	}
	if ref := known.refs[number]; ref != 0 {
		return ref
	}
	r.places = append(r.places, Place{known, number})
	known.refs[number] = r.forgotten + len(r.places)
	if len(r.places) > MaxRefs {
		r.forgetOldest()
	}
	return r.forgotten + len(r.places)
}

func (r *Refs) forgetOldest() {
	oldest := r.places[0]
	r.places[0], r.places = Place{}, r.places[1:]
	r.forgotten++
	if delete(oldest.refs, oldest.Number); len(oldest.refs) == 0 {
		delete(r.documents, oldest.FrameID+oldest.Key)
	}
}

// Rewrite swaps the markers that extension/page/refs.js puts in text for refs.
func (r *Refs) Rewrite(document *bridge.Document, text string) string {
	marker := "@" + document.Key + ":"
	before, rest, found := strings.Cut(text, marker)
	if !found {
		return text
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	rewritten := append(make([]byte, 0, len(text)), before...)
	for found {
		var piece string
		piece, rest, found = strings.Cut(rest, marker)
		digits, after, whole := strings.Cut(piece, ";")
		if number, err := strconv.Atoi(digits); whole && err == nil {
			rewritten, piece = strconv.AppendInt(append(rewritten, 'e'), int64(r.number(document, number)), 10), after
		}
		rewritten = append(rewritten, piece...)
	}
	return string(rewritten)
}

// Place returns where a ref points.
func (r *Refs) Place(ref int) (Place, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch at := ref - r.forgotten - 1; {
	case ref == 0 || at >= len(r.places):
		return Place{}, fault.New(fault.StaleRef, "this session was never given the ref e%d", ref)
	case at < 0:
		return Place{}, fault.New(fault.StaleRef, "the ref e%d is older than the last %d", ref, MaxRefs)
	default:
		return r.places[at], nil
	}
}
