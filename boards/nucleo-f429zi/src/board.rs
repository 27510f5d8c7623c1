//! The Nucleo's own parts, and the drivers that every exhibit has.

mod budget;
mod devices;

use cortex_m::peripheral::SCB;
use heapless::Vec;
use tockade_abi::boot::Boot;
use tockade_abi::manifest::Manifest;
use tockade_abi::{settings, status};
use tockade_capsules_core::{
    Adc, Alarm, Buttons, Console, Launcher, Leds, Rng, Session, Switch, Watchdog,
};
use tockade_capsules_loader::{self as loader, Loader, Port};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_cortex_m::Processor;
use tockade_kernel::{Capsule, Kernel, MAX_CAPSULES, Memory};
use tockade_stm32f4::adc::AnalogPin;
use tockade_stm32f4::clock::Clock;
use tockade_stm32f4::flash::Flash;
use tockade_stm32f4::gpio::{Input, Output, Pin, Pins, Pull, Speed};
use tockade_stm32f4::usart::{Buffers, Uart, Usart};
use tockade_stm32f4::{rcc, rng, watchdog};

use crate::memory::Regions;

const ST_LINK_CLOCK_HZ: u32 = 8_000_000;
pub const CONSOLE_PORT: Uart = Uart::Usart3;
const CONSOLE_BAUD: u32 = 115_200;
const STANDARD_CAPSULES: usize = 11;

pub struct Board {
    processor: Processor,
    watchdog: watchdog::Watchdog,
    /// Whether any device is one that a hung kernel would leave running.
    has_actuators: bool,
    boot: Boot,
    manifest: &'static Manifest,
    regions: Regions,
    console: Usart,
    leds: [Pin; 3],
    user_button: Switch<Input>,
}

impl Board {
    /// The pins that come back include the console's and the Nucleo's own, which `tockade check`
    /// keeps wiring off.
    ///
    /// # Safety
    /// Call it once, straight after reset.
    #[inline(always)]
    pub unsafe fn start() -> (Self, Pins) {
        let watchdog = watchdog::Watchdog::start();
        let boot = crate::last_run::take();
        rcc::start(ST_LINK_CLOCK_HZ);
        // SAFETY: this is the only call. No pin is taken from two sets.
        let (core, regions, [tx, rx], own, pins) = unsafe {
            (
                cortex_m::Peripherals::steal(),
                Regions::take(),
                crate::wiring::console_pins(const { Pins::new() }),
                const { Pins::new() },
                const { Pins::new() },
            )
        };
        let processor = Processor::new(core.SCB, core.MPU);
        let (to_send, received) =
            cortex_m::singleton!(: ([u8; 256], [u8; 1024]) = ([0; _], [0; _]))
                .expect("this runs once");
        let console = Usart::new(CONSOLE_PORT, tx, rx, CONSOLE_BAUD, Buffers { to_send, received });
        let board = Self {
            processor,
            watchdog,
            has_actuators: false,
            boot,
            manifest: Manifest::read(regions.manifest).expect("the image has a manifest"),
            regions,
            console,
            leds: [own.pb0, own.pb7, own.pb14],
            user_button: switch(
                own.pc13,
                settings::Button { active_high: true, ..Default::default() },
            ),
        };
        (board, pins)
    }

    /// Starts the apps, with the standard drivers and `devices`.
    pub fn run<const DEVICES: usize>(
        self,
        buttons: &[&Switch<Input>],
        analog_inputs: &[&AnalogPin],
        devices: &mut [&mut dyn Capsule; DEVICES],
    ) -> ! {
        // The wiring has one capsule for all devices of a kind, so no exhibit comes near this.
        const { assert!(STANDARD_CAPSULES + DEVICES <= MAX_CAPSULES) };
        let Self { processor, boot, manifest, regions, user_button, .. } = self;
        let flash = &Flash::start();
        let ledger = cortex_m::singleton!(: Ledger = Ledger::default()).expect("this runs once");
        let parts = storage::Parts {
            flash,
            region: regions.storage,
            ledger,
            manifest,
            button: &user_button,
        };
        let storage = Storage::new(parts, boot, regions.kernel);
        let port = Port::new(self.console);
        let (staging, attributes, is_allowed) =
            (regions.staging, regions.attributes, manifest.loading != 0);
        let mut loader =
            Loader::new(&port, loader::Parts { flash, staging, attributes, is_allowed });
        let apps_are_whole = !loader.has_commit_to_finish();
        let mut console = Console::new(port.lend(), reset);
        console.report_on(&storage);

        let [green, blue, red] = self.leds;
        let standard: &mut [&mut dyn Capsule; STANDARD_CAPSULES] = &mut [
            // First, so that it is fed before a neighbour stalls on an erase.
            &mut Watchdog::new(self.watchdog, self.has_actuators),
            &mut Alarm::default(),
            &mut loader,
            &mut &storage,
            &mut console,
            &mut Leds::new([led(green), led(blue), led(red)]),
            &mut Buttons::new(&user_button, buttons),
            &mut Adc::new(analog_inputs),
            &mut Launcher::default(),
            &mut Session::new(manifest),
            &mut Rng::new(rng::Rng::start()),
        ];
        let capsules = &mut Vec::<&mut dyn Capsule, MAX_CAPSULES>::new();
        enlist(standard, capsules);
        enlist(devices, capsules);
        run_kernel(
            processor,
            regions.apps,
            manifest,
            regions.status_table,
            capsules,
            apps_are_whole,
        )
    }
}

#[inline(never)]
fn enlist<'c>(some: &'c mut [&mut dyn Capsule], all: &mut Vec<&'c mut dyn Capsule, MAX_CAPSULES>) {
    for capsule in some {
        // `Board::run` is compiled only if there is room.
        all.push(&mut **capsule).ok();
    }
}

/// In a frame of its own, so that the kernel has the stack that it took to build the capsules.
#[inline(never)]
fn run_kernel(
    processor: Processor,
    apps: Memory<'static>,
    manifest: &Manifest,
    status_table: &mut status::Table,
    capsules: &mut [&mut dyn Capsule],
    apps_are_whole: bool,
) -> ! {
    let clock = Clock::start();
    let mut kernel = Kernel::new(processor, &clock, apps, manifest, status_table, capsules);
    if apps_are_whole {
        kernel.system().load_apps();
    }
    kernel.run_for_ever()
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
