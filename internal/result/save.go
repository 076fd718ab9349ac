package result

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// The files that tell a command's result in other forms, beside File.
const (
	JUnitFile = "junit.xml"
	HTMLFile  = "report.html"
)

// View is a file that tells a result in another form.
type View struct {
	Name  string
	Write func(io.Writer, Result) error
}

// Save writes the command's result and its views. If another command has saved here since the
// folder was opened, its files move aside.
func (f *Folder) Save(r Result, views ...View) error {
	return f.takeOver(func() error {
		err := write(filepath.Join(f.Dir, File), os.O_EXCL, r.WriteJSON)
		for _, view := range views {
			err = errors.Join(err, write(filepath.Join(f.Dir, view.Name), os.O_EXCL, func(w io.Writer) error { return view.Write(w, r) }))
		}
		return err
	})
}

// takeOver moves an earlier result aside, and writes. Commands that share the folder take turns, so
// that one's files stay together.
func (f *Folder) takeOver(then func() error) error {
	dir, err := os.Open(f.Dir)
	if err != nil {
		return err
	}
	defer dir.Close() //nolint:errcheck // It is open only for its lock.
	// Some network file systems cannot lock a folder. There, Save still refuses to overwrite.
	for errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX), syscall.EINTR) {
		continue
	}
	var aside string
	for _, name := range []string{File, JUnitFile, HTMLFile} {
		earlier := filepath.Join(f.Dir, name)
		if _, err := os.Lstat(earlier); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if aside == "" {
			if aside, err = f.Subfolder("earlier"); err != nil {
				return err
			}
		}
		if err := os.Rename(earlier, filepath.Join(aside, name)); err != nil {
			return err
		}
	}
	return then()
}

func write(path string, flag int, content func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(content(file), file.Close())
}
