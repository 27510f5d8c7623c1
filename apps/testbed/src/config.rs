//! What a board has, and how its capsules are wired to fake hardware.

use std::rc::Rc;

use tockade_abi::boot::Boot;
use tockade_abi::driver::SERVICE_DRIVERS;
use tockade_abi::driver::gamepad::Reading;
use tockade_abi::manifest::{AppSetting, Manifest, Name, NamedPolicy, Policy, Role};
use tockade_abi::map::STORAGE_FLASH;
use tockade_abi::panel::Panel;
use tockade_abi::text::Wording;
use tockade_abi::{Driver, DriverSet, settings};
use tockade_capsules_core::{Adc, Alarm, Buttons, Console, Rng, Session, Switch};
use tockade_capsules_extra::gamepad::{Gamepads, Pad};
use tockade_capsules_extra::matrix::{Matrix, Tuner};
use tockade_capsules_extra::mp3::Mp3;
use tockade_capsules_extra::nt35510::{BUFFER_PIXELS, COPY_PIXELS, Nt35510};
use tockade_capsules_extra::output::{Output, Outputs};
use tockade_capsules_extra::serial::SerialPort;
use tockade_capsules_storage::{Ledger, Parts, Storage};
use tockade_harness::fake::{Analog, Entropy, Serial};
use tockade_harness::flash::FakeFlash;
use tockade_harness::scan::FakeScan;
use tockade_harness::tft::{Glass, Wire};
use tockade_harness::{Clock, PROCESS_CONTROL, Setup, Tbf};
use tockade_platform::session;

use crate::board::{APP, Board, Devices, LAUNCHER, RIVAL};
use crate::hardware::{FakePad, PushButton};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Display {
    #[default]
    Panel,
    /// Panels of one size, and how many there are across and down.
    Panels([u8; 2], [u8; 2]),
    Tft,
}

impl Display {
    pub const SHORT_PANEL: Self = Self::Panels([64, 32], [1, 1]);
}

/// Every board also has an alarm, a console, random numbers, storage, two pads, an MP3 module's
/// port and a serial port. A test adds any other capsule with [`Config::boot_with`].
#[derive(Clone, Default)]
pub struct Config {
    pub display: Display,
    /// The names of the exhibit's buttons.
    pub buttons: &'static [&'static str],
    /// The names of up to four lamps and relays.
    pub outputs: &'static [&'static str],
    /// The names of `analog` pins, which stay at 0 V.
    pub analogs: &'static [&'static str],
    /// What the first pad has read since power-on.
    pub pad: Reading,
    /// How the app is run.
    pub session: session::Session,
    /// What the exhibit's file sets for the app.
    pub settings: &'static [(&'static str, u32)],
    /// Drivers that the exhibit's file does not give the app.
    pub withheld: DriverSet,
    /// With none, the exhibit is in English.
    pub wording: Option<&'static Wording>,
}

impl Config {
    /// Starts the board, and sends this thread's system calls to it.
    pub fn boot(self) -> Rc<Board> {
        self.boot_with(|setup| setup)
    }

    /// As [`boot`](Self::boot), with a chance to add capsules.
    pub fn boot_with(self, add: impl FnOnce(Setup) -> Setup) -> Rc<Board> {
        let (clock, manifest) = (&Clock::default(), &*leak(self.manifest()));
        let switch = |button| &*leak(Switch::new(button, settings::Button::default()));
        let user_button = switch(PushButton::new(clock));
        let buttons = Vec::from_iter(self.buttons.iter().map(|&it| (it, PushButton::new(clock))));
        let switches = Vec::from_iter(buttons.iter().map(|(_, it)| switch(it.clone()))).leak();
        let flash = leak(FakeFlash::new(clock));
        let parts = Parts {
            region: flash.region(&vec![0xFF; STORAGE_FLASH.len as usize]),
            flash,
            ledger: leak(Ledger::default()),
            manifest,
            button: user_button,
            control: PROCESS_CONTROL,
        };
        let devices = Devices {
            console: Serial::new(clock, 256),
            serial: Serial::new(clock, 0),
            pads: leak(<[FakePad; 2]>::default()),
            buttons,
            output_names: self.outputs,
            outputs: Default::default(),
            glass: (self.display == Display::Tft).then(|| Glass::new(clock)),
            storage: leak(Storage::new(parts, Boot::default(), &[])),
        };
        devices.pads[0].set(self.pad);
        let reset = || panic!("the board was reset");
        let mp3 = settings::Mp3 { volume: 20, module: settings::Mp3Module::Yx5300 };
        let output = |pin| Output::new(pin, settings::Output::unlimited(true));
        let setup = self
            .with_display(Setup::new(clock), clock, devices.glass.as_ref())
            .capsule(Alarm::default())
            .capsule(Console::new(devices.console.clone(), reset, PROCESS_CONTROL))
            .capsule(Rng::new(Entropy::default()))
            .capsule(Session::new(manifest))
            .capsule(devices.storage)
            .capsule(Buttons::new(user_button, switches))
            .capsule(Outputs::new(devices.outputs.clone().map(output)))
            .capsule(Gamepads::new(leak(devices.pads.each_ref().map(|pad| pad as &dyn Pad))))
            .capsule(Mp3::new(Serial::new(clock, 256), mp3))
            .capsule(SerialPort::new(devices.serial.clone()))
            .manifest(|own| *own = manifest.clone())
            .apps(&[if self.session.has_launcher { LAUNCHER } else { RIVAL }])
            .app(Tbf::new(APP).with_ram(31 * 1024));
        let level = &*leak(Analog::default());
        level.set(0);
        let channels = vec![level; self.analogs.len()];
        let setup =
            if channels.is_empty() { setup } else { setup.capsule(Adc::new(channels.leak())) };
        Board::start(add(setup).boot(), devices, self.session.is_demo)
    }

    fn with_display(&self, setup: Setup, clock: &Clock, glass: Option<&Glass>) -> Setup {
        let panel = match self.display {
            Display::Panels(size, chain) => Panel { size, chain, ..Panel::default() },
            Display::Panel | Display::Tft => Panel::default(),
        };
        let canvas = vec![0; panel.canvas_words()].leak();
        if let Some(glass) = glass {
            let (reset, backlight) = (Wire::Reset(glass.clone()), Wire::Backlight(glass.clone()));
            let (bus, copy) = (glass.bus(BUFFER_PIXELS), vec![0; COPY_PIXELS].leak());
            return setup.capsule(Nt35510::new(bus, reset, backlight, canvas, copy));
        }
        let scan = FakeScan::new(clock, panel.is_wide());
        setup.capsule(Matrix::new(scan, canvas, leak(Tuner::new(panel))))
    }

    fn manifest(&self) -> Manifest {
        let mut manifest = Manifest::new(Policy::default());
        // The first app that is listed has the foreground whenever it runs.
        let apps = [
            (RIVAL, DriverSet::empty()),
            (APP, SERVICE_DRIVERS - self.withheld),
            (LAUNCHER, Driver::Launcher.into()),
        ];
        for (entry, (name, drivers)) in manifest.apps.iter_mut().zip(apps) {
            let policy = Policy { drivers, ..Policy::default() }.into();
            *entry = NamedPolicy { name: Name::new(name), policy };
        }
        // Button 0 is the board's own.
        let buttons = self.buttons.iter().zip(1..).map(|device| (Driver::Button, device));
        let outputs = self.outputs.iter().zip(0..).map(|device| (Driver::Gpio, device));
        let analogs = self.analogs.iter().zip(0..).map(|device| (Driver::Adc, device));
        let devices = buttons.chain(outputs).chain(analogs);
        for (role, (driver, (name, index))) in manifest.roles.iter_mut().zip(devices) {
            *role = Role { name: Name::new(name), driver: driver.number(), index };
        }
        for (setting, &(name, value)) in manifest.app_settings.iter_mut().zip(self.settings) {
            *setting = AppSetting { app: 1, name: Name::new(name), value };
        }
        manifest.wording = self.wording.cloned().unwrap_or(Wording::ENGLISH);
        manifest.idle_s = self.session.idle_s;
        manifest
    }
}

/// Capsules borrow for ever, as they do on the board.
fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
