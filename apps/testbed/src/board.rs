//! A running board: what a test can do to it, and what the app has done on it.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;
use std::task::Poll;
use std::{iter, mem};

use tockade_abi::driver::gamepad::Reading;
use tockade_abi::driver::service::{game, kind};
use tockade_abi::driver::{frames, key_value, screen};
use tockade_abi::syscall::{class, variant};
use tockade_abi::time::{SECONDS_PER_DAY, Time};
use tockade_abi::{Driver, ErrorCode};
use tockade_capsules_storage::Storage;
use tockade_exhibit::Audits;
use tockade_harness::Harness;
use tockade_harness::fake::{Pin, Serial};
use tockade_harness::tft::Glass;
use tockade_hil::Serial as _;
use tockade_kernel::{Instant, Micros};
use tockade_platform::host::{self, Kernel};
use tockade_platform::stored;

use crate::hardware::PushButton;
use crate::{Bridge, FakePad};

/// The app under test.
pub(crate) const APP: &str = "app";
/// The other app is a launcher, or else a rival that can take the foreground. It comes first.
pub(crate) const LAUNCHER: &str = "launcher";
pub(crate) const RIVAL: &str = "rival";
const OTHER_INDEX: usize = 0;
const APP_INDEX: usize = 1;
/// Long enough for a TFT to wake.
const START_UP_MS: u32 = 500;

pub(crate) struct Devices {
    pub console: Serial,
    pub serial: Serial,
    pub pads: &'static [FakePad; 2],
    pub buttons: Vec<(&'static str, PushButton)>,
    pub output_names: &'static [&'static str],
    pub outputs: [Pin; 4],
    pub glass: Option<Glass>,
    pub storage: &'static Storage<'static>,
}

pub struct Board {
    harness: Harness,
    bridge: Bridge,
    devices: Devices,
    started: Cell<Instant>,
    in_background_until: Cell<Option<Instant>>,
    refusals: RefCell<Vec<(Driver, u32, ErrorCode)>>,
    log: RefCell<Log>,
}

#[derive(Default)]
struct Log {
    calls: u32,
    /// Each command that a capsule accepted: when, the driver, and the number and arguments.
    commands: Vec<(u64, Driver, [u32; 3])>,
    /// The bytes written to the screen since the last frame.
    pixels: Vec<u8>,
    frames: Vec<Vec<u8>>,
    tft_frames: Vec<TftFrame>,
}

/// Counts of the pixels that reached the TFT in one frame.
#[derive(Clone, Copy, Debug)]
pub struct TftFrame {
    pub written: usize,
    /// Written for a second time in the frame, which is what flicker is.
    pub rewritten: usize,
}

thread_local!(static BOARD: RefCell<Option<Rc<Board>>> = const { RefCell::new(None) });

/// The board that this thread booted last, for use inside a game.
pub fn board() -> Rc<Board> {
    BOARD.with_borrow(Option::clone).expect("the test has booted a board")
}

/// What a test can do to the board.
impl Board {
    pub(crate) fn start(harness: Harness, devices: Devices, is_demo: bool) -> Rc<Self> {
        harness.supervisor(|supervisor| {
            supervisor.end_games();
            supervisor.set_stopped(OTHER_INDEX, true).ok();
            let booted = if is_demo {
                supervisor.boot_as_demo(APP_INDEX)
            } else {
                supervisor.boot(APP_INDEX)
            };
            booted.expect("the app fits beside the other");
        });
        devices.console.type_in("attach\r");
        harness.advance(START_UP_MS);
        devices.console.take_output();
        devices.pads.iter().for_each(|pad| _ = pad.take_scores());

        let (bridge, started) = (Bridge::new(&harness, APP), harness.now().into());
        let (in_background_until, refusals, log) = Default::default();
        let board = Self { harness, bridge, devices, started, in_background_until, refusals, log };
        let board = Rc::new(board);
        #[allow(unsafe_code)]
        // SAFETY: the bridge handles every loan, and tests boot a board between an app's calls.
        unsafe {
            host::install(board.clone())
        };
        BOARD.set(Some(board.clone()));
        board
    }

    /// Stores a value as an earlier run of the app would have. The test's clock and log start again.
    pub fn preload(&self, key: &[u8], value: &[u8]) -> Result<(), ErrorCode> {
        let outcome = stored::set(key, value);
        self.started.set(self.harness.now());
        self.log.take();
        outcome
    }

    /// Sets the board's clock to the start of a day, counted from 1970.
    pub fn set_date(&self, day: u32) {
        self.harness.context(|context| context.shared.set_time(Time(day * SECONDS_PER_DAY)));
    }

    /// Lets time pass while the app computes.
    pub fn stall(&self, millis: u32) {
        self.harness.advance(millis);
    }

    /// Gives the foreground to another app for a while. The board must have no launcher.
    pub fn send_to_background(&self, millis: u32) {
        self.harness.supervisor(|supervisor| {
            supervisor.boot(OTHER_INDEX).expect("the rival is not running");
            supervisor.set_stopped(OTHER_INDEX, true).expect("the rival has started");
        });
        self.in_background_until.set(Some(self.harness.now() + Micros::from_millis(millis)));
    }

    /// Has one command fail before it reaches its capsule, for errors that are slow to bring about.
    pub fn refuse(&self, driver: Driver, command: u32, error: ErrorCode) {
        self.refusals.borrow_mut().push((driver, command, error));
    }

    pub fn stop_refusing(&self) {
        self.refusals.take();
    }

    /// Makes the SDK's loop return `NoDevice` at its next frame, since a game never ends by itself.
    pub fn end_game(&self) {
        self.refuse(Driver::Frames, frames::SHOW, ErrorCode::NoDevice);
    }

    pub fn pad(&self, player: usize) -> &FakePad {
        &self.devices.pads[player]
    }

    pub fn set_pads(&self, readings: [Reading; 2]) {
        iter::zip(self.devices.pads, readings).for_each(|(pad, reading)| pad.set(reading));
    }

    /// Presses one of the exhibit's buttons for less than a frame.
    pub fn tap(&self, button: &str) {
        self.tap_later(button, &[0]);
    }

    /// The same, after each of these delays from now.
    pub fn tap_later(&self, button: &str, delays_ms: &[u32]) {
        let found = self.devices.buttons.iter().find(|(name, _)| *name == button);
        let (_, button) = found.expect("the board has that button");
        delays_ms.iter().for_each(|&delay_ms| button.tap_after(delay_ms));
    }

    /// At the console, which is attached to the app.
    pub fn type_in(&self, keys: impl AsRef<[u8]>) {
        self.devices.console.type_in(keys);
    }

    /// The exhibit's own serial port.
    pub fn serial(&self) -> &Serial {
        &self.devices.serial
    }

    pub fn tft(&self) -> &Glass {
        self.devices.glass.as_ref().expect("the board has a TFT")
    }
}

/// What the app has done.
impl Board {
    pub fn now_ms(&self) -> u64 {
        (self.harness.now() - self.started.get()).0 / 1000
    }

    /// Waits for the console to finish sending, and gives its text since the last call.
    pub fn take_console(&self) -> String {
        self.harness.run_until(Micros::from_millis(1000), || self.devices.console.is_idle());
        self.devices.console.take_text()
    }

    pub fn is_on(&self, output: &str) -> bool {
        let number = self.devices.output_names.iter().position(|name| *name == output);
        self.devices.outputs[number.expect("the board has that output")].get()
    }

    pub fn system_calls(&self) -> u32 {
        self.log.borrow().calls
    }

    /// How many buffers and upcall functions the kernel holds.
    pub fn loans(&self) -> usize {
        self.bridge.loans()
    }

    /// The number and the arguments of each command that this driver has accepted.
    pub fn commands(&self, driver: Driver) -> Vec<[u32; 3]> {
        self.log.borrow().commands.iter().filter(|it| it.1 == driver).map(|it| it.2).collect()
    }

    /// Each time at which the driver accepted this command.
    pub fn times_ms(&self, driver: Driver, command: u32) -> Vec<u64> {
        let commands = &self.log.borrow().commands;
        commands.iter().filter(|it| (it.1, it.2[0]) == (driver, command)).map(|it| it.0).collect()
    }

    /// For each frame shown on a panel, the bytes that the app wrote.
    pub fn frames(&self) -> Ref<'_, [Vec<u8>]> {
        Ref::map(self.log.borrow(), |log| &log.frames[..])
    }

    pub fn tft_frames(&self) -> Ref<'_, [TftFrame]> {
        Ref::map(self.log.borrow(), |log| &log.tft_frames[..])
    }

    pub fn stored(&self, key: &[u8]) -> Option<Vec<u8>> {
        let mut value = [0; key_value::MAX_VALUE_BYTES];
        stored::get(key, &mut value).ok().map(|len| value[..len].to_vec())
    }

    /// The app's plays in the audits, and how many of them were abandoned.
    pub fn plays(&self) -> (u32, u32) {
        let storage = self.devices.storage;
        let from = |place| match self.harness.context(|it| storage.entry_from(place, it)) {
            Poll::Ready(found) => found,
            Poll::Pending => None,
        };
        let entries = iter::successors(from(0), |(place, _)| from(place + 1));
        let own =
            entries.map(|it| it.1).find(|it| it.kind == kind::GAME && it.name.as_str() == APP);
        own.map_or((0, 0), |entry| (entry.words[game::PLAYS], entry.words[game::ABANDONED]))
    }

    fn note_command(&self, driver: Driver, command @ [number, len, _]: [u32; 3]) {
        let log = &mut *self.log.borrow_mut();
        log.commands.push((self.now_ms(), driver, command));
        match (driver, number, &self.devices.glass) {
            (Driver::Frames, frames::SHOW, Some(glass)) => {
                let (written, rewritten) = (glass.take_pixels_written(), glass.take_rewritten());
                log.tft_frames.push(TftFrame { written, rewritten });
            }
            (Driver::Frames, frames::SHOW, None) => log.frames.push(mem::take(&mut log.pixels)),
            (Driver::Screen, screen::WRITE, None) => {
                let app = self.harness.app(APP).id();
                self.harness.context(|context| {
                    let shared = context.read_only(app, Driver::Screen, screen::ALLOW_PIXELS);
                    log.pixels.extend_from_slice(&shared[..len as usize]);
                });
            }
            _ => {}
        }
    }
}

#[allow(unsafe_code)]
impl Kernel for Board {
    unsafe fn call(&self, class: u8, registers: [usize; 4]) -> [usize; 4] {
        self.log.borrow_mut().calls += 1;
        if self.in_background_until.get().is_some_and(|until| self.harness.now() >= until) {
            self.in_background_until.set(None);
            self.harness.supervisor(|it| it.terminate(OTHER_INDEX)).expect("the rival is running");
        }
        let [driver, number, first, second] = registers.map(|word| word as u32);
        let driver = Driver::from_number(driver).filter(|_| class == class::COMMAND);
        let is_refused = |it: &&(Driver, u32, _)| (Some(it.0), it.1) == (driver, number);
        if let Some(&(.., error)) = self.refusals.borrow().iter().find(is_refused) {
            return [variant::FAILURE as usize, error as usize, 0, 0];
        }
        // SAFETY: passed on from the caller.
        let returned = unsafe { self.bridge.call(class, registers) };
        if let Some(driver) = driver.filter(|_| returned[0] as u32 >= variant::SUCCESS) {
            self.note_command(driver, [number, first, second]);
        }
        returned
    }
}
