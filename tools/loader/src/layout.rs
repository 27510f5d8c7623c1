//! Which apps a board has, and where a new one should go.

use std::convert::Infallible;

use tockade_abi::{
    MAX_PROCESSES, Span,
    map::{APP_FLASH, APP_RAM, FLASH, SLOTS, Slot},
    tbf::Header,
};
use tockade_image::{Inventory, Shortfall, attributes, kib, package::Tbf, reservation};

use crate::{
    App, Error,
    app::{flash, ram},
    wire::PAGE_BYTES,
};

/// Enough for the header of nearly any app.
const USUAL_READ_BYTES: u16 = 128;
const MAX_READ_BYTES: u16 = 4095;
const LAUNCHER: &str = "launcher";
/// Devices and permissions are part of a board's image, which an install cannot change.
const HOW_TO_APPLY: &str =
    "Then program the board with `tockade flash`, or start `tockade run` again";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Installed {
    pub name: String,
    pub flash: Span,
    /// `None` for a position-independent app.
    pub ram: Option<Span>,
    pub enabled: bool,
    pub sticky: bool,
}

impl Installed {
    /// Only the exhibit's file knows for sure, but this is how an image holds one.
    fn is_launcher(&self) -> bool {
        self.name == LAUNCHER || self.sticky && self.flash.start == SLOTS[0].flash.start
    }

    /// The loader writes whole pages, so it cannot put anything beside an app that shares one.
    pub(crate) fn fills_pages(&self) -> bool {
        (self.flash.start | self.flash.len).is_multiple_of(PAGE_BYTES as u32)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    /// In order of address.
    pub apps: Vec<Installed>,
    /// The entries that were found between them.
    pub(crate) padding: Vec<Span>,
    /// The width and height of the board's display, if the board says.
    pub display: Option<[u32; 2]>,
    /// Its devices and permissions, if it says.
    pub inventory: Option<Inventory>,
    /// The parts of app RAM that devices have.
    pub reserved_ram: Vec<Span>,
}

impl Layout {
    /// Reads the bytes of `APP_FLASH`.
    pub fn of(app_flash: &[u8]) -> Self {
        Self::read(app_flash, APP_FLASH.start)
    }

    /// Reads an image of a board's flash, which also gives its display and its inventory.
    pub fn of_image(image: &[u8]) -> Self {
        Self::read(image, FLASH.start)
    }

    fn read(bytes: &[u8], start: u32) -> Self {
        let Ok(layout) = Survey::run::<Infallible>(|address, len| {
            let offset = address.checked_sub(start).map_or(bytes.len(), |offset| offset as usize);
            Ok(bytes.iter().skip(offset).take(len.into()).copied().collect())
        });
        layout
    }

    pub fn find(&self, name: &str) -> Option<&Installed> {
        self.apps.iter().find(|app| app.name == name)
    }

    /// Adds an app, or replaces the one of its name. The result is the app for that place alone.
    pub fn place(&mut self, app: &App) -> Result<App, Error> {
        let old = self.find(app.name());
        let others: Vec<_> = self.apps.iter().filter(|other| other.name != app.name()).collect();
        let is_launcher = app.name() == LAUNCHER || old.is_some_and(Installed::is_launcher);
        let refuse = |reason| Error::App { app: app.name().into(), reason };
        app.variants[0].suits(self.display).map_err(|sizes| refuse(sizes.to_string()))?;
        let shortfalls = self.inventory.as_ref().map(|it| it.shortfalls(&app.variants[0]));
        if let Some(shortfalls) = shortfalls.filter(|all| !all.is_empty()) {
            return Err(refuse(format!("{}. {HOW_TO_APPLY}", Shortfall::explain(&shortfalls))));
        }
        let old_start = old.map(|old| old.flash.start);
        let mut tbf = choose(app, is_launcher, old_start, &others, &self.reserved_ram)
            .map_err(refuse)?
            .clone();
        if is_launcher || old.is_some_and(|old| old.sticky) {
            tbf = tbf.sticky();
        }

        self.apps.retain(|other| other.name != app.name());
        self.apps.extend(installed(flash(&tbf).start, &tbf.bytes));
        self.apps.sort_by_key(|app| app.flash.start);
        Ok(App { variants: vec![tbf] })
    }

    /// Takes an app off, and says where it was.
    pub fn remove(&mut self, name: &str) -> Result<Span, Error> {
        let refuse = |reason| Error::Uninstall { app: name.into(), reason };
        let app = self.find(name).ok_or_else(|| refuse("the board has no app of that name"))?;
        if app.sticky {
            return Err(refuse("it is sticky; `tockade loader uninstall --force` removes it"));
        }
        let flash = app.flash;
        self.apps.retain(|app| app.flash != flash);
        Ok(flash)
    }

    /// What padding must fill, if the apps are to form one chain.
    pub(crate) fn gaps(&self) -> impl Iterator<Item = Span> {
        let ends = [APP_FLASH.start].into_iter().chain(self.apps.iter().map(|app| app.flash.end()));
        let gaps = ends.zip(&self.apps).map(|(end, next)| Span::new(end, next.flash.start - end));
        gaps.filter(|gap| gap.len > 0)
    }

    pub(crate) fn end(&self) -> u32 {
        self.apps.last().map_or(APP_FLASH.start, |app| app.flash.end())
    }
}

fn choose<'a>(
    app: &'a App,
    is_launcher: bool,
    old_start: Option<u32>,
    others: &[&Installed],
    reserved_ram: &[Span],
) -> Result<&'a Tbf, String> {
    if others.len() >= MAX_PROCESSES {
        return Err(format!("the board has {MAX_PROCESSES} apps already; uninstall one"));
    }
    if let Some(other) = others.iter().find(|other| !other.fills_pages()) {
        return Err(format!("{} does not fill whole pages of flash; uninstall it", other.name));
    }
    // A launcher runs beside one game at a time. With none, all the apps run at once.
    let has_launcher = others.iter().any(|other| other.enabled && other.is_launcher());
    let runs_beside =
        |other: &Installed| if has_launcher { other.is_launcher() } else { other.enabled };
    let clash = |tbf: &Tbf| {
        let (flash, ram) = (flash(tbf), ram(tbf));
        let shares_ram = |other: &Installed| other.ram.is_some_and(|other| other.overlaps(ram));
        if let Some(other) = others.iter().find(|other| other.flash.overlaps(flash)) {
            return Some(format!("its flash at {flash} overlaps that of {}", other.name));
        }
        if let Some(other) = others.iter().find(|other| runs_beside(other) && shares_ram(other)) {
            return Some(format!("its RAM at {ram} overlaps that of {}", other.name));
        }
        reservation(tbf, reserved_ram)
    };

    let in_slot_0 = |tbf: &Tbf| flash(tbf).start == SLOTS[0].flash.start;
    let mut variants: Vec<_> =
        app.variants.iter().filter(|tbf| !is_launcher || in_slot_0(tbf)).collect();
    // The launcher lists games in the order of flash, so a new version stays where the old was.
    variants.sort_by_key(|tbf| (tbf.flash_start != old_start, in_slot_0(tbf), tbf.flash_start));
    if let Some(tbf) = variants.iter().find(|tbf| clash(tbf).is_none()) {
        return Ok(tbf);
    }
    // The app would fit, if only it had been linked for this slot.
    let free_slot = variants.first().filter(|_| !is_launcher).and_then(|tbf| {
        SLOTS[1..].iter().find(|slot| {
            let moved = Tbf {
                flash_start: Some(slot.flash.start),
                ram_start: Some(slot.ram.start),
                ..(*tbf).clone()
            };
            let is_aligned = slot.flash.start.is_multiple_of(tbf.flash_bytes());
            is_aligned && slot.ram.contains(ram(&moved)) && clash(&moved).is_none()
        })
    });
    if let Some(slot) = free_slot {
        return Err(format!(
            "{}. {}",
            clash(variants[0]).unwrap_or_default(),
            how_to_link_for(slot)
        ));
    }
    Err(match variants.as_slice() {
        [] => format!("a launcher must fit slot 0, which has {} of RAM", kib(SLOTS[0].ram.len)),
        [only] => clash(only).unwrap_or_default(),
        [first, ..] => {
            let names: Vec<_> = others.iter().map(|other| other.name.as_str()).collect();
            format!(
                "there is no free slot for it ({} of flash, {} of RAM) beside {}; uninstall one",
                kib(first.flash_bytes()),
                kib(first.ram_block_bytes),
                names.join(", ")
            )
        }
    })
}

/// Stock libtock-rs links every app for the launcher's slot.
fn how_to_link_for(slot: &Slot) -> String {
    format!(
        "Link it for a free slot. With libtock-rs, put this in place of LIBTOCK_PLATFORM: \
         LIBTOCK_LINKER_FLASH={:#010x} LIBTOCK_LINKER_RAM={:#010x}",
        slot.flash.start, slot.ram.start
    )
}

pub(crate) fn installed(address: u32, entry: &[u8]) -> Option<Installed> {
    let header = Header::parse(entry).ok()??;
    let ram = |start: u32| {
        Span::new(start, header.ram_block_bytes().min(APP_RAM.end().saturating_sub(start)))
    };
    Some(Installed {
        name: header.name.to_owned(),
        flash: Span::new(address, header.total_bytes),
        ram: header.fixed_ram.map(ram),
        enabled: header.enabled,
        sticky: header.sticky,
    })
}

/// Reads the board's attributes and inventory, and then the header of each app in the chain.
#[derive(Debug)]
pub(crate) struct Survey {
    pub layout: Layout,
    /// The address and length to read, until the chain has ended.
    pub next: Option<(u32, u16)>,
    /// What has been read of the inventory, and the address at which it ends.
    inventory: Vec<u8>,
    inventory_end: u32,
}

impl Survey {
    pub fn new() -> Self {
        Self {
            layout: Layout::default(),
            next: read_at(attributes::FLASH.start, attributes::FLASH.len as u16),
            inventory: Vec::new(),
            inventory_end: 0,
        }
    }

    pub fn run<E>(mut read: impl FnMut(u32, u16) -> Result<Vec<u8>, E>) -> Result<Layout, E> {
        let mut survey = Self::new();
        while let Some((address, len)) = survey.next {
            survey.accept(read(address, len)?);
        }
        Ok(survey.layout)
    }

    /// Takes the bytes that `next` asked for.
    pub fn accept(&mut self, mut bytes: Vec<u8>) {
        let Some((address, asked)) = self.next.take() else { return };
        if address == attributes::FLASH.start {
            self.layout.display = attributes::display(&bytes);
            self.layout.reserved_ram = attributes::reserved_ram(&bytes);
            let inventory = attributes::inventory(&bytes).unwrap_or_default();
            self.inventory_end = inventory.end();
            return self.read_inventory_from(inventory.start);
        }
        if address < APP_FLASH.start {
            self.inventory.extend(bytes);
            return self.read_inventory_from(address + u32::from(asked));
        }
        let Some(&[2, 0, h0, h1, t0, t1, t2, t3]) = bytes.first_chunk() else { return };
        let header_bytes = u16::from_le_bytes([h0, h1]);
        let entry = Span::new(address, u32::from_le_bytes([t0, t1, t2, t3]));
        if entry.len < 16 || !APP_FLASH.contains(entry) {
            return;
        }
        if header_bytes > asked
            && header_bytes <= MAX_READ_BYTES
            && u32::from(header_bytes) <= entry.len
        {
            self.next = read_at(address, header_bytes);
            return;
        }
        // The parser wants the whole entry, but looks only at its header.
        bytes.resize(entry.len as usize, 0);
        if Header::parse(&bytes) == Ok(None) {
            self.layout.padding.push(entry);
        }
        // An entry with an unsound header is neither: it can never run, so its place is free.
        self.layout.apps.extend(installed(address, &bytes));
        self.next = read_at(entry.end(), USUAL_READ_BYTES);
    }

    /// Goes on to the apps once none of it is left.
    fn read_inventory_from(&mut self, address: u32) {
        self.next =
            read_at(address, (self.inventory_end - address).min(MAX_READ_BYTES.into()) as u16);
        if self.next.is_none() {
            self.layout.inventory = Inventory::decode(&self.inventory);
            self.next = read_at(APP_FLASH.start, USUAL_READ_BYTES);
        }
    }
}

fn read_at(address: u32, len: u16) -> Option<(u32, u16)> {
    let len = (APP_FLASH.end() - address).min(len.into()) as u16;
    (len > 0).then_some((address, len))
}
