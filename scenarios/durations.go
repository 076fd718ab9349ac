package scenarios

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// interval is the range that a duration must be in.
type interval struct{ least, most time.Duration }

var (
	anyLength  = interval{0, MaxDuration}
	someLength = interval{time.Nanosecond, MaxDuration}
	leaseRange = interval{MinLease, MaxLease}
	everyRange = interval{MinEvery, MaxDuration}
)

func (r interval) check(d time.Duration) error {
	switch {
	case d > r.most:
		return fmt.Errorf("%s is too long; the most is %s", formatDuration(d), formatDuration(r.most))
	case d < r.least && r == someLength:
		return fmt.Errorf("%s is too short; it must be more than zero", formatDuration(d))
	case d < r.least:
		return fmt.Errorf("%s is too short; the least is %s", formatDuration(d), formatDuration(r.least))
	}
	return nil
}

var (
	spaceBeforeUnit = regexp.MustCompile(`(\d) +(\pL)`)
	inLeases        = regexp.MustCompile(`(?i)^(\S+?) *leases?(?: *\+ *(.+))?$`)
)

func (r interval) parse(text string) (time.Duration, error) {
	d, err := time.ParseDuration(spaceBeforeUnit.ReplaceAllString(strings.ToLower(text), "$1$2"))
	if err != nil {
		return 0, fmt.Errorf("%.60q is not a duration; give a number and its unit, such as 250ms, 1.5s or 2m", text)
	}
	return d, r.check(d)
}

func duration(r interval) codec[time.Duration] {
	return scalar(func(_ *Vocabulary, text string) (time.Duration, error) { return r.parse(text) }, formatDuration)
}

// formatDuration writes 5m where Go would write 5m0s.
func formatDuration(d time.Duration) string {
	text := strings.Replace(d.String(), "µ", "u", 1)
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func span(r interval) codec[Span] {
	return scalar(func(_ *Vocabulary, text string) (s Span, err error) {
		parts := inLeases.FindStringSubmatch(text)
		if parts == nil {
			s.Fixed, err = r.parse(text)
			return s, err
		}
		if s.Leases, err = number(parts[1], MaxLeases); err != nil {
			return s, err
		}
		if parts[2] != "" {
			if s.Fixed, err = anyLength.parse(parts[2]); err != nil {
				return s, err
			}
		}
		return s, r.check(s.Of(MaxLease))
	}, Span.String)
}

// String returns the span as a scenario gives it: "250ms", "1.5 leases" or "1 lease + 250ms".
func (s Span) String() string {
	if s.Leases == 0 {
		return formatDuration(s.Fixed)
	}
	text := decimal(s.Leases) + " lease"
	if s.Leases != 1 {
		text += "s"
	}
	if s.Fixed != 0 {
		text += " + " + formatDuration(s.Fixed)
	}
	return text
}
