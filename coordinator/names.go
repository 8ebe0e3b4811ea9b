package coordinator

import (
	"bytes"
	"encoding/json"
	"slices"
	"sync"

	"github.com/hopnet-project/hopnet/internal/store"
	pb "github.com/hopnet-project/hopnet/proto/hopnet/v1"
)

const maxNameBytes = 128 << 20

var errLongNames = invalid("the patterns' names and labels take over %d MiB", maxNameBytes>>20)

// names has a line of JSON for each of a net's first patterns. The others have no name.
type names [][]byte

type patternName struct {
	Name  string `json:"name"`
	Label string `json:"label"`
}

var nameless = []byte("{}\n")

func (n names) at(index int) (name patternName) {
	if index < len(n) {
		_ = json.Unmarshal(n[index], &name) // Each line was checked when it was stored.
	}
	return name
}

func (n names) annotate(nearest *pb.Nearest) *pb.Nearest {
	name := n.at(int(nearest.Index))
	nearest.Name, nearest.Label = name.Name, name.Label
	return nearest
}

// padded has exactly count lines.
func (n names) padded(count int) names {
	return append(slices.Clip(n), slices.Repeat(names{nameless}, count-len(n))...)
}

func (n names) write(scope *store.Scope) (*pb.File, error) {
	if !slices.ContainsFunc(n, func(line []byte) bool { return !bytes.Equal(line, nameless) }) {
		return nil, nil
	}
	data := bytes.Join(n, nil)
	if len(data) > maxNameBytes {
		return nil, errLongNames
	}
	return writeBytes(scope, data)
}

func readNames(scope *store.Scope, file *pb.File) (names, error) {
	if file.GetSize() > maxNameBytes {
		return nil, errLongNames
	}
	data := make([]byte, file.GetSize())
	_, err := scope.Reader(file).ReadAt(data, 0)
	return slices.Collect(bytes.Lines(data)), err
}

// uploadedNames checks the names of count new patterns.
func uploadedNames(scope *store.Scope, file *pb.File, count int) (names, error) {
	lines, err := readNames(scope, file)
	if err != nil || len(lines) == 0 {
		return nil, err
	}
	if len(lines) != count {
		return nil, invalid("there are %d names for %d patterns", len(lines), count)
	}
	for k, line := range lines {
		if err := json.Unmarshal(line, &patternName{}); err != nil || !bytes.HasSuffix(line, []byte("\n")) {
			return nil, invalid(`the name of pattern %d is not a line such as {"name": "a", "label": "b"}`, k)
		}
	}
	return lines, nil
}

// nameCache keeps the names of the last few nets, which every result needs.
type nameCache struct {
	mu    sync.Mutex
	files [4]string
	lines [4]names
	next  int
}

func (c *nameCache) of(n *net) (names, error) {
	if n.Names == nil {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if slot := slices.Index(c.files[:], n.Names.Name); slot >= 0 {
		return c.lines[slot], nil
	}
	lines, err := readNames(n.scope, n.Names)
	if err == nil {
		c.files[c.next], c.lines[c.next], c.next = n.Names.Name, lines, (c.next+1)%len(c.files)
	}
	return lines, err
}
