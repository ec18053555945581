package auth

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tabwire/auth/home"
	"tabwire/auth/place"
)

// Containers and hosts may share a home. Each keeps its link's files in a folder of its own, so that none acts
// as another. The first to come has the home itself, and the others have folders in placesFolder.
const (
	placesFile    = "places.json"
	placesLock    = "places.lock"
	placesFolder  = "places"
	placesVersion = 1

	// A place whose link has not run for this long is forgotten. If it comes back, its broker gives it a new token.
	attachedPlaceMemory = 7 * 24 * time.Hour
	// invitedPlaceMemory is long, because only the person can replace that token.
	invitedPlaceMemory = 365 * 24 * time.Hour
	// maxPlaces is where the longest unused is forgotten early.
	maxPlaces = 256
	// linkProbeTimeout covers a link whose backlog is full.
	linkProbeTimeout = time.Second
)

// linkFiles are what a place keeps for itself. Locks stay, because removing one would let two holders in.
var linkFiles = []string{joinedFile, "offered-ports.json", home.Link.Socket(), home.Link.Log(), home.Link.Log() + ".1"}

type storedPlace struct {
	Key     string `json:"key"`
	Lineage string `json:"lineage,omitempty"`
	// Folder is inside placesFolder. It is empty for the home itself.
	Folder string    `json:"folder,omitempty"`
	Seen   time.Time `json:"seen"`
}

// places is a home's list, as one of them reads it.
type places struct {
	Places []storedPlace `json:"places"`

	home home.Home
	here place.Place
}

// identifyPlace is replaced in tests.
var identifyPlace = place.Of

func loadPlaces(h home.Home) (*places, error) {
	all := &places{home: h}
	err := h.Load(placesFile, placesVersion, all)
	if err == nil {
		all.here = identifyPlace(h.Path())
	}
	return all, err
}

// HomeOf is the folder with a daemon's lock, socket and log, and for the link also with its tokens and ports.
// It changes when this place is first attached or joined, so a caller asks each time.
func HomeOf(h home.Home, daemon home.Daemon) (home.Home, error) {
	if daemon != home.Link {
		return h, nil
	}
	all, err := loadPlaces(h)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	} else if err != nil {
		return h, err
	}
	if at := all.find(holdsInvite); at >= 0 {
		return all.folder(all.Places[at]), nil
	}
	if all.homeIsFree() {
		return h, nil
	}
	return all.folder(storedPlace{Folder: all.newFolder()}), nil
}

// SettleLink returns the folder for a link that is starting. With that, a token from an invite becomes this place's alone.
func SettleLink(ctx context.Context, h home.Home) (home.Home, error) {
	folder, err := HomeOf(h, home.Link)
	if err != nil || !holdsInvite(folder) {
		return folder, err
	}
	return settle(ctx, h, holdsInvite, nil)
}

// SettleJoining gives this place a folder of its own, before it joins a broker.
func SettleJoining(ctx context.Context, h home.Home) error {
	_, err := settle(ctx, h, func(home.Home) bool { return false }, nil)
	return err
}

// SettleAttached gives this place a folder of its own when a broker attaches it: if it was rebuilt, the one that the owner had.
func SettleAttached(ctx context.Context, h home.Home, fingerprint, owner string) error {
	isOwners := func(folder home.Home) bool {
		joined, _ := loadJoinedIn(folder) // One that cannot be read is nobody's.
		remote, known := joined.WithKey(fingerprint)
		return known && remote.Owner == owner
	}
	_, err := settle(ctx, h, isOwners, isOwners)
	return err
}

// settle lists this place. isOurs recognizes its folder among those of its lineage and in a home
// that has no list yet. isOwners, if set, recognizes it among all.
func settle(ctx context.Context, h home.Home, isOurs, isOwners func(home.Home) bool) (folder home.Home, err error) {
	err = changePlaces(ctx, h, func(all *places) {
		at := all.find(isOurs)
		if at < 0 && isOwners != nil {
			at = slices.IndexFunc(all.Places, func(p storedPlace) bool {
				return p.Key != place.Keeper && isOwners(all.folder(p)) && !linkRuns(all.folder(p))
			})
		}
		if at < 0 {
			var added storedPlace
			if !all.homeIsFree() || !(all.here.Key == place.Keeper || !h.Has(joinedFile) || isOurs(h)) {
				added.Folder = all.newFolder()
			}
			at, all.Places = len(all.Places), append(all.Places, added)
		}
		ours := &all.Places[at]
		ours.Key, ours.Lineage, ours.Seen = all.here.Key, all.here.Lineage, stamp(time.Now())
		folder = all.folder(*ours)
		all.prune()
	})
	return folder, err
}

// IsGuest reports whether the home is not on this place's own disk, and another place's link runs in it.
func IsGuest(h home.Home) bool {
	all, err := loadPlaces(h)
	return err == nil && all.here.Key != place.Keeper &&
		slices.ContainsFunc(all.Places, func(p storedPlace) bool { return p.Key != all.here.Key && linkRuns(all.folder(p)) })
}

// ForgetPlace removes this place's tokens and the other files of its link, which has ended.
func ForgetPlace(ctx context.Context, h home.Home) error {
	return changePlaces(ctx, h, func(all *places) {
		all.Places = slices.DeleteFunc(all.Places, func(p storedPlace) bool { return p.Key == all.here.Key && all.erase(p) })
	})
}

func changePlaces(ctx context.Context, h home.Home, change func(*places)) error {
	unlock, err := lockList(ctx, h, placesLock, placesFile)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := loadPlaces(h)
	if errors.Is(err, fs.ErrNotExist) {
		all.here, err = identifyPlace(h.Path()), nil
	}
	if err != nil {
		return err
	}
	change(all)
	return h.Save(placesFile, placesVersion, all)
}

// find returns the index of this place, or of what it was before a new name or a rebuild, or -1.
// Two containers may be alike in all that shows, so one inherits only what isOurs accepts.
func (all *places) find(isOurs func(home.Home) bool) int {
	if at := slices.IndexFunc(all.Places, func(p storedPlace) bool { return p.Key == all.here.Key }); at >= 0 || all.here.Lineage == "" {
		return at
	}
	return slices.IndexFunc(all.Places, func(p storedPlace) bool {
		switch folder := all.folder(p); {
		case p.Lineage != all.here.Lineage:
			return false
		case all.here.Container:
			return isOurs(folder) && !linkRuns(folder)
		default:
			return linkAnswers(folder) || !linkRuns(folder)
		}
	})
}

func (all *places) homeIsFree() bool {
	return !slices.ContainsFunc(all.Places, func(p storedPlace) bool { return p.Folder == "" })
}

// newFolder is named after this place, unless a successor has inherited that name.
func (all *places) newFolder() string {
	name := all.here.Key
	for slices.ContainsFunc(all.Places, func(p storedPlace) bool { return p.Folder == name }) {
		name += "+"
	}
	return name
}

func (all *places) folder(p storedPlace) home.Home {
	if p.Folder == "" {
		return all.home
	}
	// Rooting the name keeps a damaged list from leading out of the home.
	return home.At(all.home.Path(placesFolder, filepath.Clean("/"+p.Folder)))
}

// prune forgets places that are gone. Only their age tells them from those that are switched off.
func (all *places) prune() {
	slices.SortStableFunc(all.Places, func(a, b storedPlace) int { return a.Seen.Compare(b.Seen) })
	var kept []storedPlace
	for i, p := range all.Places {
		unused, tooMany := time.Since(p.Seen), len(kept)+len(all.Places)-i > maxPlaces
		switch {
		case p.Key == all.here.Key || p.Key == place.Keeper || (unused < attachedPlaceMemory && !tooMany):
		case linkRuns(all.folder(p)):
			p.Seen = stamp(time.Now())
		case unused < invitedPlaceMemory && !tooMany && holdsInvite(all.folder(p)):
		case all.erase(p):
			continue
		}
		kept = append(kept, p)
	}
	all.Places = kept
}

// erase reports whether the place's files are gone.
func (all *places) erase(p storedPlace) bool {
	if p.Folder != "" {
		return os.RemoveAll(all.folder(p).Path()) == nil
	}
	return !slices.ContainsFunc(linkFiles, func(name string) bool { return all.home.Remove(name) != nil })
}

func holdsInvite(folder home.Home) bool {
	joined, _ := loadJoinedIn(folder) // Whoever uses the list reports what is wrong with it.
	return slices.ContainsFunc(joined.Brokers, func(r Remote) bool { return r.Address != "" })
}

// linkRuns sees a link on any host, by its lock.
func linkRuns(folder home.Home) bool {
	lock, err := folder.TryLock(string(home.Link) + ".lock")
	if err == nil {
		lock.Unlock()
	}
	return err != nil
}

// linkAnswers sees only a link on this host, since a socket does not cross a network file system.
func linkAnswers(folder home.Home) bool {
	ctx, cancel := context.WithTimeout(context.Background(), linkProbeTimeout)
	defer cancel()
	conn, err := folder.Dial(ctx, home.Link.Socket())
	return err == nil && conn.Close() == nil
}
