// Command driver serves the mutex to the lockpick command: lockpick run random --driver ./driver
package main

import (
	"example.com/mylock"

	"github.com/lockpick/lockpick"
)

func main() { lockpick.Serve(mylock.Recipe) }
