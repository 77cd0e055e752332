# Run `pre-commit install` once. The hooks use the Makefile's own environment.
repos:
  - repo: local
    hooks:
      - id: lint
        name: make lint
        entry: make lint
        language: system
        pass_filenames: false
      - id: test-quick
        name: make test-quick
        entry: make test-quick
        language: system
        pass_filenames: false
        types_or: [python, pyi, cython, c]
