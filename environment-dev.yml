# What `make test` and `make lint` need besides environment.yml. `make run` does without it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16.0
  - shellcheck=0.11.0
