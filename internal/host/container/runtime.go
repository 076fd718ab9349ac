package container

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"strings"
	"sync"

	"github.com/moby/moby/client"

	"github.com/lockpick/lockpick/internal/host"
)

// harnessName is what containers call the machine of the harness. Docker Desktop leads it to that
// machine's loopback; elsewhere, we make it a name for the gateway of the containers' network.
const harnessName = "host.docker.internal"

// removeNetwork is for a harness that ends without Close. Its containers remove themselves, and the
// network can go once they have.
const removeNetwork = `command -v docker || exit
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do
  sleep 1
  docker -H "$1" network rm "$2" || ! docker -H "$1" network inspect "$2" && exit
done`

// Runtime is a network, and a container on it for each process.
type Runtime struct {
	daemon         *daemon
	image, network string
	listen         string
	extraHosts     []string
	guard          *host.Guard

	mu    sync.Mutex
	seats []*seat
}

// Open gets the image if it is not there, and makes the network.
func Open(ctx context.Context, image string, progress *log.Logger) (*Runtime, error) {
	d, err := connect()
	if err != nil {
		return nil, err
	}
	if err := d.prepare(ctx, image, progress); err != nil {
		return nil, err
	}
	d.swept.Do(func() {
		// A leftover that cannot be removed must not use up the time of this run.
		ctx, cancel := context.WithTimeout(ctx, patience/4)
		defer cancel()
		d.sweep(ctx)
	})
	// A request that is given up may still take effect, after Close has looked.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	r := &Runtime{daemon: d, image: image, network: "lockpick-" + strings.ToLower(rand.Text()[:10]), listen: host.Loopback}
	if r.guard, err = host.StartGuard(removeNetwork, d.DaemonHost(), r.network); err != nil {
		return nil, err
	}
	_, err = d.NetworkCreate(ctx, r.network, client.NetworkCreateOptions{Driver: "bridge", Labels: labels(r.network)})
	if err == nil && !d.inVM {
		err = r.useGateway(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("make a Docker network: %w", err), r.Close())
	}
	return r, nil
}

func (r *Runtime) useGateway(ctx context.Context) error {
	made, err := r.daemon.NetworkInspect(ctx, r.network, client.NetworkInspectOptions{})
	if err != nil {
		return err
	}
	for _, subnet := range made.Network.IPAM.Config {
		if !subnet.Gateway.Is4() {
			continue
		}
		r.listen, r.extraHosts = subnet.Gateway.String(), []string{harnessName + ":" + subnet.Gateway.String()}
		probe, err := net.Listen("tcp", r.listen+":0")
		if err != nil {
			return fmt.Errorf("its gateway is not on this machine, as with a remote or rootless daemon; install the servers and use the process backend: %w", err)
		}
		return probe.Close()
	}
	return errors.New("it has no IPv4 gateway")
}

// Route implements host.Runtime.
func (r *Runtime) Route() host.Route {
	return host.Route{Listen: r.listen, Dial: harnessName}
}

// Seat starts a container in the background, so that those of a cluster start side by side.
func (r *Runtime) Seat(p *host.Process, addrs []string) host.Seat {
	s := &seat{image: r.image, dir: p.Dir}
	s.shell = sync.OnceValues(func() (*remoteShell, error) { return r.create(p.Name, addrs) })
	go s.shell() //nolint:errcheck // Launch has the error.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seats = append(r.seats, s)
	return s
}

// Close removes the containers and the network.
func (r *Runtime) Close() error {
	for _, s := range r.seats {
		if sh, err := s.shell(); err == nil {
			sh.stream.Close()
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	defer r.guard.Dismiss()
	return r.daemon.remove(ctx, r.network)
}
