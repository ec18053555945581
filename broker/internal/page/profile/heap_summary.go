package profile

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"tabwire/broker/api"
)

const (
	shownClasses  = 10
	maxClassRunes = 80
	// detachedNode is the value of a node's detachedness.
	detachedNode = 2
)

type heapMeta struct {
	NodeFields []string          `json:"node_fields"`
	NodeTypes  []json.RawMessage `json:"node_types"`
}

// heapClass is a type of node, and for an object the number of its name among the strings.
type heapClass struct {
	kind string
	name int64
}

// summarizeHeap streams, since a snapshot may be larger than the broker should hold. V8 writes a
// description, the nodes, further lists of numbers, and last the strings.
func summarizeHeap(source io.Reader) (result api.Heap, err error) {
	reader := bufio.NewReader(source)
	if err := skipPast(reader, `"meta":`); err != nil {
		return result, err
	}
	var meta heapMeta
	decoder := json.NewDecoder(reader)
	if err := decoder.Decode(&meta); err != nil {
		return result, err
	}
	reader = bufio.NewReader(io.MultiReader(decoder.Buffered(), reader))
	if err := skipPast(reader, `"nodes":`); err != nil {
		return result, err
	}
	sizes, err := readNodes(reader, meta, &result)
	if err = cmp.Or(err, skipPast(reader, `"strings":`)); err != nil {
		return result, err
	}
	largest := slices.SortedFunc(maps.Keys(sizes), func(a, b heapClass) int { return cmp.Compare(sizes[b].Bytes, sizes[a].Bytes) })
	largest = largest[:min(len(largest), shownClasses)]
	names := map[int64]string{}
	decoder = json.NewDecoder(reader)
	_, err = decoder.Token()
	for index := int64(0); err == nil && decoder.More(); index++ {
		var text string
		if err = decoder.Decode(&text); slices.ContainsFunc(largest, func(class heapClass) bool { return class.name == index }) {
			names[index] = text
		}
	}
	for _, class := range largest {
		size := sizes[class]
		size.Name = api.Clip(cmp.Or(strings.TrimSpace(names[class.name]), "("+class.kind+")"), maxClassRunes)
		result.Largest = append(result.Largest, size)
	}
	return result, err
}

func skipPast(reader *bufio.Reader, key string) error {
	for matched := 0; matched < len(key); {
		switch b, err := reader.ReadByte(); {
		case err != nil:
			return errors.New("it lacks " + key)
		case b == key[matched]:
			matched++
		case b == key[0]:
			matched = 1
		default:
			matched = 0
		}
	}
	return nil
}

// readNodes reads the digits itself: encoding/json takes seconds over millions of numbers.
func readNodes(reader *bufio.Reader, meta heapMeta, result *api.Heap) (map[heapClass]api.HeapClass, error) {
	var kinds []string
	field := func(name string) int { return slices.Index(meta.NodeFields, name) }
	kind, name, size, detachedness := field("type"), field("name"), field("self_size"), field("detachedness")
	if len(meta.NodeTypes) == 0 || min(kind, name, size) < 0 || json.Unmarshal(meta.NodeTypes[0], &kinds) != nil {
		return nil, errors.New("it does not describe its nodes")
	}
	sizes, node := map[heapClass]api.HeapClass{}, make([]int64, len(meta.NodeFields))
	for at := 0; ; {
		b, err := reader.ReadByte()
		switch {
		case err != nil:
			return nil, err
		case b >= '0' && b <= '9':
			node[at] = node[at]*10 + int64(b-'0')
		case b == ',' || b == ']':
			at++
		}
		if at == len(node) {
			if node[kind] < 0 || node[kind] >= int64(len(kinds)) {
				return nil, errors.New("a node is of no known type")
			}
			class := heapClass{kinds[node[kind]], -1}
			if class.kind == "object" || class.kind == "native" {
				class.name = node[name]
			}
			sizes[class] = api.HeapClass{Count: sizes[class].Count + 1, Bytes: sizes[class].Bytes + node[size]}
			result.Objects, result.Bytes = result.Objects+1, result.Bytes+node[size]
			if detachedness >= 0 && node[detachedness] == detachedNode {
				result.Detached++
			}
			at = 0
			clear(node)
		}
		if b == ']' {
			return sizes, nil
		}
	}
}
