package zookeeper

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
)

// configNode lists the servers, for clients that track the ensemble.
const configNode = "/zookeeper/config"

var configLine = regexp.MustCompile(`(?m)^(server\.(\d+)=[^;\n]*).*$`)

// readdress rewrites the reply that has configNode's data, so that a client learns its own proxies
// as the servers' addresses.
func readdress(reply reader, addrs []string) []byte {
	const statBeforeLength = 52
	header, config, stat := reply.take(4+8+4), reply.bytes(), slices.Clone([]byte(reply))
	config = configLine.ReplaceAllFunc(config, func(line []byte) []byte {
		match := configLine.FindSubmatch(line)
		if id, _ := strconv.Atoi(string(match[2])); id >= 1 && id <= len(addrs) {
			return []byte(string(match[1]) + ";" + addrs[id-1])
		}
		return line
	})
	if len(stat) >= statBeforeLength+4 {
		binary.BigEndian.PutUint32(stat[statBeforeLength:], uint32(len(config)))
	}
	return framed(slices.Concat(header, framed(config)[4:], stat))[4:]
}
