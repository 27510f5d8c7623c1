//! The chip's models and checks, driven by tiny images in a real Renode.
//!
//! Addresses, fields, clock gates, interrupts, pin functions and DMA requests all come from ST's
//! data by name, so every test also checks the models against that.

mod checks;
mod ethernet;
mod exceptions;
mod firmware;
mod flash;
mod fmc;
mod i2c;
mod lifetime;
mod peers;
mod peripherals;
mod power;
mod probe;
mod pwm;
mod rtc;
mod scan;
mod serial;
mod spi;
mod st;
mod watchdog;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tockade_bench::emulator::{Emulator, Event, Input, Responder, Signal};
use tockade_image::Toolchain;

use firmware::Firmware;

const fn us(micros: u64) -> Duration {
    Duration::from_micros(micros)
}

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn start() -> Emulator {
    Emulator::start(&Toolchain::find().unwrap()).unwrap()
}

/// One Renode serves all these tests, in any order, so state that carried over would fail them.
fn shared_emulator() -> MutexGuard<'static, Emulator> {
    static SHARED: LazyLock<Mutex<Emulator>> = LazyLock::new(|| Mutex::new(start()));
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(PartialEq)]
struct Run {
    events: Vec<Event>,
    /// What the firmware recorded.
    records: Vec<u32>,
}

impl Run {
    /// The first 5 ms of one node.
    fn of(firmware: &mut Firmware, inputs: &[(Duration, Input)]) -> Self {
        Self::answered(firmware, inputs, &mut ())
    }

    fn answered(
        firmware: &mut Firmware,
        inputs: &[(Duration, Input)],
        responder: &mut dyn Responder,
    ) -> Self {
        Self::lasting(us(5000), firmware, inputs, responder)
    }

    fn lasting(
        time: Duration,
        firmware: &mut Firmware,
        inputs: &[(Duration, Input)],
        responder: &mut dyn Responder,
    ) -> Self {
        let mut emulator = shared_emulator();
        emulator.load(&[&firmware.image()]).unwrap();
        for &(at, input) in inputs {
            emulator.send(at, 0, input);
        }
        let events = emulator.run_until(time, responder).unwrap();
        Self { events, records: firmware::records(&mut emulator, 0) }
    }

    /// When each of the signals that fit came, in microseconds.
    fn times(&self, fits: impl Fn(&Signal) -> bool) -> Vec<u128> {
        let events = self.events.iter().filter(|event| fits(&event.signal));
        events.map(|event| event.at.as_micros()).collect()
    }

    #[track_caller]
    fn clean(firmware: &mut Firmware, inputs: &[(Duration, Input)]) -> Self {
        Self::of(firmware, inputs).without_complaint()
    }

    #[track_caller]
    fn without_complaint(self) -> Self {
        assert_eq!(self.complaints(), [""; 0]);
        self
    }

    fn complaints(&self) -> Vec<&str> {
        let signals = self.events.iter().map(|event| &event.signal);
        signals
            .filter_map(|signal| match signal {
                Signal::Complaint(text) => Some(text.as_str()),
                _ => None,
            })
            .collect()
    }

    #[track_caller]
    fn complains_only(&self, of: &str) {
        let complaints = self.complaints();
        assert!(matches!(complaints[..], [only] if only.contains(of)), "{of:?}: {complaints:#?}");
    }
}
