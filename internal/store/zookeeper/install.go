package zookeeper

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lockpick/lockpick/internal/store"
)

var debianClassPath = []string{"/usr/share/java/zookeeper.jar", "/usr/share/java/slf4j-simple.jar"}

// installation is a Java and a ZooKeeper for it to run.
type installation struct {
	java      string
	jar       string // the server's own, whose name has the version
	classPath []string
}

func (i installation) String() string { return i.jar }

// inImage runs Java with the Apache release that the official image has, or else with Debian's package.
var inImage = `jars=` + strings.Join(debianClassPath, ":") + `
for lib in /apache-zookeeper-*/lib; do [ -d "$lib" ] && jars="$lib/*:/conf"; done
exec java -cp "$jars" "$@"`

// launcher is the start of a command that runs Java with ZooKeeper on its class path.
func launcher(site *store.Site) ([]string, error) {
	if site.Contained {
		return []string{"sh", "-c", inImage, "zookeeper"}, nil
	}
	found, err := find()
	return []string{found.java, "-cp", strings.Join(found.classPath, string(os.PathListSeparator))}, err
}

// find prefers the distribution at ZOOKEEPER_HOME to Homebrew's, and that to Debian's package.
func find() (found installation, err error) {
	if home := os.Getenv("ZOOKEEPER_HOME"); home != "" {
		if found, err = distribution(home); err != nil {
			return found, err
		}
	} else if prefix, brewed := store.Homebrew("zookeeper"); brewed {
		if found, err = distribution(filepath.Join(prefix, "opt", "zookeeper", "libexec")); err != nil {
			return found, err
		}
		// Homebrew keeps logback.xml here. Without one, the server would log every request.
		found.classPath = append(found.classPath, filepath.Join(prefix, "etc", "zookeeper"))
	} else {
		if found.jar, err = filepath.EvalSymlinks(debianClassPath[0]); err != nil {
			return found, store.NotInstalled("ZooKeeper", "zookeeper", "zookeeper")
		}
		found.classPath = debianClassPath
	}
	java := store.JavaTool("java")
	if found.java, err = exec.LookPath(java); err != nil {
		return found, store.NotInstalled("Java ("+java+")", "default-jre-headless", "openjdk")
	}
	return found, nil
}

// distribution finds the jars of an unpacked Apache release.
func distribution(home string) (installation, error) {
	home, err := filepath.Abs(home)
	if err != nil {
		return installation{}, err
	}
	for _, dir := range []string{filepath.Join(home, "lib"), home} {
		if jars, _ := filepath.Glob(filepath.Join(dir, "zookeeper-[0-9]*.jar")); len(jars) > 0 {
			return installation{jar: jars[0], classPath: []string{filepath.Join(dir, "*"), filepath.Join(home, "conf")}}, nil
		}
	}
	return installation{}, fmt.Errorf("%s has no lib/zookeeper-VERSION.jar; point ZOOKEEPER_HOME at an unpacked binary release, or unset it", home)
}
