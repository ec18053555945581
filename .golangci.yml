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
        csv:
          list-mode: lax
          files: ["!$test", "!**/broker/api/sheet/*.go"]
          deny:
            - {pkg: encoding/csv, desc: "sheet.Write keeps a page's text from running as a formula"}
formatters:
  enable: [gofmt]
  exclusions:
    paths: [node_modules]
