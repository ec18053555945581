package auth

import (
	"fmt"
	"os"
	"testing"
	"time"

	"tabwire/auth/home"
	"tabwire/auth/place"
)

// sharedHome is one home, as each place in turn sees it.
type sharedHome struct {
	t *testing.T
	home.Home
}

func newSharedHome(t *testing.T) sharedHome {
	t.Cleanup(func() { identifyPlace = place.Of })
	return sharedHome{t, home.At(t.TempDir())}
}

func container(key string) place.Place {
	return place.Place{Key: key, Lineage: "alike", Container: true}
}

func (s sharedHome) in(p place.Place) sharedHome {
	identifyPlace = func(string) place.Place { return p }
	return s
}

func (s sharedHome) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s sharedHome) keep(remote Remote) {
	s.check(UpdateJoined(s.t.Context(), s.Home, func(j *Joined) error { j.Put(remote, "laptop"); return nil }))
}

func (s sharedHome) attach(owner string) {
	s.check(SettleAttached(s.t.Context(), s.Home, "key", owner))
	s.keep(Remote{Fingerprint: "key", Owner: owner})
}

func (s sharedHome) join(owner string) {
	s.check(SettleJoining(s.t.Context(), s.Home))
	s.keep(Remote{Fingerprint: "key", Owner: owner, Address: "laptop:7722"})
}

func (s sharedHome) runLink() {
	folder, err := SettleLink(s.t.Context(), s.Home)
	s.check(err)
	lock, err := folder.Claim(s.t.Context(), home.Link)
	s.check(err)
	s.t.Cleanup(lock.Unlock)
}

func (s sharedHome) wantOwner(want string) {
	s.t.Helper()
	joined, err := LoadJoined(s.Home)
	s.check(err)
	if remote, _ := joined.WithKey("key"); remote.Owner != want {
		s.t.Fatalf("acts as %q, want %q", remote.Owner, want)
	}
}

func TestAHomeWithNoListOfPlacesStaysWithItsOwner(t *testing.T) {
	s := newSharedHome(t)
	s.keep(Remote{Fingerprint: "key", Owner: "old"})
	s.in(container("a")).wantOwner("old")
	s.in(container("b")).attach("new")
	s.in(container("a")).wantOwner("old")
	s.attach("old")
	if folder, err := HomeOf(s.Home, home.Link); err != nil || folder != s.Home {
		t.Fatal("its files moved to", folder, err)
	}
	s.in(container("b")).wantOwner("new")
	s.in(container("c")).wantOwner("")
}

func TestAContainerInALaptopsHomeLeavesTheLaptopAlone(t *testing.T) {
	s, laptop := newSharedHome(t), place.Place{Key: place.Keeper}
	s.in(container("box")).attach("box")
	s.in(laptop).wantOwner("")
	s.join("laptop")
	s.in(container("box")).wantOwner("box")
	s.in(laptop).wantOwner("laptop")
}

func TestARenamedHostKeepsItsTokenAndItsCloneGetsNone(t *testing.T) {
	s := newSharedHome(t)
	s.in(place.Place{Key: "before", Lineage: "disk"}).join("host")
	s.in(place.Place{Key: "other", Lineage: "other disk"}).wantOwner("")
	s.in(place.Place{Key: "after", Lineage: "disk"}).wantOwner("host")
	s.runLink()
	s.in(place.Place{Key: "clone", Lineage: "disk"}).wantOwner("")
}

func TestAStoppedContainersAttachmentIsNotInherited(t *testing.T) {
	s := newSharedHome(t)
	s.in(container("a")).attach("one")
	s.in(container("b")).wantOwner("")
	s.attach("two")
	s.in(container("a")).wantOwner("one")
}

func TestPlacesThatAreGoneAreForgotten(t *testing.T) {
	s := newSharedHome(t)
	s.in(container("first")).attach("first")
	s.in(container("gone")).attach("gone")
	s.in(container("running")).attach("running")
	s.runLink()
	s.in(place.Place{Key: "invited"}).join("invited")
	s.check(changePlaces(t.Context(), s.Home, func(all *places) {
		for i := range all.Places {
			all.Places[i].Seen = time.Now().Add(-2 * attachedPlaceMemory)
		}
	}))
	s.in(container("new")).attach("new")
	for key, want := range map[string]string{"first": "", "gone": "", "running": "running", "invited": "invited"} {
		s.in(place.Place{Key: key}).wantOwner(want)
	}
	if folders, _ := os.ReadDir(s.Path(placesFolder)); len(folders) != 3 {
		t.Fatal(folders)
	}

	all := &places{home: s.Home}
	for n := range maxPlaces + 2 {
		all.Places = append(all.Places, storedPlace{Key: fmt.Sprint(n), Folder: fmt.Sprint(n), Seen: time.Now()})
	}
	if all.prune(); len(all.Places) != maxPlaces || all.Places[0].Key != "2" {
		t.Fatal(len(all.Places), all.Places[0])
	}
}
