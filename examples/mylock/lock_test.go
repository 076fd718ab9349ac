package mylock

import (
	"testing"

	"github.com/lockpick/lockpick"
)

func TestUnderFaults(t *testing.T) {
	lockpick.Run(t, Recipe, "holder-partition", "holder-crash", "paused-holder", "session-kill")
}
