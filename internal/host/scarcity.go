package host

import (
	"errors"
	"fmt"
	"sync"
	"syscall"
	"time"
)

const (
	// With less than this to spare, a server or a client may already have been refused.
	spareDescriptors = 16
	spareBytes       = 4 << 20
	scarcityPoll     = 100 * time.Millisecond
)

// Descriptors is how many files the harness may have open, and each of its children.
var Descriptors = sync.OnceValue(func() int {
	var files syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) // It fails only for an unknown resource.
	// Go has raised its own limit, and gives children the low one back unless it is set anew.
	// A driver hosts hundreds of clients.
	_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &files)
	return int(min(files.Cur, 1<<30))
})

// scarcity says what the machine has run out of. A lock that fails for want of it is not to blame.
func (h *Host) scarcity() error {
	// The kernel hands out the lowest number that is free.
	fd, err := syscall.Open(h.Dir, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err == nil {
		defer syscall.Close(fd) //nolint:errcheck // It is only a probe.
	}
	var disk syscall.Statfs_t
	switch {
	case errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || fd >= Descriptors()-spareDescriptors:
		return errDescriptors()
	case syscall.Statfs(h.Dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < spareBytes:
		return fmt.Errorf("the disk that holds %s is full; free some space, or set TMPDIR to another", h.Dir)
	}
	return nil
}

func errDescriptors() error {
	return fmt.Errorf("too many open files: the limit is %d; raise it with ulimit -n, or use fewer clients or a lower --parallel", Descriptors())
}
