package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockpick/lockpick/internal/shell"
)

// release lays Debian's jars out as Apache's binary release has its own.
func (s *session) release(home string) {
	s.must(os.MkdirAll(filepath.Join(home, "lib"), 0o755))
	for _, name := range []string{"zookeeper", "zookeeper-jute", "slf4j-simple"} {
		jar := "/usr/share/java/" + name + ".jar"
		if _, err := os.Stat(jar); err != nil {
			s.Skip("the mock is made of Debian's package:", err)
		}
		s.must(os.Symlink(jar, filepath.Join(home, "lib", name+"-3.8.0.jar")))
	}
}

func TestZooKeeperIsFoundInHomebrewAndInARelease(t *testing.T) {
	s := newSession(t)
	java, err := exec.LookPath("java")
	s.must(err)
	prefix, release, used := filepath.Join(s.dir, "home brew"), filepath.Join(s.dir, "apache-zookeeper-3.8.0-bin"), "java-arguments"
	s.release(release)
	s.release(filepath.Join(prefix, "Cellar/zookeeper/3.8.0/libexec"))
	bin := filepath.Join(prefix, "opt/openjdk/bin")
	s.must(os.MkdirAll(bin, 0o755))
	s.must(os.Symlink("../Cellar/zookeeper/3.8.0", filepath.Join(prefix, "opt/zookeeper")))
	script := "#!/bin/sh\necho \"$@\" >" + shell.Join(filepath.Join(s.dir, used)) + "\nexec " + shell.Join(java) + " \"$@\"\n"
	s.must(os.WriteFile(filepath.Join(bin, "java"), []byte(script), 0o755))

	scenario := s.write("quick.yaml", "recipes: {zk-fair: pass}\nsteps: [{acquire: a}, {release: a}]\n")
	for home, want := range map[string][]string{
		"":      {prefix + "/opt/zookeeper/libexec/lib/*", prefix + "/etc/zookeeper"},
		release: {release + "/lib/*", release + "/conf"},
	} {
		s.env = []string{"HOMEBREW_PREFIX=" + prefix, "JAVA_HOME=", "ZOOKEEPER_HOME=" + home}
		s.run(0, "run", scenario)
		s.contains(s.read(used), want...)
	}
}

func TestTheLibrariesLinkNothingOfTheHarness(t *testing.T) {
	for library, client := range map[string]string{"zk": "github.com/go-zookeeper/zk", "redis": "github.com/redis/go-redis/v9"} {
		library = module + "/recipes/" + library
		linked := func(path string) []string {
			out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", path).Output()
			if err != nil {
				t.Fatal(path, err)
			}
			return strings.Fields(string(out))
		}
		allowed := linked(client)
		for _, path := range linked(library) {
			if path != library && path != module+"/internal/wait" && !strings.HasPrefix(path, module+"/recipes/internal/") && !slices.Contains(allowed, path) {
				t.Errorf("%s links %s", library, path)
			}
		}
	}
}
