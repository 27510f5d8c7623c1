//! The Nucleo's own parts, and the drivers that every exhibit has.

mod devices;
#[cfg(feature = "networked")]
mod network;

use cortex_m::peripheral::SCB;
use heapless::Vec;
use tockade_abi::driver::NETWORK_DRIVERS;
use tockade_abi::manifest::Manifest;
use tockade_abi::{settings, status};
use tockade_capsules_core::{
    Adc, Alarm, Buttons, Console, Launcher, Leds, Rng, Session, Switch, Timekeeper, Watchdog,
};
use tockade_capsules_loader::{self as loader, Loader, Port};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_cortex_m::Processor;
use tockade_exhibit::{DeviceCommand, Exhibit, Supervisor};
use tockade_kernel::{AppFlashWrite, Capsule, CapsuleEntry, Kernel, Memory, ProcessControl};
use tockade_stm32f4::adc::AnalogPin;
use tockade_stm32f4::clock::Clock;
use tockade_stm32f4::flash::Flash;
use tockade_stm32f4::gpio::{Input, Output, Pin, Pull, Speed};
use tockade_stm32f4::rtc::Rtc;
use tockade_stm32f4::usart::{Buffers, Uart, Usart};
use tockade_stm32f4::{FLASH_INTERRUPTS, identity, rcc, rng, watchdog};

use crate::last_run::LastRun;
use crate::memory::Regions;
use crate::wiring::DEVICE_CAPSULES;

const ST_LINK_CLOCK_HZ: u32 = 8_000_000;
pub const CONSOLE_PORT: Uart = Uart::Usart3;
const CONSOLE_BAUD: u32 = 115_200;
const STANDARD_CAPSULES: usize = 12;
const CAPSULES: usize = STANDARD_CAPSULES + DEVICE_CAPSULES + cfg!(feature = "networked") as usize;

// SAFETY: this is the board, and it hands these only to the capsules below that need them.
const PROCESS_CONTROL: ProcessControl = unsafe { ProcessControl::new() };
// SAFETY: as above.
const APP_FLASH_WRITE: AppFlashWrite = unsafe { AppFlashWrite::new() };

type Capsules<'c> = Vec<CapsuleEntry<'c, Exhibit>, CAPSULES>;

pub struct Board {
    processor: Processor,
    watchdog: watchdog::Watchdog,
    /// Whether any device is one that a hung kernel would leave running.
    has_actuators: bool,
    last_run: LastRun,
    manifest: &'static Manifest,
    regions: Regions,
    console: Usart,
    leds: [Pin; 3],
    user_button: Switch<Input>,
    device_command: Option<&'static dyn DeviceCommand>,
}

impl Board {
    /// Starts the clocks and the console. The wiring passes in the pins of the Nucleo's own parts,
    /// from the same `Pins` as the devices' pins, so using any pin twice does not compile.
    pub fn start([tx, rx]: [Pin; 2], leds: [Pin; 3], user_button: Pin) -> Self {
        let watchdog = watchdog::Watchdog::start();
        let core = cortex_m::Peripherals::take().expect("this runs once");
        // SAFETY: this is the only call, and the line above does not let it be reached twice.
        let regions = unsafe { Regions::take() };
        let last_run = LastRun::take();
        rcc::start(ST_LINK_CLOCK_HZ);
        let processor = Processor::new(core.SCB, core.MPU, &regions.apps.flash);
        let (to_send, received) =
            cortex_m::singleton!(: ([u8; 256], [u8; 1024]) = ([0; _], [0; _]))
                .expect("this runs once");
        let console = Usart::new(CONSOLE_PORT, tx, rx, CONSOLE_BAUD, Buffers { to_send, received });
        Self {
            processor,
            watchdog,
            has_actuators: false,
            last_run,
            manifest: Manifest::read(regions.manifest).expect("the image has a manifest"),
            regions,
            console,
            leds,
            device_command: None,
            user_button: switch(
                user_button,
                settings::Button { active_high: true, ..Default::default() },
            ),
        }
    }

    /// Starts the apps, with the standard drivers and `devices`.
    pub fn run(
        self,
        buttons: &[&Switch<Input>],
        analog_inputs: &[&AnalogPin],
        devices: [&mut dyn Capsule<Exhibit>; DEVICE_CAPSULES],
    ) -> ! {
        let Self { processor, last_run, manifest, regions, user_button, .. } = self;
        #[cfg(feature = "networked")]
        let (mut network, regions) = network::Network::new(regions);
        let flash = &Flash::start();
        let ledger = cortex_m::singleton!(: Ledger = Ledger::default()).expect("this runs once");
        let parts = storage::Parts {
            flash,
            region: regions.storage,
            ledger,
            manifest,
            button: &user_button,
            control: PROCESS_CONTROL,
        };
        let storage = Storage::new(parts, last_run.for_audits(), regions.kernel);
        let port = out_of_line(|| Port::new(self.console));
        let parts = loader::Parts {
            flash,
            staging: regions.staging,
            attributes: regions.attributes,
            is_allowed: manifest.loading != 0,
            control: PROCESS_CONTROL,
            flash_write: APP_FLASH_WRITE,
        };
        let line = &port;
        #[cfg(feature = "networked")]
        let tunnel = &*network.keep(tockade_capsules_gallery::Tunnel::default);
        #[cfg(feature = "networked")]
        let line = &tunnel.beside(line);
        #[cfg(feature = "networked")]
        let loader = network.keep(|| Loader::new(line, parts));
        #[cfg(not(feature = "networked"))]
        let loader = &mut out_of_line(|| Loader::new(line, parts));
        loader.serve_backups_of(&storage);
        let apps_are_whole = !loader.has_commit_to_finish();
        let mut console = out_of_line(|| Console::new(port.lend(), reset, PROCESS_CONTROL));
        console.report_on(&storage);
        console.test_with(&last_run);
        if let Some(command) = self.device_command {
            console.add_command(command);
        }

        #[allow(unused_mut, reason = "only a networked node draws on it here")]
        let mut entropy = rng::Rng::start();
        #[cfg(feature = "networked")]
        let gallery = network.gallery(manifest, &storage, tunnel, &mut entropy);

        let [green, blue, red] = self.leds;
        let standard: [&mut dyn Capsule<Exhibit>; STANDARD_CAPSULES] = [
            // The watchdog is first, so that it is fed before another capsule stalls on an erase.
            &mut Watchdog::new(self.watchdog, self.has_actuators),
            &mut Alarm::default(),
            // This is before storage, which dates a crash of the kernel at its first service.
            &mut Timekeeper::new(Rtc::start()),
            loader,
            &mut &storage,
            &mut console,
            &mut Leds::new([led(green), led(blue), led(red)]),
            &mut Buttons::new(&user_button, buttons),
            &mut Adc::new(analog_inputs),
            &mut Launcher::new(PROCESS_CONTROL),
            &mut Session::new(manifest),
            &mut Rng::new(entropy),
        ];
        let mut capsules = Capsules::new();
        // Only the standard capsules have the console's port and the flash, and no other interrupt
        // is theirs.
        let own = CONSOLE_PORT.interrupts() | FLASH_INTERRUPTS;
        capsules.extend(standard.map(|capsule| CapsuleEntry::new(capsule, own)));
        // The cast shortens each device's lifetime to that of the standard capsules.
        capsules.extend(devices.map(|it| CapsuleEntry::new(it as &mut dyn Capsule<_>, !own)));
        #[cfg(feature = "networked")]
        capsules.extend([CapsuleEntry::new(gallery, own)]);
        run_kernel(
            processor,
            regions.apps,
            manifest,
            regions.status_table,
            &mut capsules,
            apps_are_whole,
            #[cfg(feature = "networked")]
            network.keep(Default::default),
        )
    }
}

/// This is kept out of line to save stack. The kernel's tables are then built after the capsules'
/// constructors have returned, in the stack that those used.
#[inline(never)]
fn run_kernel(
    processor: Processor,
    memory: Memory,
    manifest: &'static Manifest,
    status_table: &'static mut status::Table,
    capsules: &mut Capsules,
    apps_are_whole: bool,
    #[cfg(feature = "networked")] troubles: &'static mut tockade_exhibit::Troubles,
) -> ! {
    let clock = &*cortex_m::singleton!(: Clock = Clock::start()).expect("this runs once");
    let mut kernel = out_of_line(|| {
        let exhibit = Exhibit::new(manifest, clock, PROCESS_CONTROL);
        Kernel::new(processor, clock, memory, status_table, exhibit, capsules)
    });
    kernel.context().shared.board_id = identity::unique_id();
    #[cfg(feature = "networked")]
    kernel.context().shared.list_troubles_in(troubles);
    let mut supervisor = Supervisor::new(kernel.context(), PROCESS_CONTROL);
    supervisor.start_background_app(NETWORK_DRIVERS);
    if apps_are_whole {
        supervisor.load_apps();
    }
    kernel.run_for_ever()
}

/// The copies that building a large value makes are then gone from the stack afterwards. In a
/// function that never returns they would stay, and their number changes with the optimiser's luck.
#[inline(never)]
fn out_of_line<T>(build: impl FnOnce() -> T) -> T {
    build()
}

fn led(pin: Pin) -> Output {
    pin.into_output(false, Speed::UpTo2Mhz)
}

pub fn reset() -> ! {
    tockade_stm32f4::make_safe();
    SCB::sys_reset()
}

fn switch(pin: Pin, settings: settings::Button) -> Switch<Input> {
    Switch::new(pin.into_input(if settings.active_high { Pull::Down } else { Pull::Up }), settings)
}
