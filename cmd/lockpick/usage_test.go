package main

import (
	"os"
	"testing"
)

func TestBadRequestsAreRefusedBeforeAnyServerStarts(t *testing.T) {
	s := newSession(t)
	typo := s.write("typo.yaml", "recipes: {zk-fair: pass}\nsteps:\n  - acquire: a\n  - partiton: a\n")
	reads := s.write("reads.yaml", "steps:\n  - acquire: {client: a, mode: read}\n")
	for want, args := range map[string][]string{
		`typo.yaml:4: unknown step or fault "partiton"; did you mean "partition"?`: {"run", "ghost-node", typo},
		`did you mean "ghost-node"?`:       {"run", "gost-node"},
		`did you mean "zk-fair"?`:          {"run", "ghost-node", "--recipe", "zk-far"},
		`did you mean "redsync"?`:          {"compare", "zk-fair", "redsnyc"},
		"redis single has no replication":  {"run", "leader-failover", "--recipe", "redis", "--topology", "single"},
		"lists no recipes":                 {"run", reads},
		"zk-fair has no read lock (line 2": {"run", reads, "--recipe", "zk-fair"},
		`unknown server setting "dataDir"`: {"run", "ghost-node", "--set", "dataDir=/x"},
		"must be a whole number":           {"run", "ghost-node", "--set", "syncLimit=5\ndataDir=/x"},
		"--lease":                          {"run", "ghost-node", "--lease", "1ms"},
		"--repeat":                         {"run", "ghost-node", "--repeat", "0"},
		"known:1:":                         {"run", "ghost-node", "--known", s.write("known", "not an id\n")},
		"name a scenario":                  {"run"},
		"unknown flag":                     {"run", "--frob"},
		"unknown command":                  {"frob"},
		"absent.jsonl":                     {"check", "absent.jsonl"},
	} {
		stdout, stderr := s.run(3, args...)
		if s.contains(stderr, want); stdout != "" {
			t.Errorf("%v printed %q on stdout", args, stdout)
		}
	}
	if _, err := os.Stat(s.dir + "/lockpick-out"); err == nil {
		t.Error("a refused request made an output folder")
	}
}

func TestListAndDoctor(t *testing.T) {
	s := newSession(t)
	stdout, _ := s.run(0, "list")
	s.contains(stdout, "zk-fair", "go-zookeeper", "ghost-node", "linger", "exclusion")
	stdout, _ = s.run(0, "doctor")
	s.contains(stdout, "ok", "zookeeper")

	s.env = []string{"ZOOKEEPER_HOME=" + s.dir}
	stdout, _ = s.run(0, "doctor")
	s.contains(stdout, "missing", "ZOOKEEPER_HOME")
	s.env = []string{"JAVA_HOME=" + s.dir, "PATH=/nowhere", "DOCKER_HOST=unix://" + s.dir + "/none"}
	stdout, _ = s.run(3, "doctor")
	s.contains(stdout, "install redis")
	_, stderr := s.run(3, "run", "ghost-node")
	s.contains(stderr, "Java", "install", "Docker")
}
