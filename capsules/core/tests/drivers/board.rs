//! A fake board with every standard driver.

use std::ops::Deref;
use std::panic;

use tockade_abi::driver::console;
use tockade_abi::manifest::{Policy, Restart};
use tockade_abi::{Driver, Reply, settings};
use tockade_capsules_core::{Adc, Alarm, Buttons, Console, Leds, Rng, Switch};
use tockade_harness::fake::{Analog, Entropy, Pin, Serial};
use tockade_harness::{App, Clock, Harness, Setup, Step};

/// What the board unwinds with when it is reset.
pub struct Reset;

pub struct Board {
    harness: Harness,
    pub serial: Serial,
    pub leds: [Pin; 3],
    /// The user button and two controls, all active high.
    pub buttons: [Pin; 3],
    pub channels: [Analog; 2],
    pub entropy: Entropy,
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl Board {
    pub fn new(clock: &Clock, send_queue_bytes: usize, load: impl FnOnce(Setup) -> Setup) -> Self {
        let serial = Serial::new(clock, send_queue_bytes);
        let (leds, buttons, channels, entropy): ([Pin; 3], [Pin; 3], [Analog; 2], Entropy) =
            Default::default();
        let active_high = settings::Button { active_high: true, ..Default::default() };
        let [user, controls @ ..] = buttons.clone().map(|pin| leak(Switch::new(pin, active_high)));
        let setup = Setup::new(clock)
            .capsule(Alarm::default())
            .capsule(Console::new(
                serial.clone(),
                || panic::resume_unwind(Box::new(Reset)),
                tockade_harness::PROCESS_CONTROL,
            ))
            .capsule(Leds::new(leds.clone()))
            .capsule(Buttons::new(user, leak(controls)))
            .capsule(Adc::new(leak(channels.clone().map(leak))))
            .capsule(Rng::new(entropy.clone()));
        Self { harness: load(setup).boot(), serial, leds, buttons, channels, entropy }
    }

    /// Booted, with the banner and the first prompt out of the way.
    pub fn with(load: impl FnOnce(Setup) -> Setup) -> Self {
        let board = Self::new(&Clock::default(), 256, load);
        board.output_after(100);
        board
    }

    pub fn output_after(&self, millis: u32) -> String {
        self.advance(millis);
        self.serial.take_text()
    }

    /// All that comes back after these keys.
    pub fn type_in(&self, keys: impl AsRef<[u8]>) -> String {
        self.serial.type_in(keys);
        self.output_after(300)
    }

    /// The lines between the echo of a command and the next prompt.
    #[track_caller]
    pub fn ask(&self, command: &str) -> Vec<String> {
        let output = self.type_in(format!("{command}\r"));
        let (echo, answer) = output.split_once(&format!("{command}\r\n")).expect("it is echoed");
        assert!(["", "tock$ "].contains(&echo.trim_start()), "{output:?}");
        answer.strip_suffix("tock$ ").expect("a prompt follows").lines().map(Into::into).collect()
    }
}

/// The first app is in the foreground. All restart at once, however often they fault.
pub fn boot<const N: usize>(names: [&str; N]) -> (Board, [App; N]) {
    let always = Policy { restart: Restart::Always, ..Policy::default() };
    let board = Board::with(|setup| {
        names.iter().fold(setup.apps(&names), |it, name| it.policy(name, always))
    });
    let apps = names.map(|name| board.app(name));
    (board, apps)
}

/// Gives a command that must succeed with no value.
#[track_caller]
pub fn order(app: &App, driver: Driver, number: u32, first: u32, second: u32) {
    assert_eq!(app.command(driver, number, first, second), Ok(Reply::Done));
}

pub fn start_write(app: &App, bytes: impl AsRef<[u8]>) {
    let buffer = app.buffer(bytes);
    app.allow_read_only(Driver::Console, console::ALLOW_OUTPUT, buffer);
    order(app, Driver::Console, console::WRITE, buffer.len, 0);
}

/// Has the app write `text` over and over, as fast as it is let.
pub fn flood(app: &App, text: &str) {
    let buffer = app.buffer(text);
    app.allow_read_only(Driver::Console, console::ALLOW_OUTPUT, buffer);
    app.repeat(&[
        Step::command(Driver::Console, console::WRITE, buffer.len, 0),
        Step::wait_for(Driver::Console, console::UPCALL_WRITTEN),
    ]);
}

/// The arguments of the upcalls that are waiting.
pub fn events(app: &App) -> Vec<[u32; 3]> {
    app.take_upcalls().iter().map(|upcall| upcall.arguments).collect()
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
