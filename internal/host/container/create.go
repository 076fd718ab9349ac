package container

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"
)

// memory has the server's folder, so that its speed does not depend on the daemon's storage driver.
const memory = "/lockpick"

// create starts a container whose entry point is a shell that reads from us. However the harness
// ends, the shell's stdin closes, and the container stops and removes itself.
func (r *Runtime) create(name string, addrs []string) (*remoteShell, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	exposed, published := network.PortSet{}, network.PortMap{}
	for _, addr := range addrs {
		outside := netip.MustParseAddrPort(addr)
		number := fmt.Sprint(outside.Port())
		port := network.MustParsePort(number + "/tcp")
		exposed[port], published[port] = struct{}{}, []network.PortBinding{{HostIP: outside.Addr(), HostPort: number}}
	}
	made, err := r.daemon.ContainerCreate(ctx, client.ContainerCreateOptions{
		Name: r.network + "-" + name,
		Config: &container.Config{
			Image: r.image, Entrypoint: []string{"/bin/sh"}, Cmd: []string{"-s"},
			User:      "1000:1000", // not root, and the owner of the files in the official ZooKeeper image
			OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
			Labels: labels(r.network), ExposedPorts: exposed,
			Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		},
		HostConfig: &container.HostConfig{
			AutoRemove: true, NetworkMode: container.NetworkMode(r.network), PortBindings: published, ExtraHosts: r.extraHosts,
			Tmpfs: map[string]string{memory: "mode=1777"}, CapDrop: []string{"ALL"}, LogConfig: container.LogConfig{Type: "none"},
		},
	})
	if err != nil {
		return nil, fmt.Errorf("create a container: %w", err)
	}
	attached, err := r.daemon.ContainerAttach(ctx, made.ID, client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return nil, fmt.Errorf("attach to a container: %w", err)
	}
	if _, err := r.daemon.ContainerStart(ctx, made.ID, client.ContainerStartOptions{}); err != nil {
		attached.Close()
		return nil, fmt.Errorf("start a container of %s: %w", r.image, err)
	}
	return newRemoteShell(attached.HijackedResponse), nil
}
