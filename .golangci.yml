version: "2"
run:
  allow-parallel-runners: true
  build-tags: [dist]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
  settings:
    misspell:
      mode: restricted
    staticcheck:
      checks: [all, -ST1005, -QF1008, -QF1001]
    depguard:
      rules:
        size:
          list-mode: lax
          files: ["!$test"]
          deny:
            - {pkg: html/template, desc: &large "it makes the linker keep every method; see broker/api/markup"}
            - {pkg: text/template, desc: *large}
        # The layers of docs/architecture.md, from the top. A package imports only those below it.
        cmd-tabwire:
          list-mode: lax
          files: ["**/cmd/tabwire/*.go", "!$test"]
          allow: [tabwire/cmd/internal/cli, tabwire/cmd/internal/mcp, tabwire/deploy, tabwire/broker, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: &upward [{pkg: tabwire, desc: "a package imports only the layers below it"}]
        cmd-internal-cli:
          list-mode: lax
          files: ["**/cmd/internal/cli/*.go", "**/cmd/internal/cli/**/*.go", "!$test"]
          allow: [tabwire/cmd/internal/cli/, tabwire/cmd/internal/mcp, tabwire/deploy, tabwire/broker, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        cmd-internal-mcp:
          list-mode: lax
          files: ["**/cmd/internal/mcp/*.go", "!$test"]
          allow: [tabwire/deploy, tabwire/broker, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        deploy:
          list-mode: lax
          files: ["**/deploy/*.go", "**/deploy/**/*.go", "!$test"]
          allow: [tabwire/deploy/, tabwire/broker, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker:
          list-mode: lax
          files: ["**/broker/*.go", "!$test"]
          allow: [tabwire/broker/gate, tabwire/broker/audit, tabwire/broker/cdp, tabwire/broker/ops, tabwire/broker/page, tabwire/broker/session, tabwire/broker/fanout, tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-gate:
          list-mode: lax
          files: ["**/broker/gate/*.go", "!$test"]
          allow: [tabwire/broker/audit, tabwire/broker/cdp, tabwire/broker/ops, tabwire/broker/page, tabwire/broker/session, tabwire/broker/fanout, tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-audit:
          list-mode: lax
          files: ["**/broker/audit/*.go", "!$test"]
          allow: [tabwire/broker/api, tabwire/auth]
          deny: *upward
        broker-cdp:
          list-mode: lax
          files: ["**/broker/cdp/*.go", "**/broker/cdp/**/*.go", "!$test"]
          allow: [tabwire/broker/cdp/, tabwire/broker/ops, tabwire/broker/page, tabwire/broker/session, tabwire/broker/fanout, tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-ops:
          list-mode: lax
          files: ["**/broker/ops/*.go", "**/broker/ops/**/*.go", "!$test"]
          allow: [tabwire/broker/ops/, tabwire/broker/page, tabwire/broker/session, tabwire/broker/fanout, tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-page:
          list-mode: lax
          files: ["**/broker/page/*.go", "!$test"]
          allow: [tabwire/broker/session, tabwire/broker/fanout, tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-session:
          list-mode: lax
          files: ["**/broker/session/*.go", "!$test"]
          allow: [tabwire/broker/activity, tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-fanout:
          list-mode: lax
          files: ["**/broker/fanout/*.go", "!$test"]
          deny: *upward
        broker-activity:
          list-mode: lax
          files: ["**/broker/activity/*.go", "!$test"]
          allow: [tabwire/broker/spool, tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-spool:
          list-mode: lax
          files: ["**/broker/spool/*.go", "!$test"]
          allow: [tabwire/broker/link, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-link:
          list-mode: lax
          files: ["**/broker/link/*.go", "**/broker/link/**/*.go", "!$test"]
          allow: [tabwire/broker/link/, tabwire/broker/client, tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-client:
          list-mode: lax
          files: ["**/broker/client/*.go", "!$test"]
          allow: [tabwire/broker/api, tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        broker-api:
          list-mode: lax
          files: ["**/broker/api/*.go", "!$test"]
          allow: [tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        tunnel-carrier:
          list-mode: lax
          files: ["**/tunnel/carrier/*.go", "!$test"]
          allow: [tabwire/tunnel, tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        tunnel:
          list-mode: lax
          files: ["**/tunnel/*.go", "!$test"]
          allow: [tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        bridge-launch:
          list-mode: lax
          files: ["**/bridge/launch/*.go", "!$test"]
          allow: [tabwire/bridge, tabwire/extension, tabwire/auth]
          deny: *upward
        bridge:
          list-mode: lax
          files: ["**/bridge/*.go", "!$test"]
          allow: [tabwire/extension, tabwire/auth]
          deny: *upward
        extension:
          list-mode: lax
          files: ["**/extension/*.go", "!$test"]
          allow: [tabwire/auth]
          deny: *upward
        auth:
          list-mode: lax
          files: ["**/auth/*.go", "!$test"]
          allow: [tabwire/auth/home, tabwire/auth/place, tabwire/auth/fault]
          deny: *upward
        auth-place:
          list-mode: lax
          files: ["**/auth/place/*.go", "!$test"]
          deny: *upward
        auth-home:
          list-mode: lax
          files: ["**/auth/home/*.go", "!$test"]
          allow: [tabwire/auth/fault]
          deny: *upward
        auth-fault:
          list-mode: lax
          files: ["**/auth/fault/*.go", "!$test"]
          deny: *upward
formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]
