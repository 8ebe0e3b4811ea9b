package format

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hopnet-project/hopnet/internal/format/source"
	"github.com/hopnet-project/hopnet/internal/format/table"
)

// listSources replaces each folder by its files. A path that is named twice has one source, since a pipe is read once.
func listSources(paths []string, stdin io.Reader) ([]*source.Source, error) {
	var sources []*source.Source
	known := map[string]*source.Source{}
	for _, path := range paths {
		files := []string{path}
		if info, err := os.Stat(path); path != source.Stdin && err == nil && info.IsDir() {
			if files, err = listFolder(path); err != nil {
				return nil, err
			}
		}
		for _, file := range files {
			if known[file] == nil {
				known[file] = source.New(file, stdin)
			}
			sources = append(sources, known[file])
		}
	}
	return sources, nil
}

// listFolder gives the files of a folder and of those in it, in natural order. It follows no link to a folder.
func listFolder(folder string) ([]string, error) {
	var files []string
	var walk func(folder string) error
	walk = func(folder string) error {
		entries, err := os.ReadDir(folder)
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return compareNaturally(a.Name(), b.Name()) })
		for i := 0; err == nil && i < len(entries); i++ {
			switch path := filepath.Join(folder, entries[i].Name()); {
			case isClutter(entries[i].Name()):
			case entries[i].IsDir():
				err = walk(path)
			default:
				files = append(files, path)
			}
		}
		return source.Wrap(folder, err)
	}
	if err := walk(folder); err != nil || len(files) > 0 {
		return files, err
	}
	return nil, source.Errorf(folder, 0, "the folder has no files")
}

// isClutter knows hidden files, those that Windows and macOS hide, and the notes that come with a set of pictures.
func isClutter(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return table.OneOf(stem, "", "readme", "license", "licence") || table.OneOf(name, "thumbs.db", "desktop.ini", "__MACOSX")
}

var namePart = regexp.MustCompile(`\d+|\D+`)

// compareNaturally puts a2 before a10, and ignores letter case.
func compareNaturally(a, b string) int {
	return slices.CompareFunc(namePart.FindAllString(strings.ToLower(a), -1), namePart.FindAllString(strings.ToLower(b), -1), func(a, b string) int {
		if a[0]-'0' < 10 && b[0]-'0' < 10 {
			a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
			return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		}
		return cmp.Compare(a, b)
	})
}
