package nemesis

import (
	"context"

	"github.com/lockpick/lockpick/scenarios"
)

var linger = Fault{
	Name:  "linger",
	About: "a client hears nothing while its session lives on at the server, even after it has opened a new one",
	Shape: scenarios.Shape{Client: true, Lasts: true},
	needs: sessions,
	start: func(_ context.Context, t *target) (heal, error) {
		undo, err := t.client.Line.Linger()
		if err != nil {
			return nil, err
		}
		t.fire("%s hears nothing, while its session lives on", t.who()) // Silence takes time to notice.
		return undoing(undo), nil
	},
}
