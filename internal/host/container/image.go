package container

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/pkg/authconfig"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"

	"github.com/lockpick/lockpick/docker"
	"github.com/lockpick/lockpick/internal/host"
)

// localBase is the image that scripts/base-image makes. Where it exists, a build pulls nothing.
const localBase = "lockpick-base"

// prepare builds lockpick's own image or pulls another, unless it is there.
func (d *daemon) prepare(ctx context.Context, image string, progress *log.Logger) error {
	d.preparing.Lock()
	defer d.preparing.Unlock()
	_, err := d.ImageInspect(ctx, image)
	switch {
	case !errdefs.IsNotFound(err):
	case image == docker.Image:
		progress.Printf("building the image %s, which later runs will reuse", image)
		err = d.build(ctx)
	default:
		progress.Printf("pulling the image %s", image)
		err = d.pull(ctx, image)
	}
	if err != nil {
		return fmt.Errorf("get the image %s: %w", image, err)
	}
	return nil
}

func (d *daemon) build(ctx context.Context) error {
	var archive, output bytes.Buffer
	files := tar.NewWriter(&archive)
	err := files.WriteHeader(&tar.Header{Name: "Dockerfile", Mode: 0o644, Size: int64(len(docker.Dockerfile))})
	if err == nil {
		_, err = files.Write(docker.Dockerfile)
	}
	if err := errors.Join(err, files.Close()); err != nil {
		return err
	}
	source := testcontainers.FromDockerfile{ContextArchive: bytes.NewReader(archive.Bytes()), KeepImage: true, BuildLogWriter: &output}
	source.Repo, source.Tag = docker.Repository, docker.Tag
	if _, err := d.ImageInspect(ctx, localBase); err == nil {
		source.BuildArgs = map[string]*string{"BASE": new(localBase)}
	}
	if _, err := d.provider.BuildImage(ctx, &testcontainers.ContainerRequest{FromDockerfile: source}); err != nil {
		return fmt.Errorf("%w. Its output ends:\n%s", err, host.LastLines(output.Bytes()))
	}
	return nil
}

// pull tries once. The provider's own would go on for a quarter of an hour with no registry in reach.
func (d *daemon) pull(ctx context.Context, image string) error {
	var options client.ImagePullOptions
	if _, login, err := testcontainers.DockerImageAuth(ctx, image); err == nil {
		options.RegistryAuth, _ = authconfig.Encode(login) // A public image needs none.
	}
	pulling, err := d.ImagePull(ctx, image, options)
	if err != nil {
		return err
	}
	return pulling.Wait(ctx)
}
