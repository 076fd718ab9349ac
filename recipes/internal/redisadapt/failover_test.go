package redisadapt_test

import (
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/lockpick/lockpick/internal/network"
	"github.com/lockpick/lockpick/internal/store"
	"github.com/lockpick/lockpick/recipes"
)

func TestOnlyWaitSurvivesAFailoverWithStalledReplication(t *testing.T) {
	t.Parallel()
	cluster := ownCluster(t, store.Spec{Topology: "sentinel", Servers: 2})
	roles, err := cluster.Led(t.Context())
	check(t, err)
	primary := cluster.Processes[slices.Index(roles, store.Leader)]

	first, second := map[string]player{}, map[string]player{}
	for _, name := range trusted {
		s := onCluster(t, cluster, name, time.Minute)
		first[name], second[name] = s.join(), s.join()
	}
	earlier := onCluster(t, cluster, "redis-wait", time.Minute)
	earlier.join().takes()
	before, err := first["redis-wait"].lock.Acquire(t.Context(), recipes.Write, patience)
	check(t, err)
	first["redis-wait"].releases()
	// Its acknowledgement shows that the replica has the release too.
	onCluster(t, cluster, "redis-wait", time.Minute).join().takes()

	heal := cluster.Backbone.Hold(replicatesKeys)
	unsafe := []string{"redis", "redsync", "redislock"}
	for _, name := range unsafe {
		first[name].takes()
	}
	if first["redis-wait"].gets(700 * time.Millisecond) {
		t.Error("redis-wait granted what no replica had")
	}
	primary.Kill()
	cluster.Backbone.Cut()
	heal()

	for _, name := range unsafe {
		if !second[name].takes().believes() || !first[name].believes() {
			t.Errorf("%s has no second holder", name)
		}
	}
	check(t, primary.Start())
	after, err := second["redis-wait"].lock.Acquire(t.Context(), recipes.Write, patience)
	if err != nil || !after.Held || after.Token <= before.Token {
		t.Errorf("after the failover: %+v, %v; the token before was %d", after, err, before.Token)
	}
	if earlier.join().gets(0) {
		t.Error("an acknowledged grant was forgotten")
	}
}

// replicatesKeys tells the tests' writes from what Sentinels say on the same links.
func replicatesKeys(m *network.Message) bool { return resourceKey.Match(m.Data) }

var resourceKey = regexp.MustCompile(`\r\n/t\d+\r\n`)
