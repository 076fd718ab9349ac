package container

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"
)

// The labels of every container and network.
const (
	machineLabel = "lockpick.machine"
	pidLabel     = "lockpick.pid"
	networkLabel = "lockpick.network"
)

// machine names the place where this process's id has its meaning. Several may share a daemon.
func machine() string {
	name, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid") // Only Linux has them.
	return name + namespace
}

func labels(network string) map[string]string {
	return map[string]string{machineLabel: machine(), pidLabel: strconv.Itoa(os.Getpid()), networkLabel: network}
}

func labelled(label, value string) client.Filters {
	return client.Filters{}.Add("label", label+"="+value)
}

// sweep removes what dead lockpicks of this machine have left. What it cannot waits for the next run.
func (d *daemon) sweep(ctx context.Context) {
	networks, _ := d.NetworkList(ctx, client.NetworkListOptions{Filters: labelled(machineLabel, machine())})
	for _, network := range networks.Items {
		if pid, _ := strconv.Atoi(network.Labels[pidLabel]); pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			_ = d.remove(ctx, network.Name)
		}
	}
}

// remove removes a network's containers, and only then the network, by which a sweep finds them.
func (d *daemon) remove(ctx context.Context, network string) error {
	for {
		left, err := d.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: labelled(networkLabel, network)})
		if err == nil && len(left.Items) == 0 {
			if _, err = d.NetworkRemove(ctx, network, client.NetworkRemoveOptions{}); err == nil || errdefs.IsNotFound(err) {
				return nil
			}
		}
		if err != nil {
			return fmt.Errorf("remove the Docker network %s and its containers: %w", network, err)
		}
		var removing sync.WaitGroup
		for _, c := range left.Items {
			// This fails for one that is removing itself. The next list tells.
			removing.Go(func() {
				_, _ = d.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
			})
		}
		removing.Wait()
		time.Sleep(50 * time.Millisecond)
	}
}
