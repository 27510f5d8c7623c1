//! The real kernel, console and loader on fake hardware.

use std::ops::Deref;

use tockade_abi::map::APP_FLASH;
use tockade_capsules_core::Console;
use tockade_capsules_loader::{Loader, Parts, Port};
use tockade_harness::fake::Serial;
use tockade_harness::flash::FakeFlash;
use tockade_harness::{Clock, Harness, Setup};
use tockade_hil::Flash;

use crate::apps::Chip;
use crate::client::Client;

pub static ATTRIBUTES: [u8; 8192] = [0xA7; _];

pub struct Board {
    harness: Harness,
    serial: Serial,
    pub flash: FakeFlash,
}

pub struct Options {
    pub is_allowed: bool,
    /// Puts something between the loader and the flash.
    pub wrap: fn(FakeFlash) -> Box<dyn Flash>,
    pub setup: fn(Setup, &FakeFlash) -> Setup,
}

impl Default for Options {
    fn default() -> Self {
        Self { is_allowed: true, wrap: |flash| Box::new(flash), setup: |setup, _| setup }
    }
}

impl Board {
    pub fn with(apps: &[(u32, &[u8])]) -> Self {
        Self::boot(&Chip::with(apps), Options::default())
    }

    /// With the banner out of the way.
    pub fn boot(chip: &Chip, options: Options) -> Self {
        let clock = Clock::default();
        let (serial, flash) = (Serial::new(&clock, 256), FakeFlash::new(&clock));
        let port: &Port<_> = Box::leak(Box::new(Port::new(serial.clone())));
        let parts = Parts {
            control: tockade_harness::PROCESS_CONTROL,
            flash_write: tockade_harness::APP_FLASH_WRITE,
            flash: Box::leak((options.wrap)(flash.clone())),
            staging: flash.region(&chip.staging),
            attributes: &ATTRIBUTES,
            is_allowed: options.is_allowed,
        };
        let loader = Loader::new(port, parts);
        let is_recovering = loader.has_commit_to_finish();
        let console = Console::new(
            port.lend(),
            || panic!("the board was reset"),
            tockade_harness::PROCESS_CONTROL,
        );
        let setup = (options.setup)(Setup::new(&clock).capsule(loader).capsule(console), &flash);
        let harness = setup.boot_on(chip.apps.clone().leak());
        if !is_recovering {
            harness.supervisor(|supervisor| supervisor.load_apps());
        }
        harness.advance(100);
        serial.take_output();
        Self { harness, serial, flash }
    }

    pub fn chip(&self) -> Chip {
        Chip {
            apps: self.apps(|apps| apps.processes().app_flash().to_vec()),
            staging: self.flash.mirror(0),
        }
    }

    pub fn holds(&self, address: u32, bytes: &[u8]) -> bool {
        self.apps(|apps| {
            apps.processes().app_flash()[(address - APP_FLASH.start) as usize..].starts_with(bytes)
        })
    }

    /// The apps that the kernel has loaded.
    pub fn names(&self) -> Vec<String> {
        self.apps(|apps| apps.iter().map(|it| it.name().to_owned()).collect())
    }

    pub fn is_loading(&self) -> bool {
        self.context(|context| context.shared.is_loading())
    }

    pub fn console_answers(&self) -> bool {
        self.serial.type_in("help\r");
        self.advance(300);
        self.serial.take_text().contains("list")
    }
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl Client for Board {
    fn serial(&self) -> &Serial {
        &self.serial
    }

    fn wait(&self, millis: u32) -> bool {
        self.advance(millis);
        !self.flash.is_cut()
    }
}
