//! A networked board with real storage, and the calls that its network app makes.

use std::cell::Cell;
use std::iter;
use std::ops::Deref;
use std::panic::{self, AssertUnwindSafe};

use tockade_abi::boot::Boot;
use tockade_abi::driver::ethernet::{ALLOW_FRAME, MAX_FRAME_BYTES};
use tockade_abi::driver::gallery::{self, Fault, Settings, Status};
use tockade_abi::driver::service::Entry;
use tockade_abi::manifest::{Identity, Manifest, Name, Policy, Role};
use tockade_abi::map::STORAGE_FLASH;
use tockade_abi::status::State;
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, Span, settings};
use tockade_capsules_core::Switch;
use tockade_capsules_gallery::{Gallery, Parts, Tunnel};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_exhibit::{Context, Exhibit};
use tockade_harness::fake::{Entropy, Pin};
use tockade_harness::flash::FakeFlash;
use tockade_harness::{App, Clock, Harness, PROCESS_CONTROL, Setup, Step, Tbf};
use tockade_kernel::{Capsule, Command, Micros, Triggers};
use zerocopy::{FromBytes, FromZeros};

pub const BOARD_ID: [u8; 12] = *b"a unique id.";
pub const MINUTE_MS: u32 = 60_000;

thread_local! {
    pub static IS_SUPPLY_LOW: Cell<bool> = const { Cell::new(false) };
}

/// The gallery borrows this driver's buffer, which a process can share only if the driver exists.
struct Ethernet;

impl Capsule<Exhibit> for Ethernet {
    fn drivers(&self) -> DriverSet {
        Driver::Ethernet.into()
    }
}

/// The harness's kernel takes no time, so this charges for each service.
struct Timed {
    gallery: Gallery<'static>,
    clock: Clock,
    service_time: Micros,
}

impl Capsule<Exhibit> for Timed {
    fn drivers(&self) -> DriverSet {
        self.gallery.drivers()
    }

    fn triggers(&self) -> Triggers {
        self.gallery.triggers()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        self.gallery.command(command, context)
    }

    fn service(&mut self, context: &mut Context) {
        self.clock.skip_to(context.now() + self.service_time);
        self.gallery.service(context);
    }
}

/// What unwinds out of the kernel when it resets the board.
struct Reset;

/// All that lasts while the power is off.
pub struct Cabinet {
    pub settings: Settings,
    pub store: Vec<u8>,
    pub entropy: Entropy,
    pub service_time: Micros,
}

pub struct Board {
    cabinet: Cabinet,
    harness: Harness,
    pub flash: FakeFlash,
    pub network: App,
    pub buffer: Span,
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

pub fn settings() -> Settings {
    let (broker, time_server) = (Name::new("10.0.2.2"), Name::new("pool.ntp.org"));
    Settings { broker, time_server, ..Settings::new_zeroed() }
}

impl Cabinet {
    pub fn new(settings: Settings) -> Self {
        let store = vec![0xFF; STORAGE_FLASH.len as usize];
        Self { settings, store, entropy: Entropy::default(), service_time: Micros(0) }
    }

    pub fn on_with(self, apps: &[&str]) -> Board {
        self.on(|setup| setup.apps(apps))
    }

    pub fn on(mut self, more: impl FnOnce(Setup) -> Setup) -> Board {
        let clock = Clock::default();
        let mut manifest = Manifest::new(Policy::default());
        let [exhibit, node, firmware] = ["Arcade", "main", "0.1.0"].map(Name::new);
        manifest.identity = Identity { exhibit, node, firmware };
        manifest.roles[0] =
            Role { name: Name::new("fire"), driver: Driver::Button.number(), index: 1 };
        let (manifest, flash) = (&*leak(manifest), FakeFlash::new(&clock));
        let parts = storage::Parts {
            flash: leak(flash.clone()),
            region: flash.region(&self.store),
            ledger: leak(Ledger::default()),
            manifest,
            button: leak(Switch::new(Pin::default(), settings::Button::default())),
            control: PROCESS_CONTROL,
        };
        let storage = &*leak(Storage::new(parts, Boot::default(), &[]));
        let parts = Parts {
            settings: leak(self.settings),
            manifest,
            audits: storage,
            preferences: storage,
            tunnel: leak(Tunnel::default()),
            reset: || panic::resume_unwind(Box::new(Reset)),
            is_supply_low: || IS_SUPPLY_LOW.get(),
            control: PROCESS_CONTROL,
        };
        let gallery = Gallery::new(parts, &mut self.entropy);
        let setup = Setup::new(&clock)
            .manifest(|own| own.clone_from(manifest))
            .capsule(storage)
            .capsule(Timed { gallery, clock: clock.clone(), service_time: self.service_time })
            .capsule(Ethernet)
            .policy("menu", Policy { drivers: Driver::Launcher.into(), ..Policy::default() })
            .service_app(Tbf::new("service"))
            .background_app(Tbf::new("network"));
        let harness = more(setup).boot();
        harness.context(|context| context.shared.board_id = BOARD_ID);
        let names: Vec<String> =
            harness.apps(|apps| apps.iter().map(|app| app.name().into()).collect());
        for name in names {
            harness.app(&name).repeat(&[Step::wait_for(Driver::Alarm, 0)]);
        }
        let network = harness.app("network");
        let buffer = network.buffer([0; MAX_FRAME_BYTES]);
        network.allow_read_write(Driver::Ethernet, ALLOW_FRAME, buffer);
        Board { cabinet: self, harness, flash, network, buffer }
    }
}

impl Board {
    /// An app named `menu` is a launcher.
    pub fn new(apps: &[&str]) -> Self {
        Self::with(settings(), |setup| setup.apps(apps))
    }

    pub fn with(settings: Settings, more: impl FnOnce(Setup) -> Setup) -> Self {
        Cabinet::new(settings).on(more)
    }

    pub fn off(self) -> Cabinet {
        Cabinet { store: self.flash.mirror(0), ..self.cabinet }
    }

    pub fn resets_within(&self, limit_ms: u32) -> bool {
        match panic::catch_unwind(AssertUnwindSafe(|| self.advance(limit_ms))) {
            Ok(()) => false,
            Err(cause) if cause.is::<Reset>() => true,
            Err(cause) => panic::resume_unwind(cause),
        }
    }

    /// Apps wait between calls, so that hours pass quickly. This has one ready for a call.
    pub fn awake(&self, app: &str) -> App {
        let app = self.app(app);
        let id = app.id();
        if app.status().state == State::Yielded {
            self.context(|context| context.upcall(id, Driver::Alarm, 0, [0; 3]));
        }
        app
    }

    pub fn call(&self, number: u32, argument: u32) -> Result<Reply, ErrorCode> {
        self.awake("network").command(Driver::Gallery, number, argument, 0)
    }

    /// What the last call left in the buffer.
    pub fn answer<T: FromBytes>(&self) -> T {
        T::read_from_prefix(&self.awake("network").read(self.buffer)).unwrap().0
    }

    pub fn status(&self) -> Status {
        self.call(gallery::STATUS, 0).unwrap();
        self.answer()
    }

    /// One sweep, and the error that ended it.
    pub fn entries(&self) -> (Vec<Entry>, ErrorCode) {
        let (mut entries, mut place) = (Vec::new(), 0);
        loop {
            match self.call(gallery::ENTRY, place) {
                Ok(Reply::One(at)) => place = at + 1,
                other => return (entries, other.unwrap_err()),
            }
            entries.push(self.answer());
        }
    }

    pub fn faults(&self) -> Vec<String> {
        let mut numbers = 0..;
        let next = || {
            let reply = self.call(gallery::FAULT, numbers.next()?);
            assert!(matches!(reply, Ok(Reply::Done) | Err(ErrorCode::Invalid)), "{reply:?}");
            let Fault { device, problem } = reply.ok().map(|_| self.answer())?;
            let problem = str::from_utf8(&problem).unwrap().trim_end_matches('\0');
            Some(format!("{}: {problem}", device.as_str()))
        };
        iter::from_fn(next).collect()
    }

    pub fn start(&self, app: &str) {
        let index = self.app(app).index();
        self.supervisor(|supervisor| supervisor.boot(index)).unwrap();
    }
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
