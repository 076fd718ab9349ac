package zookeeper

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/lockpick/lockpick/internal/store"
)

const debianJars = "/usr/share/java"

// installation is a Java and a ZooKeeper for it to run.
type installation struct {
	java      string
	jar       string // the server's own, whose name has the version
	classPath []string
}

func (i installation) String() string { return i.jar }

func (i installation) command(config string) []string {
	return append(append([]string{i.java}, jvmFlags...),
		"-cp", strings.Join(i.classPath, string(os.PathListSeparator)),
		"org.apache.zookeeper.server.quorum.QuorumPeerMain", config)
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
		jar, logger := filepath.Join(debianJars, "zookeeper.jar"), filepath.Join(debianJars, "slf4j-simple.jar")
		if found.jar, err = filepath.EvalSymlinks(jar); err != nil {
			return found, store.NotInstalled("ZooKeeper", "zookeeper", "zookeeper")
		}
		found.classPath = []string{jar, logger}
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
