package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/lockpick/lockpick"

// flow lists the folders in the order in which data flows. Each may import only those before it, and its own.
var flow = strings.Fields(`
	internal/wait internal/spelling internal/shell internal/bench docker recipes scenarios history checker internal/measure
	internal/host internal/network internal/store drivers workloads nemesis internal/catalog
	internal/result internal/runner internal/explore internal/compare internal/doctor internal/report
	internal/soak . cmd/lockpick`)

// strangers are the folders that one must not know, although they come before it.
var strangers = map[string][]string{
	"checker":          {"scenarios"},
	"internal/host":    {"recipes", "scenarios", "history", "checker"},
	"internal/network": {"recipes", "scenarios", "history", "checker", "internal/host"},
	"workloads":        {"checker"},
	"nemesis":          {"checker"},
	"internal/report":  {"workloads", "nemesis", "internal/runner", "internal/explore"},
}

func TestImportsFollowTheFlow(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	place := func(path string) int {
		return slices.IndexFunc(flow, func(folder string) bool {
			return path == module && folder == "." || strings.HasPrefix(path+"/", module+"/"+folder+"/")
		})
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		own := place(paths[0])
		if own < 0 {
			t.Fatalf("%s has no place in the flow", paths[0])
		}
		for _, path := range paths[1:] {
			adapter := path == module+"/recipes/adapters" && flow[own] != "cmd/lockpick"
			if other := place(path); other > own || adapter || other >= 0 && slices.Contains(strangers[flow[own]], flow[other]) {
				t.Errorf("%s imports %s", paths[0], path)
			}
		}
	}
}
