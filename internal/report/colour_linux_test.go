package report

import (
	"os"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/checker"
)

func TestColourIsOnlyForATerminalThatWantsIt(t *testing.T) {
	for _, test := range []struct {
		path, noColour string
		want           bool
	}{{"/dev/ptmx", "", true}, {"/dev/ptmx", "1", false}, {os.DevNull, "", false}} {
		file, err := os.OpenFile(test.path, os.O_RDWR, 0) // /dev/ptmx makes a new terminal
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		t.Setenv("NO_COLOR", test.noColour)
		if got := NewTerminal(file).verdict(checker.Fail); strings.Contains(got, "\x1b[") != test.want {
			t.Errorf("%s with NO_COLOR=%q: %q", test.path, test.noColour, got)
		}
	}
}
