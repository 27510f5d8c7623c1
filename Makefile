# Each target installs the tools that it needs, outside the checkout, the first time that it runs.

export EXHIBIT ?= arcade

TOOLCHAIN := scripts/with-toolchain
DEV       := scripts/with-toolchain --dev

HOST_ONLY := tockade tockade-bench tockade-config tockade-gallery tockade-harness tockade-image \
             tockade-loader tockade-output tockade-panel tockade-remote tockade-selftest tockade-sound \
             tockade-testbed tockade-web
FIRMWARE  := -Zbuild-std=core --target thumbv7em-none-eabi \
             --features tockade-nucleo-f429zi/wired,tockade-qemu-netduinoplus2/firmware \
             --workspace $(addprefix --exclude ,$(HOST_ONLY))

.PHONY: help run test cross-check soak bench lint emulator tockade dist

help:
	@echo 'make run [EXHIBIT=arcade]  Build an exhibit, boot it in the emulator and open its page'
	@echo 'make run EXHIBIT=gallery   Boot three exhibits, and open the page that watches them all'
	@echo 'make test                  Run every test but the long ones'
	@echo 'make cross-check           Have outside tools, such as sigrok and QEMU, judge the results'
	@echo 'make soak                  Run the long tests'
	@echo 'make bench                 Measure the figures in docs/performance.md'
	@echo 'make lint                  Check formatting, lints and types in every language'
	@echo 'make tockade               Build the command, target/release/tockade'
	@echo 'make dist                  Pack it into an archive that needs no checkout'

run: emulator tockade
ifeq ($(EXHIBIT),gallery)
	@exec target/release/tockade gallery --demo
else
	@exec target/release/tockade run "$$EXHIBIT"
endif

# This comes before the build, so that a computer with no emulator is told at once.
emulator:
	@$(TOOLCHAIN) --emulator true

tockade:
	@$(TOOLCHAIN) cargo build --locked --release --target-dir target -p tockade

bench: emulator tockade
	@target/release/tockade bench

dist: tockade
	@scripts/dist

# With no browser to be had, the page's tests fail and the others still run.
test:
	-@$(DEV) scripts/ensure-browser
	@$(DEV) cargo test --locked --workspace --no-fail-fast

cross-check:
	@scripts/ensure-program sigrok-cli
	@scripts/ensure-program qemu-system-arm
	@scripts/ensure-program openocd
	@scripts/ensure-program gdb-multiarch
	@$(DEV) cargo test --locked --workspace --no-fail-fast --test cross-check

soak:
	@$(DEV) cargo test --locked --workspace --no-fail-fast --test soak
	@$(DEV) scripts/fuzz

# `--all-targets` leaves out the long tests and the cross-checks. Between them, the wirings have every kind of device.
lint:
	$(DEV) cargo fmt --all --check
	$(DEV) cargo clippy --locked --workspace --all-targets -- -D warnings
	$(DEV) cargo clippy --locked --workspace --test '*' -- -D warnings
	for wiring in "$$PWD"/tools/config/tests/expected/*.rs; do \
	    more=$$(grep -q board.ethernet "$$wiring" && echo tockade-nucleo-f429zi/networked); \
	    RUSTC_BOOTSTRAP=1 TOCKADE_WIRING="$$wiring" \
	        $(DEV) cargo clippy --locked $(FIRMWARE) --features "$$more" -- -D warnings || exit; \
	done
	RUSTC_BOOTSTRAP=1 $(DEV) cargo clippy --locked -Zbuild-std=core --target wasm32v1-none \
	    -p wide-demo -p tockade-sdk -p tockade-platform -- -D warnings
	$(DEV) cargo fmt --manifest-path fuzz/Cargo.toml --check
	$(DEV) cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target \
	    --no-default-features -- -D warnings
	$(DEV) ruff format --check
	$(DEV) ruff check
	$(DEV) mypy
	$(DEV) shellcheck .ci/run scripts/*
	$(DEV) scripts/lint-csharp
	$(DEV) npm --prefix tools/panel run --silent lint
