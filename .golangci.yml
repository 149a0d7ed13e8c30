version: "2"

run:
  allow-serial-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bidichk
    - copyloopvar
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: ["SA*", "S1*"] # faults and simplifications, not matters of taste
  exclusions:
    rules:
      # Deferred clean-up has nowhere to report to. A writer's Close must be called and checked directly.
      - linters: [errcheck]
        source: '^\s*defer (.*\.Close|os\.Remove(All)?)\('

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
