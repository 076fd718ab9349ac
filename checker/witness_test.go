package checker

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// takes is an acquire that sets a key with a term of one lease, and says yes.
func takes(client string) string {
	return strings.ReplaceAll("X acquire; X sets; X hears; X granted; X yes;", "X", client)
}

// joins is an acquire that creates a node, and says yes.
func joins(client string) string {
	return strings.ReplaceAll("X acquire; X creates entry=X; X hears; X granted; X yes;", "X", client)
}

func frees(client string) string {
	return strings.ReplaceAll("X release; X deletes; X released;", "X", client)
}

func TestBlameNeedsAChange(t *testing.T) {
	const signals = "c release; c adds entry=signal; c released;"
	held := "mutex keys;" + takes("a")
	cases{
		{"the release sent nothing", "pass", held + "c unlocks; +990ms; expires;" + takes("b") + "a no"},
		{"it only signalled, and time ran out", "pass", held + signals + "+990ms; expires;" + takes("b") + "a no"},
		{"the same with a deadline in the entry", "pass", "mutex keys; a acquire; a adds; a granted; a yes;" + signals + "+1s; b acquire; b removes; b adds; b granted; b yes; a no"},
		{"it deleted the key", "ownership", held + frees("c") + "b acquire; b sets; b granted"},
		{"late in the term", "ownership", held + "+800ms;" + frees("c") + "b acquire; b sets; b granted"},
		{"the holder notices, and no one is granted", "ownership validity", held + frees("c") + "a no; a unlocks"},
		{"on a store with sessions", "ownership", "mutex sessions;" + joins("a") + "+9s; c release; c deletes entry=a; c released; a no; a unlocks"},
		{"it handed out a further permit", "ownership", held + "c release; c adds entry=permits; c released; b acquire; b granted"},
		{"it cleared away its own node", "exclusion", "mutex sessions;" + joins("c") + "cut c; heal; c no;" + joins("a") + "c release; c deletes entry=c; c released;" + joins("b") + "a yes"},
		{"it deleted a helper key", "pass", held + "a sets entry=helper; +600ms; c release; c deletes entry=helper; c released; +300ms; a no"},
		{"an inner release, and then time ran out", "pass", "mutex keys reentrant;" + takes("a") + "a holds; a unlocks; a yes; +900ms; a no; expires;" + takes("b")},
		{"an inner release deleted the key", "reentrancy", "mutex keys reentrant;" + takes("a") + "a holds;" + frees("a") + "b acquire; b sets; b granted"},
		{"a nested acquire after the term", "pass", "mutex keys reentrant;" + takes("a") + "+950ms; a acquire timeout=0s; a refused"},
	}.check(t, Options{})
}

func TestValidity(t *testing.T) {
	held := "mutex keys;" + takes("a")
	cases{
		{"no at the first check", "validity?", "mutex keys; a acquire; +2s; a sets; a granted; a no; b holds"},
		{"overwritten before its first check", "exclusion validity", "mutex keys; a acquire; b acquire; a sets; b sets; a granted; a no; b granted; b yes"},
		{"recurs", "validity", "mutex keys suspected=validity; a acquire; a sets; a granted; a no"},
		{"under a fault", "pass", "mutex keys; a acquire; delay a; a sets; +2s; heal; a granted; a no; b holds"},
		{"within half the term", "validity?", held + "+400ms; a no"},
		{"in the second half", "pass", held + "+600ms; a no"},
		{"the term began before the grant", "pass", "mutex keys; a acquire; a sets; +300ms; a granted; a yes; +300ms; a no"},
		{"it promises to renew", "validity?", "mutex keys renewing;" + takes("a") + "+900ms; a no"},
		{"and a fault kept it from that", "pass", "mutex keys renewing;" + takes("a") + "partition a; +900ms; a no"},
		{"nested in a lost hold", "pass", "mutex keys reentrant;" + takes("a") + "+900ms; a no; a locks; a no"},
		{"no witness", "pass", "a holds; a no"},
	}.check(t, Options{})
}

func TestTakeoverBehindANetworkCheck(t *testing.T) {
	cases{
		{"overwritten in its term", "exclusion validity", "mutex keys;" + takes("a") + takes("b") + "a no"},
		{"a helper key was, and then its term ran out", "pass", "mutex keys;" + takes("a") + "a sets entry=intent; b acquire; b sets entry=intent; +900ms; a no; +100ms; expires; b sets; b granted; b yes"},
		{"its grant came second", "exclusion validity", "mutex keys; a acquire; a sets;" + takes("b") + "a granted; a no"},
		{"it saw that, and tried again", "pass", "mutex keys; a acquire; a sets;" + takes("b") + frees("b") + "a sets; a granted; a yes"},
		{"the taker hands the lock on", "pass", "mutex keys; a acquire; a sets;" + takes("b") + "b release; a granted; b released; a yes"},
		{"its deadline was in the value", "pass", "mutex keys;" + takes("a") + "+900ms;" + takes("b") + "a no"},
	}.check(t, Options{})
}

func TestRelease(t *testing.T) {
	held := "mutex keys;" + takes("a")
	const waits = "b acquire; +900ms; expires; b sets; b granted; b yes"
	cases{
		{"throws", "release?", held + "a release; a release-errs"},
		{"after a helper key has run out", "release?", held + "a sets entry=beat term=100ms; +100ms; expires entry=beat; a release; a release-errs"},
		{"a further release frees it", "pass", held + "b acquire; a unlocks;" + frees("a") + "+300ms; b sets; b granted; b yes"},
		{"under a fault", "pass", held + "a release; drop a; heal; a release-errs"},
		{"after its key ran out", "pass", held + "+1s; expires; a release; a release-errs"},
		{"as its key runs out", "pass", held + "+990ms; a release; expires; a release-errs"},
		{"by a stranger", "pass", held + "b release; b release-errs"},
		{"the witness had a gap", "pass", held + "gap; a release; a release-errs"},
		{"changes nothing", "release?", held + "a unlocks;" + waits},
		{"and the recipe says so", "pass", "mutex keys lacks=early-release;" + takes("a") + "a unlocks;" + waits},
		{"signals, but leaves the key", "release?", held + "a release; a adds entry=signal; a released;" + waits},
		{"deletes in the background", "pass", held + "a unlocks; b acquire; a deletes; +900ms; b sets; b granted; b yes"},
		{"the waiter is slow to wake", "pass", held + "a sets entry=helper; b acquire;" + frees("a") + "+900ms; expires entry=helper; b sets; b granted; b yes"},
	}.check(t, Options{})
}

func TestNoticeNeedsProofThatTheLockWent(t *testing.T) {
	counted := "mutex keys; a acquire; a sets; a adds entry=counter; a granted; a yes; expire a; expires; heal;"
	cases{
		{"all that it had", "notice?", "mutex keys;" + takes("a") + "expire a; expires; heal; +1s; a yes"},
		{"its term is the lease rounded up", "pass", "mutex keys; a acquire; a sets term=2s; a granted; a yes; expire a; expires; heal; +1800ms; a yes; a no"},
		{"a part of it", "pass", counted + "+1s; a yes"},
		{"and a rival was granted", "notice?", counted + takes("b") + frees("b") + "+1s; a yes"},
		{"its node is not its session's", "pass", "mutex sessions;" + joins("a") + "expire a; heal; +1s; a yes"},
		{"nothing to hit", "pass", "mutex keys;" + takes("a") + "expire a missed inapplicable; +1s; a renews; a yes"},
	}.check(t, Options{})
}

func TestFairnessWithNoPlaces(t *testing.T) {
	waiting := "mutex keys fair;" + takes("a") + "b acquire; b adds entry=queue;"
	overtake := "c acquire;" + frees("a") + "c sets; c granted; c yes;" + frees("c") + "b sets; b granted"
	cases{
		{"overtaken", "fairness?", waiting + "+200ms;" + overtake},
		{"it blocks in the server", "fairness?", "mutex keys fair;" + takes("a") + "b acquire; b blocks sent=9ms; +200ms;" + overtake},
		{"they asked at about the same time", "pass", waiting + "+20ms;" + overtake},
		{"the store had not heard of it", "pass", "mutex keys fair;" + takes("a") + "b acquire; +200ms;" + overtake},
		{"under a fault", "pass", waiting + "+200ms; cut b; heal;" + overtake},
	}.check(t, Options{})
}

func TestOneIDForEachMechanism(t *testing.T) {
	const lateGrant = "a acquire; a sets; delay a; +500ms; heal; a hears sent=2ms; a granted; a yes; +500ms; expires;"
	for script, want := range map[string]string{
		"mutex keys;" + takes("a") + frees("c") + takes("b") + "a yes":                                                                      "ownership/freed-by-del",
		"mutex keys;" + takes("a") + "c acquire; drop c; heal; c deletes; c errs;" + takes("b") + "a yes":                                   "ownership/freed-by-del",
		"mutex keys; a acquire; delay a; +9ms; a sets; a granted; a yes; heal; a deletes sent=2ms;" + takes("b") + "a yes":                  "ownership/freed-by-del",
		"mutex keys;" + takes("a") + "partition a; +1s; expires;" + takes("b") + "a yes":                                                    "exclusion/held-past-lease",
		"mutex keys;" + takes("a") + "expire a; expires; heal;" + takes("b") + "+2s; a yes; b yes":                                          "exclusion/held-past-lease",
		"mutex keys;" + lateGrant + takes("b") + "a yes; a no":                                                                              "exclusion/stale-grant",
		"mutex keys;" + lateGrant + takes("b") + "+1s; a yes":                                                                               "exclusion/held-past-lease",
		"mutex keys;" + takes("a") + "kill servers; gap; heal; b holds; a yes":                                                              "exclusion/lost-with-servers",
		"mutex keys;" + takes("a") + "isolate servers; a renews;" + takes("b") + "a yes":                                                    "exclusion/lost-with-servers",
		"mutex keys;" + takes("a") + "kill servers; gap; +2s; heal;" + takes("b") + "a yes":                                                 "exclusion/held-past-lease",
		"mutex keys renewing; a acquire; a adds; a granted; a yes; partition a; +1s; b acquire; b removes; b adds; b granted; b yes; a yes": "exclusion/held-past-lease",
		"mutex sessions;" + joins("a") + "isolate servers; a deletes entry=a;" + joins("b") + "a yes":                                       "exclusion/held-past-lease",
		"mutex sessions;" + joins("a") + joins("b") + "a yes":                                                                               "exclusion/granted-beside-holder",
		"mutex sessions; a acquire; a creates; drop a; heal; a errs; a leftover entry=k":                                                    "orphan/left-by-unanswered-create",
		"mutex sessions; a acquire; a creates; a hears; drop a; heal; a errs; a leftover entry=k":                                           "orphan/left-by-failed-acquire",
		"mutex sessions;" + joins("a") + "a release; drop a; heal; a released; a leftover entry=a":                                          "orphan/left-by-release",
		"mutex keys; a acquire; a adds; crash a; heal; b acquire; +5s":                                                                      "orphan/never-expires",
		"mutex keys; a acquire; a removes; drop a; heal; a errs; b acquire; +5s":                                                            "progress/lost-to-unanswered-request",
	} {
		r := run(t, script)
		ids := map[string]bool{}
		for _, v := range slices.Concat(r.Violations, r.Suspects) {
			ids[v.ID] = true
		}
		if len(ids) != 1 || !ids[want] {
			t.Errorf("%s: want only %s, got %s", script, want, describe(r))
		}
	}
}

func TestStoryHasTheHarm(t *testing.T) {
	polls := strings.Repeat("a wire text=one; a wire text=two; a wire text=three; a wire text=four; a wire text=five;", 20)
	v := run(t, "mutex keys; a acquire; delay a; +99ms; a sets; a granted; a yes; heal; a deletes sent=2ms;"+polls+takes("b")+"a yes").Violations[0]
	if story := tell(v); !strings.Contains(story, "a: its del k takes effect, although it was sent at 2ms") {
		t.Error(story)
	}
}

func TestEachGuaranteeIsJudgedOrNot(t *testing.T) {
	r := run(t, "mutex keys reentrant;"+takes("a")+"b acquire;"+frees("a")+"b sets; b granted; b yes; b release; b release-errs panic")
	want := map[string]Judgement{
		"exclusion": Held, "validity": Held, "release": Held, "progress": Held, "panic": Broken,
		"orphan": NotJudged, "notice": NotJudged, "reentrancy": NotJudged, "ownership": NotJudged,
	}
	if !maps.Equal(r.Judged, want) || len(r.NotJudged) != 4 {
		t.Errorf("got %v, for the reasons %v", r.Judged, r.NotJudged)
	}
	if got := run(t, "a holds; a unlocks; b holds").Judged["exclusion"]; got != NotJudged {
		t.Errorf("with no contention, exclusion is %s", got)
	}
}
