package command

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/hopnet-project/hopnet/internal/daemon"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"hopctl":  func() { os.Exit(Main()) },
		"hopnode": func() { os.Exit(daemon.Main()) },
	})
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// runScripts gives each script a data directory, two free addresses, and two commands more:
//
//	exits STATUS PROGRAM ARG...   runs a program that must end with that status
//	nodes COUNT                   waits until the cluster at $LISTEN has so many nodes
func runScripts(t *testing.T, dir string) {
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOPNET_DATA_DIR", filepath.Join(env.WorkDir, "data"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			for _, name := range []string{"LISTEN", "GOSSIP"} {
				address, err := freeAddress()
				if env.Setenv(name, address); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
			"nodes": func(ts *testscript.TestScript, _ bool, args []string) {
				for range 600 {
					err := ts.Exec("hopctl", "status", "--json", "--server", ts.Getenv("LISTEN"))
					if err == nil && fmt.Sprint(strings.Count(ts.ReadFile("stdout"), `"address"`)) == args[0] {
						return
					}
					time.Sleep(50 * time.Millisecond)
				}
				ts.Fatalf("the cluster does not have %s nodes", args[0])
			},
		},
	})
}

func TestScripts(t *testing.T) { runScripts(t, filepath.Join("testdata", "script")) }

// The README's commands run as they stand, but on free ports, and without building and testing again.
func TestReadme(t *testing.T) {
	readme, err := os.ReadFile(filepath.Join("..", "..", "README.md"))
	require.NoError(t, err)
	adapt := strings.NewReplacer(
		"go run ./cmd/", "", "127.0.0.1:7400", "$LISTEN", "127.0.0.1:7946", "$GOSSIP",
		"--coordinator", "--coordinator --listen $LISTEN --gossip $GOSSIP",
	)
	var script strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		for line := range strings.Lines(adapt.Replace(block[1])) {
			if strings.Contains(line, "--server") {
				script.WriteString("nodes 1\n")
			}
			if !strings.HasPrefix(line, "go ") {
				script.WriteString("exec " + line)
			}
		}
	}
	require.Contains(t, script.String(), "exec hopctl demo")
	require.Contains(t, script.String(), "exec hopnode --join")
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "readme.txtar"), []byte(script.String()+"kill -INT\nwait\n"), 0o600))
	runScripts(t, dir)
}
