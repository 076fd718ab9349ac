// Package docker holds the source of the image that lockpick's servers run in.
package docker

import _ "embed" // for the Dockerfile

// The name of that image. One that is there is never rebuilt, so a change to the Dockerfile needs
// a new tag, here and in compose.yaml.
const (
	Repository = "lockpick-servers"
	Tag        = "1"
	Image      = Repository + ":" + Tag
)

// Dockerfile builds the image, on the Debian that its argument BASE names.
//
//go:embed Dockerfile
var Dockerfile []byte
