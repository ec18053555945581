package page

import (
	"maps"
	"slices"
	"sync"
)

// All calls visit for the main frame, whose order is 0, and then as Each does.
func All(c *Call, visit func(order int, frame *Frame) error) error {
	main, err := Main(c)
	if err == nil {
		err = visit(0, main)
	}
	if err != nil {
		return err
	}
	return Each(c, visit)
}

// Walk visits some of a tab's frames, as All and Each do.
type Walk func(c *Call, visit func(order int, frame *Frame) error) error

// Gather is All for a visit that has a result. The results are in the order of the frames.
func Gather[T any](c *Call, visit func(*Frame) (T, error)) ([]T, error) {
	return GatherOver(c, All, visit)
}

// GatherOver is Gather for the frames of another walk.
func GatherOver[T any](c *Call, walk Walk, visit func(*Frame) (T, error)) ([]T, error) {
	var mu sync.Mutex
	byOrder := map[int]T{}
	err := walk(c, func(order int, frame *Frame) error {
		result, err := visit(frame)
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			byOrder[order] = result
		}
		return err
	})
	results := make([]T, 0, len(byOrder))
	for _, order := range slices.Sorted(maps.Keys(byOrder)) {
		results = append(results, byOrder[order])
	}
	return results, err
}
