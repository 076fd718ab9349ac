// Package container runs a host's processes in Docker containers. It knows no store.
//
// testcontainers-go finds the daemon and builds the image. Containers and networks are made with its
// client and not its requests, which would start Ryuk unless that were turned off for the whole
// process, and so for a user's other tests too.
package container

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	tclog "github.com/testcontainers/testcontainers-go/log"
)

// patience is how long the daemon gets for anything but a build or a pull.
const patience = time.Minute

type daemon struct {
	client.APIClient
	provider *testcontainers.DockerProvider
	about    string
	inVM     bool // its networks are out of this machine's reach

	preparing sync.Mutex
	swept     sync.Once
}

// Find describes the Docker daemon, or says why none can be used.
func Find() (string, error) {
	d, err := connect()
	if err != nil {
		return "", err
	}
	return d.about, nil
}

var connect = sync.OnceValues(func() (*daemon, error) {
	d, err := dialDaemon()
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("no Docker daemon answers (%s). Start it, or install it:  https://docs.docker.com/get-docker/", reason)
	}
	return d, nil
})

func dialDaemon() (_ *daemon, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := pingNamedDaemon(ctx); err != nil {
		return nil, err
	}
	// testcontainers-go greets on stderr, and panics at some configurations.
	defer tclog.SetDefault(tclog.Default())
	tclog.SetDefault(tclog.NewNoopLogger())
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return nil, err
	}
	answer, err := provider.Client().Info(ctx, client.InfoOptions{})
	if err != nil {
		return nil, err
	}
	info := answer.Info
	if info.OSType != "linux" {
		return nil, errors.New("the one that does runs no Linux containers")
	}
	return &daemon{
		APIClient: provider.Client(), provider: provider,
		about: fmt.Sprintf("%s on %s", info.ServerVersion, info.OperatingSystem),
		inVM:  runtime.GOOS != "linux" || strings.Contains(info.OperatingSystem, "Docker Desktop"),
	}, nil
}

// pingNamedDaemon keeps testcontainers-go from going on to another daemon when the user's is down.
func pingNamedDaemon(ctx context.Context) error {
	if os.Getenv(client.EnvOverrideHost) == "" {
		return nil
	}
	named, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	_, err = named.Ping(ctx, client.PingOptions{})
	return errors.Join(err, named.Close())
}
