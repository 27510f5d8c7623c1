//! A board with storage, a console and buttons, and its drivers as an app's library has them.

use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};
use std::task::Poll;

use tockade_abi::boot::{Boot, Cause};
use tockade_abi::driver::key_value::{self, ALLOW_FOUND, ALLOW_KEY, ALLOW_VALUE, UPCALL_DONE};
use tockade_abi::driver::service::Entry;
use tockade_abi::manifest::{Manifest, Name, Policy, Restart, Role};
use tockade_abi::map::STORAGE_FLASH;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, Span, settings};
use tockade_capsules_core::{Buttons, Console, Switch};
use tockade_capsules_extra::coin::CoinAcceptor;
use tockade_capsules_storage::{Ledger, Parts, Storage};
use tockade_exhibit::Audits;
use tockade_harness::fake::{Pin, Serial};
use tockade_harness::flash::FakeFlash;
use tockade_harness::{App, Clock, Harness, Setup, Tbf};
use tockade_kernel::{Fault, FaultKind};

pub const KERNEL: &[u8] = b"the kernel's flash";
pub const MINUTE_MS: u32 = 60_000;

/// All that lasts while the power is off, and why it comes back.
#[derive(Clone)]
pub struct Cabinet {
    pub flash: Vec<u8>,
    pub apps: Vec<Tbf>,
    pub devices: Vec<(&'static str, Driver, u32)>,
    pub boot: Boot,
    /// It costs a poll every 4 ms, which tests of days do without.
    pub has_buttons: bool,
    pub more_capsules: fn(Setup) -> Setup,
}

impl Cabinet {
    pub fn new(apps: &[&str]) -> Self {
        let devices =
            [("fire", Driver::Button, 1), ("gate", Driver::Servo, 0), ("x", Driver::Adc, 0)];
        let flash = vec![0xFF; STORAGE_FLASH.len as usize];
        Self {
            flash,
            apps: Vec::new(),
            devices: devices.into(),
            boot: Boot::default(),
            has_buttons: false,
            more_capsules: |setup| setup,
        }
        .with(apps)
    }

    pub fn with(self, apps: &[&str]) -> Self {
        Self { apps: apps.iter().map(|name| Tbf::new(name).with_ram(7 * 1024)).collect(), ..self }
    }

    pub fn because(self, cause: Cause, pc: u32) -> Self {
        Self { boot: Boot { cause, pc }, ..self }
    }

    pub fn on(self) -> Board {
        let clock = Clock::default();
        let (flash, serial, blue) =
            (FakeFlash::new(&clock), Serial::new(&clock, 256), Pin::default());
        let mut manifest = Manifest::new(Policy::default());
        for (role, &(name, driver, index)) in manifest.roles.iter_mut().zip(&self.devices) {
            *role = Role { name: Name::new(name), driver: driver.number(), index };
        }
        for (item, role) in manifest.menu.iter_mut().zip(manifest.roles) {
            item.role = role;
        }
        let active_high = settings::Button { active_high: true, ..Default::default() };
        let button = &*leak(Switch::new(blue.clone(), active_high));
        let parts = Parts {
            flash: leak(flash.clone()),
            region: flash.region(&self.flash),
            ledger: leak(Ledger::default()),
            manifest: leak(manifest),
            button,
            control: tockade_harness::PROCESS_CONTROL,
        };
        let storage = &*leak(Storage::new(parts, self.boot, KERNEL));
        let reset = || panic::resume_unwind(Box::new(Reset));
        let mut console = Console::new(serial.clone(), reset, tockade_harness::PROCESS_CONTROL);
        console.report_on(storage);

        let drivers = DriverSet::only(Driver::Launcher);
        let mut setup = (self.more_capsules)(Setup::new(&clock))
            .capsule(console)
            .capsule(storage)
            .service_app(Tbf::new("service"))
            .policy("launcher", Policy { drivers, ..Policy::default() });
        let names = self.apps.iter().map(|app| str::from_utf8(&app.name).unwrap());
        for name in names.filter(|name| name.starts_with("fragile")) {
            setup = setup.policy(name, Policy { restart: Restart::Always, ..Policy::default() });
        }
        if self.has_buttons {
            setup = setup.capsule(Buttons::new(button, &[]));
        }
        let slot = Pin::default();
        if self.devices.iter().any(|&(_, driver, _)| driver == Driver::Coin) {
            let settings = settings::Coin { pulses_per_credit: 2, active_high: true };
            let policy = Policy { drivers: Driver::Coin.into(), ..Policy::default() };
            setup = setup.capsule(CoinAcceptor::new(slot.clone(), settings)).policy("game", policy);
        }
        let harness = self.apps.iter().cloned().fold(setup, Setup::app).boot();
        harness.advance(1);
        Board { cabinet: self, harness, storage, flash, serial, blue, slot }
    }
}

/// What unwinds out of the kernel when the console resets the board.
struct Reset;

pub struct Board {
    cabinet: Cabinet,
    harness: Harness,
    storage: &'static Storage<'static>,
    pub flash: FakeFlash,
    pub serial: Serial,
    pub blue: Pin,
    pub slot: Pin,
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl Board {
    /// At the breaker.
    pub fn off(self) -> Cabinet {
        assert_eq!(self.flash.stalls(), 0, "the CPU waited for an erase");
        Cabinet { flash: self.flash.mirror(0), boot: Boot::default(), ..self.cabinet }
    }

    /// Types `reset`, which must take effect within `limit_ms`.
    #[track_caller]
    pub fn reset_within(self, limit_ms: u32) -> Cabinet {
        self.serial.type_in("reset\r");
        let unwound = panic::catch_unwind(AssertUnwindSafe(|| self.advance(limit_ms)));
        assert!(unwound.is_err_and(|cause| cause.is::<Reset>()), "the board did not reset");
        self.off().because(Cause::Requested, 0)
    }

    pub fn entries(&self, kind: u16) -> Vec<Entry> {
        let mut place = 0;
        let all = std::iter::from_fn(|| {
            let found = self.context(|context| self.storage.entry_from(place, context));
            let Poll::Ready(Some((at, entry))) = found else { return None };
            place = at + 1;
            Some(entry)
        });
        all.filter(|entry| entry.kind == kind).collect()
    }

    #[track_caller]
    pub fn entry(&self, kind: u16, name: &str) -> Entry {
        self.entries(kind).into_iter().find(|entry| entry.name.as_str() == name).unwrap()
    }

    pub fn type_in(&self, keys: &str) -> String {
        self.serial.take_text();
        self.serial.type_in(keys);
        self.advance(500);
        self.serial.take_text()
    }

    /// Each crash is at another address, so none is a repeat of the last.
    pub fn crash_storm(&self, app: &str, crashes: u32) {
        let index = self.app(app).index();
        for address in 0..crashes {
            let fault = Fault { kind: FaultKind::DataAccess, address: Some(address) };
            self.supervisor(|supervisor| {
                supervisor.boot(index).ok();
                supervisor.fault(index, fault).unwrap();
            });
            self.advance(110);
        }
    }

    pub fn values(&self, app: &str) -> Values {
        let app = self.app(app);
        Values { buffers: [(); 3].map(|()| app.buffer([0; 300])), app }
    }
}

/// Makes the calls that libtock-rs and libtock-c do, in their order.
pub struct Values {
    pub app: App,
    buffers: [Span; 3],
}

impl Values {
    pub fn begin(&self, command: u32, key: &[u8], value: &[u8]) -> Result<Reply, ErrorCode> {
        for (slot, bytes) in [(ALLOW_KEY, key), (ALLOW_VALUE, value)] {
            let start = self.buffers[slot as usize].start;
            self.app.write(start, bytes);
            self.app.allow_read_only(Driver::KeyValue, slot, Span::new(start, bytes.len() as u32));
        }
        self.app.command(Driver::KeyValue, command, 0, 0)
    }

    pub fn finish(&self) -> (Result<(), ErrorCode>, u32) {
        let [status, len, _] = self.app.wait_for(Driver::KeyValue, UPCALL_DONE);
        (if status == 0 { Ok(()) } else { Err(ErrorCode::from_number(status).unwrap()) }, len)
    }

    pub fn run(
        &self,
        command: u32,
        key: impl AsRef<[u8]>,
        value: impl AsRef<[u8]>,
    ) -> Result<(), ErrorCode> {
        self.begin(command, key.as_ref(), value.as_ref())?;
        self.finish().0
    }

    pub fn set(&self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<(), ErrorCode> {
        self.run(key_value::SET, key, value)
    }

    /// The status, the length that is reported, and what is in a buffer of `room` bytes.
    pub fn get_into(
        &self,
        key: impl AsRef<[u8]>,
        room: u32,
    ) -> (Result<(), ErrorCode>, u32, Vec<u8>) {
        let buffer = Span::new(self.buffers[2].start, room);
        self.app.allow_read_write(Driver::KeyValue, ALLOW_FOUND, buffer);
        self.begin(key_value::GET, key.as_ref(), &[]).unwrap();
        let (status, len) = self.finish();
        (status, len, self.app.read(Span { len: len.min(room), ..buffer }))
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Result<Vec<u8>, ErrorCode> {
        let (status, _, value) = self.get_into(key, 256);
        status.map(|()| value)
    }
}

/// The cabinet with its store so nearly full that a few writes will need a move.
pub fn nearly_full(mut cabinet: Cabinet, moves_before: u32) -> Cabinet {
    change_store(&mut cabinet, |store| {
        // A half is full at 127 of these, of which a move leaves one.
        for _ in 0..126 * (moves_before + 1) {
            while store.state() == tockade_store::State::Full {
                store.make_room();
            }
            store.put(&[0x7F], Some(&[0; 503])).unwrap();
        }
    });
    cabinet
}

/// As another release might.
pub fn change_store<R>(
    cabinet: &mut Cabinet,
    change: impl FnOnce(&mut tockade_store::Store) -> R,
) -> R {
    let flash = FakeFlash::new(&Clock::default());
    change(&mut tockade_store::Store::mount(&flash, &mut cabinet.flash))
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
