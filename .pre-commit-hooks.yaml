# Any text file may be a template or a data file, so the hooks take them all. tfeach checks only what uses them.
- id: tfeach
  name: tfeach
  description: Check the Terraform iteration that the changed files affect. The first run builds tfeach with cargo.
  # `language: rust` can install only a package at the top of a repository, and this one is a workspace.
  language: script
  entry: scripts/pre-commit-hook.sh
  types: [text]
  require_serial: true

- id: tfeach-impact
  name: tfeach impact
  description: Stop a commit that destroys objects which a move would keep. The first run builds tfeach with cargo.
  language: script
  entry: scripts/pre-commit-hook.sh --impact
  pass_filenames: false

- id: tfeach-impact-system
  name: tfeach impact
  description: The same, with the tfeach that is on PATH.
  language: system
  entry: tfeach impact
  pass_filenames: false

- id: tfeach-system
  name: tfeach
  description: The same check, with the tfeach that is on PATH.
  language: system
  entry: tfeach check
  # A file's name may start with `-`. Whoever sets `args` should end them with this too.
  args: ["--"]
  types: [text]
  require_serial: true
