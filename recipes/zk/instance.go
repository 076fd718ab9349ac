package zk

import (
	"cmp"
	"encoding/json"
	"time"
)

// Instance is one provider of a service. Its JSON is that of Curator's ServiceInstance.
type Instance struct {
	Name    string `json:"name"` // of the service
	ID      string `json:"id"`   // unique within the service
	Address string `json:"address,omitempty"`
	Port    int    `json:"port,omitempty"`
	SSLPort int    `json:"sslPort,omitempty"`
	// Payload is JSON. Curator takes an object's Java class from its "@class" member, and an array's
	// from its first element, so it cannot read a plain array.
	Payload json.RawMessage `json:"payload,omitempty"`
	// RegisteredAt is in milliseconds since 1970. Register sets it if it is zero.
	RegisteredAt int64 `json:"registrationTimeUTC"`
	// Disabled marks an instance that is listed but should get no work.
	Disabled bool `json:"-"`
}

// record is an instance as it is stored.
type record struct {
	Instance
	ServiceType string `json:"serviceType"`
	Enabled     bool   `json:"enabled"`
}

func (i Instance) encode() ([]byte, error) {
	i.RegisteredAt = cmp.Or(i.RegisteredAt, time.Now().UnixMilli())
	return json.Marshal(record{i, "DYNAMIC", !i.Disabled}) // Curator's word for an ephemeral node
}

func decodeInstance(data []byte) (Instance, error) {
	r := record{Enabled: true} // Curator leaves it out unless told otherwise
	err := json.Unmarshal(data, &r)
	r.Disabled = !r.Enabled
	if string(r.Payload) == "null" {
		r.Payload = nil
	}
	return r.Instance, err
}
