package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/lockpick/lockpick/docker"
	"github.com/lockpick/lockpick/internal/host"
	"github.com/lockpick/lockpick/internal/host/container"
	"github.com/lockpick/lockpick/internal/spelling"
)

// The backends.
const (
	Auto    = "auto"
	Process = "process"
	Docker  = "docker"
)

// Backend is how the user wants servers to run. The zero value is Auto.
type Backend struct {
	name   string
	images map[string]string // by store; under "" for any other
}

// NewBackend checks a backend's name, and images that are each IMAGE or STORE=IMAGE.
func NewBackend(name string, images []string, stores []Store) (b Backend, err error) {
	if b.name, err = spelling.Find("backend", cmp.Or(name, Auto), []string{Auto, Process, Docker}); err != nil {
		return b, err
	}
	if b.name == Process && len(images) > 0 {
		return b, errors.New("an image needs the docker backend")
	}
	var names []string
	for _, s := range stores {
		names = append(names, s.Name)
	}
	b.images = map[string]string{}
	for _, image := range images {
		var store string
		if before, after, found := strings.Cut(image, "="); found {
			if store, err = spelling.Find("store", before, names); err != nil {
				return b, err
			}
			image = after
		}
		if image == "" || b.images[store] != "" {
			return b, errors.New("give one image, or one STORE=IMAGE for each store")
		}
		b.name, b.images[store] = Docker, image
	}
	return b, nil
}

// On returns the store as the backend runs it, or says what to install.
func (s Store) On(b Backend) (Store, error) {
	var absent error
	if b.name != Docker {
		_, absent = s.Find()
		// An installation that is named but broken is a mistake to report, not to work round.
		if _, missing := errors.AsType[*Missing](absent); !missing || b.name == Process {
			return s, absent
		}
	}
	if _, err := container.Find(); err != nil && absent != nil {
		return s, fmt.Errorf("%w\nDocker would do instead, but %w", absent, err)
	} else if err != nil {
		return s, err
	}
	s.Image = cmp.Or(b.images[s.Name], b.images[""], docker.Image)
	return s, nil
}

// Backend is Process or Docker.
func (s Store) Backend() string {
	if s.Image == "" {
		return Process
	}
	return Docker
}

// Flags are those that make the command run the store in the same way, if it is not on processes.
func (s Store) Flags() []string {
	switch s.Image {
	case "":
		return nil
	case docker.Image:
		return []string{"--backend", Docker}
	}
	return []string{"--image", s.Image}
}

func (s Store) newHost(ctx context.Context) (*host.Host, error) {
	h, err := host.New()
	if err != nil || s.Image == "" {
		return h, err
	}
	containers, err := container.Open(ctx, s.Image, cmp.Or(s.Progress, log.New(io.Discard, "", 0)))
	if err != nil {
		return nil, errors.Join(err, h.Close())
	}
	h.Runtime = containers
	return h, nil
}
