package redis

import "github.com/lockpick/lockpick/history"

// eventEffects has the keyspace events that do anything but add to a key.
var eventEffects = map[string]history.Effect{
	"set": history.Replaced, "rename_to": history.Replaced, "copy_to": history.Replaced, "move_to": history.Replaced,
	"restore": history.Replaced, "sortstore": history.Replaced, "zrangestore": history.Replaced,
	"sinterstore": history.Replaced, "sunionstore": history.Replaced, "sdiffstore": history.Replaced,
	"zinterstore": history.Replaced, "zunionstore": history.Replaced, "zdiffstore": history.Replaced,

	"expire": history.Renewed, "persist": history.Renewed, "hexpire": history.Renewed, "hpersist": history.Renewed,

	"lpop": history.Removed, "rpop": history.Removed, "lrem": history.Removed, "ltrim": history.Removed,
	"hdel": history.Removed, "hexpired": history.Removed, "srem": history.Removed, "spop": history.Removed,
	"zrem": history.Removed, "zpopmin": history.Removed, "zpopmax": history.Removed,
	"zremrangebyscore": history.Removed, "zremrangebyrank": history.Removed, "zremrangebylex": history.Removed,
	"xdel": history.Removed, "xtrim": history.Removed,

	"del": history.Deleted, "rename_from": history.Deleted, "move_from": history.Deleted,

	"expired": history.Expired, "evicted": history.Expired,
}

func (n notification) effect() history.Effect {
	if effect, listed := eventEffects[n.event]; listed {
		return effect
	}
	return history.Added
}

// byServer reports whether the server did this by itself, even if a command made it look.
func (n notification) byServer() bool { return n.effect() == history.Expired || n.event == "hexpired" }

// pops reports whether a blocked command can have done this.
func (n notification) pops() bool {
	return n.event == "lpop" || n.event == "rpop" || n.event == "zpopmin" || n.event == "zpopmax"
}
