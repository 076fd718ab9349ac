package store

import (
	"os"
	"path/filepath"
)

// Homebrew finds the prefix under which Homebrew has a formula installed, at opt/FORMULA.
func Homebrew(formula string) (prefix string, found bool) {
	prefixes := []string{"/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"}
	if own := os.Getenv("HOMEBREW_PREFIX"); own != "" {
		prefixes = []string{own}
	}
	for _, prefix := range prefixes {
		if _, err := os.Stat(filepath.Join(prefix, "opt", formula)); err == nil {
			return prefix, true
		}
	}
	return "", false
}

// JavaTool is the name by which to look up one of Java's programs. Homebrew's comes before the path,
// which it is kept off, and on which macOS has stubs that run nothing.
func JavaTool(name string) string {
	if home := os.Getenv("JAVA_HOME"); home != "" {
		return filepath.Join(home, "bin", name)
	}
	if prefix, found := Homebrew("openjdk"); found {
		return filepath.Join(prefix, "opt", "openjdk", "bin", name)
	}
	return name
}
