package checker

import (
	"errors"
	"os"

	"github.com/lockpick/lockpick/history"
)

// Checker judges one history as it streams by. It is not safe for concurrent use.
type Checker struct {
	// A successful release stands in for a yes only if the history has no check at all, which a
	// stream cannot know ahead. So it is read both ways until the first check rules one out.
	checked, unchecked *trial
}

// New returns a Checker that has seen no event.
func New(options Options) *Checker {
	return &Checker{checked: newTrial(options, false), unchecked: newTrial(options, true)}
}

// Add takes the history's next event. An error means that the history is malformed, as when a call
// returns that was never invoked, and that no verdict on it can be trusted.
func (c *Checker) Add(e history.Event) error {
	if err := e.Validate(); err != nil {
		return err
	}
	if e.F == history.Check && e.Process >= 0 {
		c.unchecked = nil
	}
	err := c.checked.add(&e)
	if err == nil && c.unchecked != nil {
		err = c.unchecked.add(&e)
	}
	return err
}

// Finish judges the events added so far. No more may be added afterwards.
func (c *Checker) Finish() Report { return c.reading().finish() }

func (c *Checker) reading() *trial {
	if c.unchecked != nil {
		return c.unchecked
	}
	return c.checked
}

// File judges the history in a file, in any format that history.Scan reads. The header is nil if
// the history has none. A file that is cut short is no error: it can fail, but not pass.
func File(path string, options Options) (Report, *history.Header, error) {
	file, err := os.Open(path)
	if err != nil {
		return Report{}, nil, err
	}
	defer func() { _ = file.Close() }() // it was only read

	c := New(options)
	err = history.Scan(path, file, c.Add)
	cutShort := errors.Is(err, history.ErrCutShort)
	if cutShort {
		c.reading().doubt("the history is cut short")
	} else if err != nil {
		return Report{}, nil, err
	}
	report := c.Finish()
	report.Unfinished = report.Unfinished || cutShort
	return report, c.reading().header, nil
}
