# What `make test` and `make lint` need besides environment.yml. `make run` does without it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16.0
  - python=3.11.17
  - pip # for requirements-dev.txt
  - mypy=2.3.0
  - ruff=0.16.9
  - shellcheck=0.11.0
