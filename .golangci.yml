version: "2"

run:
  tests: true

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - gocritic
    - misspell # with no locale set, both UK and US spellings pass
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # Imports run one way. Tests may import what they need.
    depguard:
      rules:
        partition:
          list-mode: lax
          files: ["${base-path}/partition/**", "!$test"]
          deny:
            - {pkg: google.golang.org/grpc, desc: a partition knows no network}
            - {pkg: net, desc: a partition knows no network}
            - {pkg: os, desc: a partition knows no files}
            - {pkg: time, desc: a partition knows no clock}
            - {pkg: github.com/hopnet-project/hopnet/node, desc: the node imports the partition}
            - {pkg: github.com/hopnet-project/hopnet/coordinator, desc: a partition knows no coordinator}
        kernel:
          list-mode: lax
          files: ["${base-path}/internal/kernel/**", "!$test"]
          deny:
            - {pkg: github.com/hopnet-project/hopnet/partition, desc: the partition imports the kernels}
            - {pkg: github.com/hopnet-project/hopnet/proto, desc: kernels work on plain slices}
        proto:
          list-mode: lax
          files: ["${base-path}/proto/**", "!$test"]
          deny:
            - {pkg: github.com/hopnet-project/hopnet/partition, desc: the partition imports the messages}
        engine:
          list-mode: lax
          files:
            - "${base-path}/coordinator/**"
            - "${base-path}/node/**"
            - "${base-path}/partition/**"
            - "${base-path}/proto/**"
            - "${base-path}/internal/kernel/**"
            - "!$test"
          deny:
            - {pkg: github.com/hopnet-project/hopnet/client, desc: the engine does not know its clients}
            - {pkg: github.com/hopnet-project/hopnet/internal/cluster, desc: internal/cluster imports the engine}
        client:
          list-mode: lax
          files: ["${base-path}/client/**", "!$test"]
          deny:
            - {pkg: github.com/hopnet-project/hopnet/internal/cluster, desc: the client reaches a cluster through the API}
            - {pkg: github.com/hopnet-project/hopnet/partition, desc: the client has no engine of its own}
        node-importers:
          list-mode: lax
          files: ["$all", "!${base-path}/node/**", "!${base-path}/internal/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/hopnet-project/hopnet/node, desc: only internal/cluster wires nodes in}
        coordinator-importers:
          list-mode: lax
          files: ["$all", "!${base-path}/coordinator/**", "!${base-path}/internal/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/hopnet-project/hopnet/coordinator, desc: only internal/cluster wires the coordinator in}
  exclusions:
    presets:
      - std-error-handling # Close, and printing

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes: [github.com/hopnet-project/hopnet]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
