# Each target installs the tools that it needs, outside the checkout, the first time that it runs.

export EXHIBIT ?= arcade

TOOLCHAIN := scripts/with-toolchain
DEV       := scripts/with-toolchain --dev

HOST_ONLY := tockade tockade-bench tockade-config tockade-harness tockade-image tockade-panel
FIRMWARE  := -Zbuild-std=core --target thumbv7em-none-eabi --features tockade-nucleo-f429zi/wired \
             --workspace $(addprefix --exclude ,$(HOST_ONLY))

.PHONY: help run test lint tockade

help:
	@echo 'make run [EXHIBIT=arcade]  Build an exhibit, boot it in the emulator and open its page'
	@echo 'make test                  Run every test'
	@echo 'make lint                  Check formatting, lints and types in every language'
	@echo 'make tockade               Build the command, target/release/tockade'

run: tockade
	@exec target/release/tockade run "$$EXHIBIT"

tockade:
	@$(TOOLCHAIN) cargo build --locked --release --target-dir target -p tockade

test:
	@$(DEV) scripts/ensure-browser
	@$(DEV) cargo test --locked --workspace --no-fail-fast

lint:
	$(DEV) cargo fmt --all --check
	$(DEV) cargo clippy --locked --workspace --all-targets -- -D warnings
	RUSTC_BOOTSTRAP=1 TOCKADE_WIRING="$$PWD/tools/config/tests/expected/arcade.rs" \
	    $(DEV) cargo clippy --locked $(FIRMWARE) -- -D warnings
	$(DEV) shellcheck .ci/run scripts/*
	$(DEV) scripts/lint-csharp
	$(DEV) npm --prefix tools/panel run --silent lint
