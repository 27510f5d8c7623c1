//! A networked board. The test plays its network app, which acts only when it has an upcall.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ops::Deref;
use std::time::Duration;

use tockade_abi::boot::Boot;
use tockade_abi::driver::ethernet::{self, ALLOW_FRAME, MAX_FRAME_BYTES};
use tockade_abi::driver::gallery::{self, Settings};
use tockade_abi::manifest::{Manifest, Policy};
use tockade_abi::map::{APP_FLASH, APP_RAM, ATTRIBUTES_FLASH, SLOTS, STAGING_FLASH, STORAGE_FLASH};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply, Span, settings, tbf};
use tockade_capsules_core::{Console, Switch};
use tockade_capsules_gallery::{self as capsule, Gallery, Tunnel};
use tockade_capsules_loader::{self as loader, Loader, Port};
use tockade_capsules_storage::{self as storage, Ledger, Storage};
use tockade_exhibit::Exhibit;
use tockade_gallery_wire::command::{Action, BoardId, Command, SIGNATURE_BYTES, Verdict};
use tockade_gallery_wire::message::{Outcome, State, Status};
use tockade_harness::fake::{Entropy, Pin, Serial};
use tockade_harness::flash::FakeFlash;
use tockade_harness::{APP_FLASH_WRITE, App, Clock, Harness, PROCESS_CONTROL, Setup, Tbf};
use tockade_hil::Entropy as _;
use tockade_kernel::Capsule;
use tockade_loader::{Backup, Cable, Change};
use tockade_remote::{Heard, Key};
use zerocopy::{FromBytes, FromZeros};

pub const BOARD_ID: BoardId = *b"a unique id.";
const SHA_256_FOOTER_BYTES: u32 = 40;
static ATTRIBUTES: [u8; ATTRIBUTES_FLASH.len as usize] = [0xFF; _];

pub fn key() -> Key {
    Key::from_secret([1; 32])
}

/// Four pages. The last is mostly `filler`, which tells one version from another.
pub fn game(name: &str, slot: usize, filler: u8) -> Vec<u8> {
    let tbf = Tbf { footer_bytes: SHA_256_FOOTER_BYTES, ..Tbf::new(name) };
    let ram = APP_RAM.start + 4096 * slot as u32;
    let mut bytes = tbf.with_ram(3000).fixed_at(SLOTS[slot].flash.start, ram).bytes();
    bytes[1536..2000].fill(filler);
    Tbf::hash(&mut bytes, SHA_256_FOOTER_BYTES as usize);
    bytes
}

pub fn install(tbf: &[u8]) -> Change {
    Change::Install(tockade_loader::App::from_tbf(tbf).unwrap())
}

pub fn action_of(signed: &[u8]) -> Option<Action<'_>> {
    Some(Command::decode(&signed[..signed.len() - SIGNATURE_BYTES])?.action)
}

pub fn offset_of(slot: usize) -> usize {
    (SLOTS[slot].flash.start - APP_FLASH.start) as usize
}

/// All that a board keeps while it is off.
#[derive(Clone)]
pub struct Chip {
    pub store: Vec<u8>,
    pub staging: Vec<u8>,
    pub apps: Vec<u8>,
    pub key: [u8; 32],
    pub is_loading_allowed: bool,
    /// Makes each boot's tickets differ.
    pub boots: usize,
}

impl Chip {
    /// Each app is in the slot of its number.
    pub fn with(games: &[(usize, &[u8])]) -> Self {
        let mut apps = Vec::new();
        for &(slot, game) in games {
            if let gap @ 1.. = offset_of(slot) - apps.len() {
                apps.extend(tbf::padding(gap as u32));
                apps.resize(offset_of(slot), 0xFF);
            }
            apps.extend(game);
        }
        apps.resize(APP_FLASH.len as usize, 0xFF);
        let [store, staging] = [STORAGE_FLASH, STAGING_FLASH].map(|it| vec![0xFF; it.len as usize]);
        Self { store, staging, apps, key: key().public(), is_loading_allowed: true, boots: 0 }
    }

    /// It has `snake` in slot 1 and `maze` in slot 4, so a game in each sector.
    pub fn arcade() -> Self {
        Self::with(&[(1, &game("snake", 1, 0x11)), (4, &game("maze", 4, 0x22))])
    }
}

/// The gallery borrows this driver's buffer and upcall, which exist only if the driver does.
struct Ethernet;

impl Capsule<Exhibit> for Ethernet {
    fn drivers(&self) -> DriverSet {
        Driver::Ethernet.into()
    }
}

pub struct Board {
    harness: Harness,
    pub serial: Serial,
    pub flash: FakeFlash,
    at_boot: Chip,
    network_app: App,
    buffer: Span,
    /// The first is with the gate.
    commands: RefCell<VecDeque<Vec<u8>>>,
    is_about_to_restart: Cell<bool>,
}

impl Deref for Board {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl Board {
    pub fn boot(chip: Chip) -> Self {
        let clock = Clock::default();
        let (serial, flash) = (Serial::new(&clock, 256), FakeFlash::new(&clock));
        let manifest = &*leak(Manifest::new(Policy::default()));
        let parts = storage::Parts {
            flash: leak(flash.clone()),
            region: flash.region(&chip.store),
            ledger: leak(Ledger::default()),
            manifest,
            button: leak(Switch::new(Pin::default(), settings::Button::default())),
            control: PROCESS_CONTROL,
        };
        let storage = &*leak(Storage::new(parts, Boot::default(), &[]));
        let parts = loader::Parts {
            flash: leak(flash.clone()),
            staging: flash.region(&chip.staging),
            attributes: &ATTRIBUTES,
            is_allowed: chip.is_loading_allowed,
            control: PROCESS_CONTROL,
            flash_write: APP_FLASH_WRITE,
        };
        let (port, tunnel) = (&*leak(Port::new(serial.clone())), &*leak(Tunnel::default()));
        let mut loader = Loader::new(leak(tunnel.beside(port)), parts);
        loader.serve_backups_of(storage);
        let are_apps_whole = !loader.has_commit_to_finish();

        let mut entropy = Entropy::default();
        (0..2 * chip.boots).for_each(|_| _ = entropy.take_word());
        let reset = || panic!("the test must restart the board first");
        let parts = capsule::Parts {
            settings: leak(Settings { key: chip.key, ..Settings::new_zeroed() }),
            manifest,
            audits: storage,
            preferences: storage,
            reset,
            is_supply_low: || false,
            tunnel,
            control: PROCESS_CONTROL,
        };
        let gallery = Gallery::new(parts, &mut entropy);
        let harness = Setup::new(&clock)
            .capsule(loader)
            .capsule(storage)
            .capsule(Console::new(port.lend(), reset, PROCESS_CONTROL))
            .capsule(gallery)
            .capsule(Ethernet)
            .service_app(Tbf::new("service"))
            .background_app(Tbf::new("network"))
            .boot_on(flash.region(&chip.apps));
        harness.context(|context| context.shared.board_id = BOARD_ID);
        if are_apps_whole {
            harness.supervisor(|supervisor| supervisor.load_apps());
        }
        let network_app = harness.app("network");
        let buffer = network_app.buffer([0; MAX_FRAME_BYTES]);
        network_app.allow_read_write(Driver::Ethernet, ALLOW_FRAME, buffer);
        network_app.subscribe(Driver::Ethernet, ethernet::UPCALL_NEWS);
        let (commands, is_about_to_restart) = Default::default();
        Self {
            harness,
            serial,
            flash,
            at_boot: chip,
            network_app,
            buffer,
            commands,
            is_about_to_restart,
        }
    }

    pub fn chip(&self) -> Chip {
        let [store, staging, apps] = [0, 1, 2].map(|nth| self.flash.mirror(nth));
        Chip { store, staging, apps, boots: self.at_boot.boots + 1, ..self.at_boot }
    }

    pub fn app_flash(&self) -> Vec<u8> {
        self.flash.mirror(2)
    }

    /// Read straight from flash, and not through the loader.
    pub fn contents(&self) -> Backup {
        Backup::of_flash(String::new(), &self.app_flash(), &self.flash.mirror(0)).unwrap().0
    }

    pub fn installed(&self) -> Vec<String> {
        self.apps(|apps| {
            apps.iter().filter(|app| app.is_installed()).map(|app| app.name().into()).collect()
        })
    }

    pub fn is_loading(&self) -> bool {
        self.context(|context| context.shared.is_loading())
    }

    pub fn is_about_to_restart(&self) -> bool {
        self.is_about_to_restart.get()
    }

    pub fn uptime(&self) -> Duration {
        Duration::from_micros(self.harness.now().0)
    }
}

/// The network app.
impl Board {
    pub fn submit(&self, command: Vec<u8>) {
        self.commands.borrow_mut().push_back(command);
        if self.commands.borrow().len() == 1 {
            self.submit_first();
        }
    }

    /// Lets a little time pass, and returns what the board publishes.
    pub fn run(&self) -> Vec<Heard> {
        self.advance(10);
        if self.network_app.take_upcalls().is_empty() {
            return Vec::new();
        }
        let mut messages = Vec::new();
        if !self.commands.borrow().is_empty()
            && self.call(gallery::OUTCOME, gallery::LATEST).is_ok()
        {
            let gallery::Outcome { command, ticket, verdict } = self.answer();
            messages.push(Heard::Outcome(Outcome {
                command: hex::encode(command),
                verdict: Verdict::ALL[verdict as usize],
                ticket: hex::encode(ticket),
            }));
            let signed = self.commands.borrow_mut().pop_front().unwrap();
            if verdict == Verdict::Done as u32 && action_of(&signed) == Some(Action::Restart) {
                self.is_about_to_restart.set(true);
            }
            self.submit_first();
        }
        while let Reply::One(len @ 1..) = self.call(gallery::LOADER_REPLY, 0).unwrap() {
            messages.push(Heard::Loader(self.network_app.read(Span::new(self.buffer.start, len))));
        }
        messages
    }

    pub fn status(&self) -> Status<String> {
        self.call(gallery::STATUS, 0).unwrap();
        let status: gallery::Status = self.answer();
        let (exhibit, node, firmware, address) = Default::default();
        Status {
            exhibit,
            node,
            firmware,
            address,
            state: State::Awake,
            app: None,
            visitor_playing: status.visitor_playing == 1,
            time: None,
            uptime_s: status.uptime_s,
            volume_percent: status.volume_percent,
            brightness_percent: status.brightness_percent,
            key: Some(hex::encode(self.at_boot.key)),
            ticket: hex::encode(status.ticket),
        }
    }

    fn submit_first(&self) {
        if let Some(command) = self.commands.borrow().front() {
            self.network_app.write(self.buffer.start, command);
            self.call(gallery::SUBMIT, command.len() as u32).unwrap();
        }
    }

    fn call(&self, number: u32, argument: u32) -> Result<Reply, ErrorCode> {
        self.network_app.command(Driver::Gallery, number, argument, 0)
    }

    fn answer<T: FromBytes>(&self) -> T {
        T::read_from_prefix(&self.network_app.read(self.buffer)).unwrap().0
    }
}

impl Cable for &Board {
    fn send(&mut self, bytes: &[u8]) -> Result<(), tockade_loader::Error> {
        self.serial.type_in(bytes);
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> Result<Vec<u8>, tockade_loader::Error> {
        self.advance(5);
        Ok(self.serial.take_output())
    }

    fn now(&self) -> Duration {
        self.uptime()
    }

    fn patience(&self) -> Duration {
        Duration::from_secs(20)
    }
}

fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}
