package history

// Traffic is the Runner's Info event at the end of generated load. Its Value is a TrafficCount.
const Traffic = "traffic"

// TrafficCount is what all clients' links carried, without keep-alives.
type TrafficCount struct {
	Messages int64 `json:"messages"`
	Wakeups  int64 `json:"wakeups"` // the watch events among them
}
