package spelling

import (
	"strings"
	"testing"
)

func TestFind(t *testing.T) {
	known := []string{"cut", "getData", "Kill", "kill", "leader-failover"}
	const choices = "; choose from cut, getData, Kill, kill, leader-failover"
	for name, want := range map[string]string{
		"cut":                      "cut",
		"GETDATA":                  "getData",
		"kill":                     "kill",
		"ctu":                      `unknown word "ctu"; did you mean "cut"?`,
		"get_data":                 `unknown word "get_data"; did you mean "getData"?`,
		"leader":                   `unknown word "leader"; did you mean "leader-failover"?`,
		"zebra":                    `unknown word "zebra"` + choices,
		"":                         `unknown word ""` + choices,
		strings.Repeat("x", 1<<20): `unknown word "` + strings.Repeat("x", 60) + `"` + choices,
	} {
		got, err := Find("word", name, known)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("Find(%.20q) gives %s, want %s", name, got, want)
		}
	}
}
