//! One build of an app: a folder of ELF files, one for each place that it can go.

use std::{
    ffi::OsString,
    fs,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::{Path, PathBuf},
};

use tockade_abi::{
    Span,
    map::{APP_FLASH, APP_RAM, NETWORK_SLOT, SERVICE_SLOT, SLOT_FLASH_BYTES, SLOTS, Slot},
};
use tockade_config::NETWORK_APP;

use crate::{Error, cache, kib, package::Tbf};

/// The technician's menu, which is in every image and outside the apps' flash.
pub(crate) const SERVICE: &str = "service";

/// Room for any app, so that one which is too big can be told by how much.
pub(crate) const BOUNDLESS: Slot =
    Slot { flash: Span::new(APP_FLASH.start, 64 << 20), ram: Span::new(APP_RAM.start, 64 << 20) };

/// The largest aligned span of the apps' flash that leaves slot 0 to a launcher.
const MOST_GAME_FLASH_BYTES: u32 = APP_FLASH.len / 2;

/// Holds the path of the crate's folder.
const SOURCE_FILE: &str = "source";

pub(crate) struct Linked {
    pub name: String,
    pub folder: PathBuf,
    /// The one place of an app that comes with the kernel.
    home: Option<Slot>,
}

impl Linked {
    /// A build of an app among the sources.
    pub fn app(name: &str, folder: &Path) -> Self {
        let home = match name {
            SERVICE => Some(SERVICE_SLOT),
            NETWORK_APP => Some(NETWORK_SLOT),
            _ => None,
        };
        Self { home, ..Self::game(name, folder) }
    }

    /// A build of a user's game, which goes in the slots whatever its name.
    pub fn game(name: &str, folder: &Path) -> Self {
        Self { name: name.to_owned(), folder: folder.to_owned(), home: None }
    }

    pub fn elf(&self, slot: Slot) -> PathBuf {
        self.folder.join(format!("{:08x}-{:x}.elf", slot.flash.start, slot.ram.len))
    }

    pub fn note_source(&self, source: &Path) -> Result<(), Error> {
        cache::write(&self.folder.join(SOURCE_FILE), source.as_os_str().as_bytes())
    }

    /// The app as it would be with no limits.
    pub fn measure(&self) -> Result<Tbf, Error> {
        Tbf::from_elf(&self.name, &self.elf(BOUNDLESS))
    }

    /// The slots where an app with these needs can start. A big one covers the next too.
    pub fn slots_for(&self, needs: &Tbf) -> Vec<Slot> {
        let bytes = needs.flash_bytes().max(SLOT_FLASH_BYTES);
        let grown = self
            .slots()
            .iter()
            .map(|&slot| Slot { flash: Span::new(slot.flash.start, bytes), ..slot });
        let fits = |slot: &Slot| {
            slot.flash.start.is_multiple_of(bytes)
                && self.area().contains(slot.flash)
                && needs.ram_block_bytes <= slot.ram.len
        };
        grown.filter(fits).collect()
    }

    /// The app for each slot that it was linked for.
    pub fn variants(&self) -> Result<Vec<Tbf>, Error> {
        let elves = self.slots().iter().map(|&slot| self.elf(slot)).filter(|elf| elf.exists());
        elves.map(|elf| Tbf::from_elf(&self.name, &elf)).collect()
    }

    /// The app as it was linked for the slot that holds this address.
    pub fn variant_round(&self, address: u32) -> Option<Tbf> {
        let mut below = self.slots().iter().rev().filter(|slot| slot.flash.start <= address);
        below.find_map(|&slot| Tbf::from_elf(&self.name, &self.elf(slot)).ok())
    }

    /// The ELF of this build that holds the same code as `tbf`.
    pub fn elf_of(&self, tbf: &Tbf) -> Option<PathBuf> {
        let slot = self.slots().iter().find(|slot| Some(slot.flash.start) == tbf.flash_start)?;
        Tbf::from_elf(&self.name, &self.elf(*slot)).ok().filter(|it| it.code() == tbf.code())?.elf
    }

    /// The app for each slot that it fits, or else why it fits none.
    pub fn fitting(&self) -> Result<Result<Vec<Tbf>, String>, Error> {
        let variants = self.variants()?;
        if !variants.is_empty() {
            return Ok(Ok(variants));
        }
        let owner = if self.home.is_some() { "it has" } else { "apps have" };
        Ok(Err(self.excess(self.area().len, owner)?))
    }

    /// The same for a game, which is of no use unless it can go beside a launcher.
    pub fn fitting_game(&self) -> Result<Vec<Tbf>, Error> {
        let variants = self.variants()?;
        if variants.first().is_some_and(|tbf| tbf.flash_bytes() <= MOST_GAME_FLASH_BYTES) {
            return Ok(variants);
        }
        let reason = self.excess(MOST_GAME_FLASH_BYTES, "a game can have")?;
        Err(Error::TooBig { name: self.name.clone(), reason })
    }

    fn excess(&self, most_flash: u32, owner: &str) -> Result<String, Error> {
        let needs = self.measure()?;
        let starts = self.slots_for(&Tbf { ram_block_bytes: 0, ..needs.clone() });
        let rooms = if starts.is_empty() || needs.flash_bytes() > most_flash {
            self.slots()
        } else {
            &starts
        };
        let most_ram = rooms.iter().map(|slot| slot.ram.len).max().unwrap_or_default();

        let mut needed = Vec::new();
        if needs.flash_bytes() > most_flash {
            needed.push(format!(
                "{} of flash, and {owner} {}",
                kib(needs.used_bytes()),
                kib(most_flash)
            ));
        }
        if needs.ram_block_bytes > most_ram {
            let ram = kib(needs.minimum_ram_bytes);
            needed.push(format!("{ram} of RAM, and must need under {}", kib(most_ram)));
        }
        Ok(format!("it needs {}", needed.join("; it also needs ")))
    }

    fn slots(&self) -> &[Slot] {
        if self.home.is_some() { self.home.as_slice() } else { &SLOTS }
    }

    fn area(&self) -> Span {
        self.home.map_or(APP_FLASH, |slot| slot.flash)
    }
}

/// The folder of the crate that one of these ELF files was built from.
pub(crate) fn source_of(elf: &Path) -> Option<PathBuf> {
    Some(OsString::from_vec(fs::read(elf.with_file_name(SOURCE_FILE)).ok()?).into())
}
