//! The Nucleo's board on the host, with the real board's constructors for devices.

#[path = "../../../../boards/nucleo-f429zi/src/board/devices.rs"]
mod devices;

use tockade_abi::boot::Boot;
use tockade_abi::manifest::Manifest;
use tockade_abi::map::{DMA_RAM, STAGING_FLASH, STORAGE_FLASH};
use tockade_abi::settings;
use tockade_capsules_core::{
    Adc, Alarm, Buttons, Console, Launcher, Leds, Rng, Session, Switch, Watchdog,
};
use tockade_capsules_loader::{self as loader, Loader, Port};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_harness::fake::{Entropy, Serial};
use tockade_harness::flash::FakeFlash;
use tockade_harness::{APP_FLASH_WRITE, Clock, Harness, PROCESS_CONTROL, Setup};

use crate::chip::{Unwired, leak};
use crate::wiring::Devices;

pub struct Board {
    manifest: &'static Manifest,
    regions: Regions,
    has_actuators: bool,
    device_command: Option<&'static dyn tockade_exhibit::DeviceCommand>,
}

struct Regions {
    dma: &'static mut [u32],
}

impl Regions {
    fn take_ethernet_ram(&mut self) -> Unwired {
        Unwired
    }
}

impl Board {
    pub fn new(manifest: Manifest) -> Self {
        let dma = vec![0; DMA_RAM.len as usize / 4].leak();
        Self {
            manifest: leak(manifest),
            regions: Regions { dma },
            has_actuators: false,
            device_command: None,
        }
    }

    /// Starts one app, which may use every driver, with the standard capsules and `devices`.
    pub fn boot(self, devices: Devices) -> Harness {
        let (clock, manifest) = (&Clock::default(), self.manifest);
        let flash = &*leak(FakeFlash::new(clock));
        let erased = |bytes: u32| flash.region(&vec![0xFF; bytes as usize]);
        let button = &*leak(switch(Unwired, settings::Button::default()));
        let (region, ledger) = (erased(STORAGE_FLASH.len), leak(Ledger::default()));
        let parts =
            storage::Parts { flash, region, ledger, manifest, button, control: PROCESS_CONTROL };
        let storage = &*leak(Storage::new(parts, Boot::default(), &[]));
        let port = &*leak(Port::new(Serial::new(clock, 256)));
        let staging = erased(STAGING_FLASH.len);
        let parts = loader::Parts {
            flash,
            staging,
            attributes: &[0; _],
            is_allowed: true,
            control: PROCESS_CONTROL,
            flash_write: APP_FLASH_WRITE,
        };

        let standard: [crate::wiring::AnyCapsule; _] = [
            leak(Watchdog::new(Unwired, self.has_actuators)),
            leak(Alarm::default()),
            leak(Loader::new(port, parts)),
            leak(storage),
            leak(Console::new(port.lend(), || panic!("the board was reset"), PROCESS_CONTROL)),
            leak(Leds::new([Unwired; 3])),
            leak(Buttons::new(button, devices.buttons.leak())),
            leak(Adc::new(devices.analog_inputs.leak())),
            leak(Launcher::new(PROCESS_CONTROL)),
            leak(Session::new(manifest)),
            leak(Rng::new(Entropy::default())),
        ];
        let capsules: Vec<_> = standard.into_iter().chain(devices.capsules).collect();
        let setup = Setup::new(clock).capsules(capsules);
        setup.manifest(|own| *own = manifest.clone()).trust("app").apps(&["app"]).boot()
    }
}

fn switch(pin: Unwired, settings: settings::Button) -> Switch<Unwired> {
    Switch::new(pin, settings)
}
