//! Finds the apps in flash and gives each its RAM. Trusts nothing that it reads.

use heapless::Vec;
use tockade_abi::manifest::Name;
use tockade_abi::map::{APP_FLASH, APP_RAM};
use tockade_abi::tbf::{self, Header};
use tockade_abi::{MAX_PROCESSES, Span, TOCK_VERSION};

use crate::cpu::{Cpu, Frame};
use crate::notice::{Notice, Notices, SkipReason};

pub(crate) struct App<'a> {
    pub header: Header<'a>,
    /// The whole TBF.
    pub flash: Span,
    pub ram: Span,
}

impl<'a> App<'a> {
    /// As the process table has it, so that a long one cannot crowd out the rest of a notice.
    pub fn name(&self) -> &'a str {
        let name = self.header.name;
        let shown = name.get(..name.floor_char_boundary(Name::MAX_BYTES));
        shown.filter(|name| !name.is_empty()).unwrap_or("unnamed")
    }

    /// Its flash after the header and trailer: what it may subscribe to and share.
    pub fn binary(&self) -> Span {
        let protected = self.header.protected_bytes;
        Span::new(self.flash.start + protected, self.flash.len - protected)
    }

    fn check(&self) -> Result<(), SkipReason> {
        let header = &self.header;
        if !header.enabled {
            return Err(SkipReason::Disabled);
        }
        let (major, minor) = header.kernel_version.ok_or(SkipReason::NoKernelVersion)?;
        if major != TOCK_VERSION.0 || minor > TOCK_VERSION.1 {
            return Err(SkipReason::KernelVersion(major, minor));
        }
        let ram_bytes = header.minimum_ram_bytes.max(Frame::BYTES);
        match (header.fixed_flash, header.fixed_ram.map(|start| Span::new(start, ram_bytes))) {
            (Some(flash), _) if flash != self.binary().start => {
                Err(SkipReason::LinkedFor { flash })
            }
            (_, Some(ram)) if !APP_RAM.contains(ram) => Err(SkipReason::RamOutside(ram)),
            _ => Ok(()),
        }
    }
}

/// The apps that can run, in flash order. A notice says why for each that cannot.
pub(crate) fn load<'a, C: Cpu>(
    flash: &'a [u8],
    notices: &mut Notices<'a>,
) -> Vec<(App<'a>, C::Fence), MAX_PROCESSES> {
    let mut apps: Vec<(App, C::Fence), MAX_PROCESSES> = Vec::new();
    for (address, entry) in entries(flash) {
        let mut skip = |app, reason| notices.post(Notice::Skipped { address, app, reason });
        match entry {
            Err(error) => skip(None, SkipReason::Malformed(error)),
            Ok(app) => {
                let name = app.name();
                // Fixed addresses have first claim, even those of apps further on.
                let fixed = entries(flash)
                    .filter_map(|(_, other)| other.ok().filter(|other| other.check().is_ok()))
                    .map(|other| other.ram);
                let taken = apps.iter().map(|(other, _)| other.ram).chain(fixed);
                let admitted = admit::<C>(app, taken);
                if let Err(reason) =
                    admitted.and_then(|app| apps.push(app).or(Err(SkipReason::TableFull)))
                {
                    skip(Some(name), reason);
                }
            }
        }
    }
    apps
}

fn admit<'a, C: Cpu>(
    mut app: App<'a>,
    taken: impl Iterator<Item = Span> + Clone,
) -> Result<(App<'a>, C::Fence), SkipReason> {
    app.check()?;
    if app.header.fixed_ram.is_none() {
        let bytes = app.header.ram_block_bytes();
        app.ram = free_block(bytes, taken).ok_or(SkipReason::NoRam { bytes })?;
    }
    let fence = C::fence(app.flash, app.ram).ok_or(SkipReason::Misaligned)?;
    Ok((app, fence))
}

/// The lowest block that is aligned to an eighth of its size, which is an MPU subregion.
fn free_block(bytes: u32, taken: impl Iterator<Item = Span> + Clone) -> Option<Span> {
    let mut block = Span::new(APP_RAM.start, bytes);
    while let Some(obstacle) = taken.clone().find(|other| other.overlaps(block)) {
        block.start = obstacle.end().checked_next_multiple_of(bytes / 8)?;
    }
    APP_RAM.contains(block).then_some(block)
}

/// Every entry in the chain but padding, with its address. An app's RAM is empty unless it is fixed.
fn entries(flash: &[u8]) -> impl Iterator<Item = (u32, Result<App<'_>, tbf::Error>)> + Clone {
    core::iter::successors(Some(flash), |chain| tbf::split_first(chain).ok().map(|(_, rest)| rest))
        .filter_map(|chain| {
            let address = APP_FLASH.end() - chain.len() as u32;
            let header = match Header::parse(chain) {
                // Anything that is not a header, such as erased flash, marks the end.
                Ok(None) | Err(tbf::Error::NotTbf) => return None,
                Ok(Some(header)) => header,
                Err(error) => return Some((address, Err(error))),
            };
            let ram = header.fixed_ram.map_or_else(Span::default, |start| {
                Span::new(start, header.ram_block_bytes().min(APP_RAM.end().saturating_sub(start)))
            });
            Some((address, Ok(App { header, flash: Span::new(address, header.total_bytes), ram })))
        })
}
