package drivers

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockpick/lockpick/internal/shell"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

//go:embed curator/*.java
var curatorSources embed.FS

// curatorClassPath names the variable for a user's own jars.
const curatorClassPath = "LOCKPICK_CURATOR_CLASSPATH"

var curator = Family{
	Name: "curator",
	Recipes: []recipes.Recipe{
		curatorRecipe("curator-mutex", recipes.Mutex, "InterProcessMutex"),
		curatorRecipe("curator-semaphore-mutex", recipes.Mutex, "InterProcessSemaphoreMutex"),
		curatorRecipe("curator-rw", recipes.ReadWrite, "InterProcessReadWriteLock"),
		curatorRecipe("curator-semaphore", recipes.Semaphore, "InterProcessSemaphoreV2"),
		curatorRecipe("curator-multi", recipes.Multi, "InterProcessMultiLock"),
		curatorRecipe("curator-latch", recipes.Election, "LeaderLatch"),
		curatorRecipe("curator-selector", recipes.Election, "LeaderSelector"),
		curatorRecipe("curator-counter", recipes.Counter, "DistributedAtomicLong"),
		curatorRecipe("curator-discovery", recipes.Registry, "ServiceDiscovery"),
	},
	Find: func() (string, error) {
		found, err := findCurator()
		return found.name, err
	},
	Command: curatorCommand,
}

func curatorRecipe(name string, kind recipes.Kind, class string) recipes.Recipe {
	return recipes.Recipe{Name: name, Store: "zookeeper", Kind: kind, About: "Apache Curator's " + class}
}

var curatorFlags = []string{
	"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms64m", // Start quickly, and stay small.
	"-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning:stderr", // The JVM's own messages would go to stdout.
	"-Dzookeeper.sasl.client=false", // With SASL, each connection looks up its server's name.
}

// curatorInstallation is a JDK, and the jars for it to use.
type curatorInstallation struct {
	name        string
	java, javac string
	jars        []string
}

func findCurator() (found curatorInstallation, err error) {
	if found.name, found.jars, err = curatorJars(); err != nil {
		return found, err
	}
	if found.javac, err = jdkTool("javac"); err != nil {
		return found, err
	}
	found.java, err = jdkTool("java")
	return found, err
}

// curatorJars prefers the user's class path to Debian's packages.
func curatorJars() (name string, jars []string, err error) {
	if name = os.Getenv(curatorClassPath); name != "" {
		jars = filepath.SplitList(name)
		for i, jar := range jars {
			if jars[i], err = filepath.Abs(jar); err != nil {
				return "", nil, err
			}
			if _, err := os.Stat(strings.TrimSuffix(jars[i], "*")); err != nil {
				return "", nil, fmt.Errorf("%s: %w", curatorClassPath, err)
			}
		}
		return name, jars, nil
	}
	// Their manifests name the rest of the jars that they need.
	for _, jar := range []string{"curator-recipes", "curator-x-discovery", "slf4j-nop", "netty-codec", "netty-resolver", "netty-transport-native-unix-common"} {
		path, err := filepath.EvalSymlinks("/usr/share/java/" + jar + ".jar")
		if err != nil {
			return "", nil, store.NotInstalled("Apache Curator", "libcurator-recipes-java libcurator-discovery-java default-jdk-headless",
				"maven  # then set "+curatorClassPath+" to curator-recipes, curator-x-discovery and their dependencies")
		}
		jars = append(jars, path)
	}
	return jars[0], jars, nil
}

// jdkTool follows links, so that a change of the default JDK shows in the path.
func jdkTool(name string) (string, error) {
	name = store.JavaTool(name)
	path, err := exec.LookPath(name)
	if err != nil {
		return "", store.NotInstalled("A JDK ("+name+")", "default-jdk-headless", "openjdk")
	}
	return filepath.EvalSymlinks(path)
}

func curatorCommand(ctx context.Context, recipe string) (string, error) {
	found, err := findCurator()
	if err != nil {
		return "", err
	}
	const separator = string(os.PathListSeparator)
	jars := strings.Join(found.jars, separator)
	dir, err := cached(curatorSources, found.javac+separator+jars, func(dir string) error {
		sources, _ := fs.Glob(curatorSources, "curator/*.java") // Only a bad pattern fails.
		// Warnings differ between versions of Curator. Inline concatenation saves linking at each start.
		javac := exec.CommandContext(ctx, found.javac, slices.Concat(
			[]string{"-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-XDstringConcat=inline", "-cp", jars, "-d", "."}, sources)...)
		javac.Dir = dir
		if out, err := javac.CombinedOutput(); err != nil {
			return fmt.Errorf("compile the Curator driver, which needs Java 11, curator-recipes, curator-x-discovery and their dependencies, with %s: %w\n%.1500s",
				found.name, err, out)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return "exec " + shell.Join(slices.Concat([]string{found.java}, curatorFlags, []string{"-cp", dir + separator + jars, "Driver", recipe})...), nil
}
