package storage

import (
	"cmp"
	"fmt"
	"slices"

	"tabwire/auth/fault"
	"tabwire/broker/api"
	"tabwire/broker/internal/listing"
	"tabwire/broker/internal/outline"
)

const (
	library     = "storage.js"
	areaLocal   = "local"
	areaSession = "session"
)

// entry is extension/page/storage.js's Entry. A nil Value stands for no entry.
type entry struct {
	Area  string  `json:"area"`
	Key   string  `json:"key"`
	Value *string `json:"value"`
}

func (s site) keys() (keys []api.StorageKey, err error) {
	err = s.main.Call(library, "keys", &keys)
	return keys, err
}

func (s site) errNoKey(key string) error {
	return fault.New(fault.NotFound, "%s has no key %q there", s.origin, api.ShortURL(key)).WithHint("List the keys and their areas with `storage`.")
}

func listKeys(s site, p api.StorageListParams) (api.StorageKeys, error) {
	keys, err := s.keys()
	keys = slices.DeleteFunc(keys, func(key api.StorageKey) bool { return !listing.Mentions(key.Key, p.Match) })
	shown := min(len(keys), p.Limit)
	return api.StorageKeys{Origin: s.origin, Keys: keys[:shown], More: len(keys) - shown}, err
}

func getValue(s site, p api.StorageGetParams) (result api.StoredValue, err error) {
	var value *string
	if err := s.main.Call(library, "read", &value, p.Area, p.Key); err != nil {
		return result, err
	}
	if value == nil {
		return result, s.errNoKey(p.Key)
	}
	if p.File == "" {
		result.Value = outline.Within(*value, outline.ContentTokens(api.BudgetNormal))
	}
	if p.File != "" || result.Value != *value {
		result.File, err = s.Files.Send(api.FileInfo{Path: p.File, Name: "value.txt", MIME: "text/plain", Private: true}, []byte(*value))
	}
	return result, err
}

func setValue(s site, p api.StorageSetParams) (api.Done, error) {
	_, err := s.writeEntries([]entry{{p.Area, p.Key, &p.Value}})
	return api.Done{Message: fmt.Sprintf("set %s %q", p.Area, api.ShortURL(p.Key))}, err
}

// removals lists the changes that remove a key from an area. Either may be empty, for all.
func (s site) removals(area, key string) ([]entry, error) {
	keys, err := s.keys()
	changes := []entry{}
	for _, each := range keys {
		if each.Area == cmp.Or(area, each.Area) && each.Key == cmp.Or(key, each.Key) {
			changes = append(changes, entry{Area: each.Area, Key: each.Key})
		}
	}
	return changes, err
}

func clearKeys(s site, p api.StorageClearParams) (api.Done, error) {
	if p.All == (p.Key != "") {
		return api.Done{}, fault.New(fault.InvalidParams, "give a key, or `all`").WithHint("List them with `storage`.")
	}
	changes, err := s.removals(p.Area, p.Key)
	if err != nil {
		return api.Done{}, err
	}
	if len(changes) == 0 && !p.All {
		return api.Done{}, s.errNoKey(p.Key)
	}
	_, err = s.writeEntries(changes)
	return api.Done{Message: "removed " + api.Count(len(changes), "key")}, err
}
