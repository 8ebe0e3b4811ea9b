package format

import (
	"fmt"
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
		keys := map[string]string{}
		for _, entry := range entries {
			keys[entry.Name()] = naturalKey(entry.Name())
		}
		slices.SortStableFunc(entries, func(a, b os.DirEntry) int { return strings.Compare(keys[a.Name()], keys[b.Name()]) })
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
	if err := walk(folder); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, pictureName.MatchString) {
		files = slices.DeleteFunc(files, notesName.MatchString)
	}
	if len(files) == 0 {
		return nil, source.Errorf(folder, 0, "the folder has no files")
	}
	return files, nil
}

var (
	pictureName = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|bmp|tiff?|p[bgpn]m)$`)
	// notesName knows what comes with a set of pictures: labels, notes and scripts.
	notesName = regexp.MustCompile(`(?i)\.(txt|csv|tsv|md|json|xml|ya?ml|html?|pdf|docx?|xlsx?|log|py|ipynb|sh|zip)$`)
	digitRun  = regexp.MustCompile(`\d+`)
)

// isClutter knows hidden files, those that Windows and macOS hide, and READMEs and licences.
func isClutter(name string) bool {
	stem, _, _ := strings.Cut(name, ".")
	return stem == "" || table.OneOf(name, "thumbs.db", "desktop.ini", "__MACOSX") ||
		table.OneOf(stem, "readme", "license", "licence") && !pictureName.MatchString(name)
}

// naturalKey sorts a2 before a10, and ignores letter case.
func naturalKey(name string) string {
	return digitRun.ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string {
		digits = strings.TrimLeft(digits, "0")
		return fmt.Sprintf("%03d%s", len(digits), digits)
	})
}
