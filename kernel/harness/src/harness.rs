//! Boots a kernel, and lets time pass in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::iter;
use std::rc::Rc;

use tockade_abi::driver::NETWORK_DRIVERS;
use tockade_abi::manifest::{Manifest, Name, NamedPolicy, Policy, Restart};
use tockade_abi::map::{APP_FLASH, APP_RAM, NETWORK_SLOT, SERVICE_SLOT};
use tockade_abi::{DriverSet, Span, status, tbf};
use tockade_exhibit::{Apps, Context, Exhibit, Supervisor, Troubles};
use tockade_kernel::{
    Capsule, CapsuleEntry, Flash, Instant, Interrupts, Kernel, Memory, Micros, Ram, Region,
};
use zerocopy::FromZeros;

use crate::cpu::{FakeCpu, Stage};
use crate::{App, Clock, PROCESS_CONTROL, Tbf};

/// Far more rounds of the main loop than anything needs at one instant.
const MOST_STEPS_PER_INSTANT: u32 = 10_000;

/// A board before it is switched on.
pub struct Setup {
    clock: Clock,
    flash: Vec<u8>,
    service_flash: Vec<u8>,
    background_flash: Vec<u8>,
    manifest: Manifest,
    capsules: Vec<(&'static mut dyn Capsule<Exhibit>, Interrupts)>,
    has_runtime: bool,
    reserved_ram: Option<Span>,
}

impl Setup {
    pub fn new(clock: &Clock) -> Self {
        Self {
            clock: clock.clone(),
            flash: Vec::new(),
            service_flash: Vec::new(),
            background_flash: Vec::new(),
            manifest: Manifest::new(Policy::default()),
            capsules: Vec::new(),
            has_runtime: true,
            reserved_ram: None,
        }
    }

    pub fn capsule(self, capsule: impl Capsule<Exhibit> + 'static) -> Self {
        self.capsule_on(Interrupts::ALL, capsule)
    }

    /// Adds a capsule that no other interrupts concern.
    pub fn capsule_on(mut self, own: Interrupts, capsule: impl Capsule<Exhibit> + 'static) -> Self {
        self.capsules.push((leak(capsule), own));
        self
    }

    pub fn capsules(mut self, capsules: Vec<&'static mut dyn Capsule<Exhibit>>) -> Self {
        self.capsules.extend(capsules.into_iter().map(|capsule| (capsule, Interrupts::ALL)));
        self
    }

    /// Goes after the last, with padding if it was linked for somewhere further on.
    pub fn app(mut self, app: Tbf) -> Self {
        let next = APP_FLASH.start + self.flash.len() as u32;
        if let Some(gap @ 1..) = app.fixed_addresses.and_then(|(_, flash)| flash.checked_sub(next))
        {
            let padding = tbf::padding(gap).into_iter().chain(iter::repeat(0xFF));
            self.flash.extend(padding.take(gap as usize));
        }
        self.flash(&app.bytes())
    }

    pub fn apps(self, names: &[&str]) -> Self {
        names.iter().fold(self, |setup, name| setup.app(Tbf::new(name)))
    }

    /// Appends any bytes at all to app flash.
    pub fn flash(mut self, bytes: &[u8]) -> Self {
        self.flash.extend(bytes);
        self
    }

    pub fn policy(mut self, app: &str, policy: Policy) -> Self {
        let unused = self.manifest.apps.iter_mut().find(|entry| entry.name.as_str().is_empty());
        *unused.expect("the manifest has room") =
            NamedPolicy { name: Name::new(app), policy: policy.into() };
        self
    }

    /// Lets the app use every driver, and restarts it after any fault.
    pub fn trust(self, app: &str) -> Self {
        self.policy(app, Policy { drivers: DriverSet::all(), restart: Restart::Always })
    }

    pub fn foreground_at(mut self, address: u32) -> Self {
        self.manifest.foreground_address = address;
        self
    }

    /// Leaves each process as the kernel starts it. Otherwise its first call raises its break.
    pub fn without_runtime(self) -> Self {
        Self { has_runtime: false, ..self }
    }

    pub fn reserve_ram(self, ram: Span) -> Self {
        Self { reserved_ram: Some(ram), ..self }
    }

    pub fn service_app(self, app: Tbf) -> Self {
        let app = app.fixed_at(SERVICE_SLOT.flash.start, SERVICE_SLOT.ram.start);
        Self { service_flash: app.bytes(), ..self }
    }

    /// It has the network app's place and its drivers.
    pub fn background_app(self, app: Tbf) -> Self {
        let app = app.fixed_at(NETWORK_SLOT.flash.start, NETWORK_SLOT.ram.start);
        Self { background_flash: app.bytes(), ..self }
    }

    pub fn manifest(mut self, change: impl FnOnce(&mut Manifest)) -> Self {
        change(&mut self.manifest);
        self
    }

    /// No process has run when this returns.
    pub fn boot(mut self) -> Harness {
        self.flash.resize(APP_FLASH.len as usize, 0);
        let flash = std::mem::take(&mut self.flash).leak();
        let harness = self.boot_on(flash);
        harness.supervisor(|supervisor| supervisor.load_apps());
        harness
    }

    /// With app flash that the test has made, and no apps loaded from it yet.
    pub fn boot_on(mut self, flash: &'static mut [u8]) -> Harness {
        self.service_flash.resize(SERVICE_SLOT.flash.len as usize, 0xFF);
        let flash = Flash {
            installed: Region { address: APP_FLASH.start, bytes: flash },
            built_in: Region {
                address: SERVICE_SLOT.flash.start,
                bytes: self.service_flash.leak(),
            },
            background: Region {
                address: NETWORK_SLOT.flash.start,
                bytes: self.background_flash.leak(),
            },
        };
        // RAM does not come up as zeros.
        let bytes = vec![0xA5; APP_RAM.len as usize].leak();
        let mut memory = Memory { flash, ram: Ram::new(Region { address: APP_RAM.start, bytes }) };
        if let Some(reserved) = self.reserved_ram {
            memory.ram.take(reserved);
        }
        let (clock, has_runtime) = (self.clock.clone(), self.has_runtime);
        let stage = Rc::new(Stage { clock, has_runtime, ..Stage::default() });
        let cpu = FakeCpu { stage: stage.clone(), allowed: None, fault: None };
        let (clock, table) = (&*leak(self.clock), leak(status::Table::new_zeroed()));
        let mut exhibit = Exhibit::new(leak(self.manifest), clock, PROCESS_CONTROL);
        exhibit.list_troubles_in(leak(Troubles::default()));
        let drivers = self.capsules.iter().flat_map(|(capsule, _)| capsule.drivers()).collect();
        let entries = self.capsules.into_iter().map(|(it, own)| CapsuleEntry::new(it, own));
        let capsules = Vec::from_iter(entries).leak();
        let kernel = Kernel::new(cpu, clock, memory, table, exhibit, capsules);
        let harness = Harness { kernel: Rc::new(RefCell::new(kernel)), stage, drivers };
        harness.supervisor(|supervisor| supervisor.start_background_app(NETWORK_DRIVERS));
        harness
    }
}

/// The kernel borrows for ever, as it does on the board.
fn leak<T>(value: T) -> &'static mut T {
    Box::leak(Box::new(value))
}

/// A running board. Clones are the same board.
#[derive(Clone)]
pub struct Harness {
    kernel: Rc<RefCell<Kernel<'static, 'static, FakeCpu, Exhibit>>>,
    pub(crate) stage: Rc<Stage>,
    drivers: DriverSet,
}

impl Harness {
    pub fn app(&self, name: &str) -> App {
        let find = |apps: Apps| {
            apps.iter().find(|it| it.name() == name).map(|it| (it.id().index(), it.flash()))
        };
        let (index, flash) = self.apps(find).unwrap_or_else(|| panic!("{name} was not loaded"));
        let mut scripts = self.stage.scripts.borrow_mut();
        scripts.entry(flash.start).or_insert_with(|| self.stage.new_script(flash));
        drop(scripts);
        App::new(self.clone(), index)
    }

    /// The drivers that the board has a capsule for.
    pub fn drivers(&self) -> DriverSet {
        self.drivers
    }

    pub fn now(&self) -> Instant {
        self.stage.clock.now()
    }

    pub fn advance(&self, millis: u32) {
        self.advance_by(Micros::from_millis(millis));
    }

    pub fn advance_by(&self, span: Micros) {
        self.run_until(span, || false);
    }

    /// Says whether `is_done` came true within `limit`.
    pub fn run_until(&self, limit: Micros, mut is_done: impl FnMut() -> bool) -> bool {
        self.stage.horizon.set(self.now() + limit);
        self.stage.is_settled.set(false);
        let mut steps_this_instant = 0;
        while !is_done() {
            if self.stage.is_settled.get() {
                return false;
            }
            let before = self.now();
            self.kernel.borrow_mut().step();
            steps_this_instant = if self.now() == before { steps_this_instant + 1 } else { 0 };
            assert!(
                steps_this_instant < MOST_STEPS_PER_INSTANT,
                "the kernel goes round in circles"
            );
        }
        true
    }

    /// Acts as a capsule can, between two rounds of the main loop.
    pub fn context<R>(&self, act: impl FnOnce(&mut Context) -> R) -> R {
        act(self.kernel.borrow_mut().context())
    }

    /// Acts as a capsule can that the board trusts with processes.
    pub fn supervisor<R>(&self, act: impl FnOnce(&mut Supervisor) -> R) -> R {
        self.context(|context| act(&mut Supervisor::new(context, PROCESS_CONTROL)))
    }

    pub fn apps<R>(&self, look: impl FnOnce(Apps) -> R) -> R {
        self.supervisor(|supervisor| look(supervisor.apps()))
    }

    /// The notices that no console has taken.
    pub fn take_notices(&self) -> Vec<String> {
        self.supervisor(|supervisor| {
            iter::from_fn(|| supervisor.take_notice().map(|it| it.to_string())).collect()
        })
    }

    /// What a gallery would be told is wrong now.
    pub fn troubles(&self) -> Vec<String> {
        let mut all = Vec::new();
        self.apps(|apps| apps.tell_troubles(&mut |what, why| all.push(format!("{what}: {why}"))));
        all
    }

    /// The notices of devices, which must agree with the [troubles](Self::troubles): the last word
    /// on each device stands, unless it was `working again`.
    #[track_caller]
    pub fn take_device_news(&self) -> Vec<String> {
        let (notices, troubles) = (self.take_notices(), self.troubles());
        let is_about_health = |notice: &&String| {
            !["restarted by itself", "is not on the card", " faulted: ", "exhibit: "]
                .iter()
                .any(|other| notice.contains(other))
        };
        let parts = notices.iter().filter(is_about_health).filter_map(|it| it.split_once(": "));
        for (device, news) in BTreeMap::from_iter(parts) {
            let of_device = troubles.iter().filter(is_about_health);
            let standing = of_device.filter_map(|it| it.strip_prefix(device)?.strip_prefix(": "));
            let expected = Some(news).filter(|&news| news != "working again");
            assert_eq!(Vec::from_iter(standing), expected.as_slice(), "the troubles of {device}");
        }
        notices
    }

    pub fn sleep_time(&self) -> Micros {
        self.stage.sleep_time.get()
    }
}
