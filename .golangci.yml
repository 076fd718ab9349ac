version: "2"
linters:
  default: standard
  enable: [errorlint, nilerr, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/lockpick/lockpick]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
