//! Builds the kernel in `boards/qemu-netduinoplus2`, and talks to its console under QEMU.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tockade_abi::map::{FLASH, MANIFEST_FLASH};
use tockade_image::{NodeImage, Sources};

use crate::proofs::drive::{assert_no_alarm, image_with};
use crate::rig::{BUILDER, TOOLCHAIN, scratch};

const TARGET: &str = "thumbv7em-none-eabi";
/// This only ends a test that would otherwise hang. A wait that succeeds takes about a second.
const TIMEOUT: Duration = Duration::from_secs(60);

static KERNEL: LazyLock<PathBuf> = LazyLock::new(build_kernel);
/// QEMU runs the very apps and manifest that the Nucleo's trials run.
static NUCLEO_IMAGE: LazyLock<NodeImage> =
    LazyLock::new(|| image_with(&BUILDER, &["misfit", "witness"]));

fn build_kernel() -> PathBuf {
    let folder = scratch().join("qemu-kernel");
    let mut cargo = TOOLCHAIN.cargo();
    cargo.current_dir(Sources::own().root()).env("RUSTC_BOOTSTRAP", "1");
    cargo.env("CARGO_TARGET_THUMBV7EM_NONE_EABI_LINKER", "rust-lld");
    cargo.args(["build", "--locked", "-Zbuild-std=core", "--profile", "kernel"]);
    cargo.args(["--package", "tockade-qemu-netduinoplus2", "--features", "firmware"]);
    let output = cargo.args(["--target", TARGET, "--target-dir"]).arg(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder.join(TARGET).join("kernel/qemu-kernel")
}

/// A running QEMU, whose console is attached to `misfit`. The `witness` app runs beside `misfit`.
pub struct Board {
    qemu: Child,
    lines: Receiver<String>,
    witness_reports: u32,
    _folder: TempDir,
}

impl Board {
    pub fn boot() -> Self {
        let folder = TempDir::new().unwrap();
        let above_kernel = &NUCLEO_IMAGE.flash[(MANIFEST_FLASH.start - FLASH.start) as usize..];
        fs::write(folder.path().join("apps.bin"), above_kernel).unwrap();

        let mut qemu = Command::new("qemu-system-arm");
        qemu.args(["-machine", "netduinoplus2", "-nodefaults", "-no-reboot"]);
        qemu.args(["-display", "none", "-nic", "none", "-serial", "stdio"]);
        // Each instruction takes 16 ns and sleep is skipped, so the computer's speed has no effect.
        qemu.args(["-icount", "shift=4,sleep=off"]);
        qemu.arg("-kernel").arg(&*KERNEL).current_dir(&folder);
        qemu.arg("-device").arg(format!("loader,file=apps.bin,addr={}", MANIFEST_FLASH.start));
        let qemu = qemu.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut qemu = qemu.expect("this needs qemu-system-arm, which `make cross-check` installs");

        let (sender, lines) = mpsc::channel();
        let console = BufReader::new(qemu.stdout.take().unwrap());
        thread::spawn(move || console.lines().try_for_each(|line| sender.send(line.ok()?).ok()));

        let mut board = Self { qemu, lines, witness_reports: 0, _folder: folder };
        board.read_until("misfit: ready, all clean");
        board.enter("attach");
        board.read_until("attached to misfit");
        board
    }

    /// Has `misfit` do something, and returns what is printed up to the line that has `end`.
    #[track_caller]
    pub fn ask_misfit(&mut self, name: &str, end: &str) -> String {
        self.enter(name);
        let printed = self.read_until(end);
        assert!(printed.contains(&format!("misfit: doing {name}\n")), "{printed}");
        printed
    }

    /// Waits for a whole period of the witness that begins after all that has been read so far.
    /// Returns whatever else is printed meanwhile.
    #[track_caller]
    pub fn await_witness(&mut self) -> String {
        self.read_until(&format!("witness: intact {}", self.witness_reports + 2))
    }

    fn enter(&mut self, line: &str) {
        self.qemu.stdin.as_ref().unwrap().write_all(format!("{line}\r").as_bytes()).unwrap();
    }

    /// Fails on any line that tells of a broken defence, and if the witness restarts or skips a
    /// report. Leaves the witness's reports out of the result.
    #[track_caller]
    fn read_until(&mut self, end: &str) -> String {
        let (deadline, mut printed) = (Instant::now() + TIMEOUT, String::new());
        while let Some(time_left) = deadline.checked_duration_since(Instant::now())
            && let Ok(line) = self.lines.recv_timeout(time_left)
        {
            assert_no_alarm(&line);
            if let Some(number) = line.strip_prefix("witness: intact ") {
                self.witness_reports += 1;
                assert_eq!(number, self.witness_reports.to_string(), "after {printed}");
            } else {
                printed += &format!("{line}{}\n", source_line(&line).unwrap_or_default());
            }
            if line.contains(end) {
                return printed;
            }
        }
        panic!("the console did not print {end:?}, but:\n{printed}");
    }
}

impl Drop for Board {
    fn drop(&mut self) {
        self.qemu.kill().ok();
        self.qemu.wait().ok();
    }
}

/// The place in an app's source that a fault report points to.
fn source_line(report: &str) -> Option<String> {
    let pc = u32::from_str_radix(report.split_once("pc 0x")?.1.get(..8)?, 16).ok()?;
    Some(format!(" ({})", NUCLEO_IMAGE.symbols.locate(pc)?))
}
