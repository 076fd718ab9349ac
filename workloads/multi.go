package workloads

// multiOrders are the locks that clients of a multi-lock name, in turn. Any two of them share a
// lock, so their holds must exclude each other as a mutex's do, and each lock is the only one that
// some two share. Taken in the order given, they deadlock.
var multiOrders = [][]string{{"x", "y"}, {"y", "x"}, {"y", "z"}, {"z", "x"}, {"z", "y"}, {"x", "z"}}

func multiPaths(resource string, client int) (paths []string) {
	for _, name := range multiOrders[client%len(multiOrders)] {
		paths = append(paths, resource+"/"+name)
	}
	return paths
}
