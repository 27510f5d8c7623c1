//! An app that some board could run: everything that can be checked with no board.

use std::path::Path;

use tockade_abi::{
    Span, TOCK_VERSION,
    map::APP_FLASH,
    tbf::{self, Header},
};
use tockade_image::{
    objection,
    package::{self, Tbf},
};

use crate::{Error, Layout, wrap::wrap};

/// tockloader reads this much of a header, and takes a longer one for the end of the list.
const MAX_HEADER_BYTES: u16 = 200;
/// tockloader rounds an app's address down to a multiple of this.
pub(crate) const PLACE_GRAIN_BYTES: u32 = 1024;

#[derive(Clone, Debug)]
pub struct App {
    /// At least one. All have the same name and fixed addresses.
    pub(crate) variants: Vec<Tbf>,
}

impl App {
    /// Reads a .tab or .tbf file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let app = package::read(path).and_then(Self::new);
        app.map_err(|reason| Error::App { app: path.display().to_string(), reason })
    }

    pub fn from_tab(tab: &[u8]) -> Result<Self, Error> {
        let app = package::unpack(tab).and_then(Self::new);
        app.map_err(|reason| Error::App { app: "this TAB".into(), reason })
    }

    pub fn from_tbf(tbf: &[u8]) -> Result<Self, Error> {
        let app = package::for_cortex_m(tbf).and_then(|tbf| Self::new(vec![tbf]));
        app.map_err(|reason| Error::App { app: "this TBF".into(), reason })
    }

    /// Whether this very build is among the apps in the bytes of `APP_FLASH`, whatever its flags.
    pub fn is_in(&self, app_flash: &[u8]) -> bool {
        let installed = Layout::of(app_flash).find(self.name()).and_then(|app| {
            Tbf::parse(&app_flash[(app.flash.start - APP_FLASH.start) as usize..]).ok()
        });
        installed.is_some_and(|it| self.variants.iter().any(|tbf| tbf.code() == it.code()))
    }

    pub fn name(&self) -> &str {
        &self.variants[0].name
    }

    /// Marks it as one that stays unless its removal is forced.
    pub fn sticky(self) -> Self {
        Self { variants: self.variants.into_iter().map(Tbf::sticky).collect() }
    }

    /// As a TAB that stock tockloader takes.
    pub fn to_tab(&self) -> Vec<u8> {
        // tockloader goes by the name in the header, which may not be fit for TOML.
        let label = self.name().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        package::tab(&label, &self.variants, &Default::default()).expect("a Vec takes any bytes")
    }

    /// From the same app, linked for one place or more.
    pub fn from_variants(variants: Vec<Tbf>) -> Option<Self> {
        (!variants.is_empty()).then(|| Self::new(variants).ok())?
    }

    fn new(mut binaries: Vec<Tbf>) -> Result<Self, String> {
        binaries.iter().try_for_each(check)?;
        if let Some(other) = binaries.iter().find(|tbf| tbf.name != binaries[0].name) {
            return Err(format!("it holds two apps, {} and {}", binaries[0].name, other.name));
        }
        if binaries[0].flash_start.is_none() {
            // The others are the same app for lesser processors.
            binaries = wrap(&binaries[0])?;
        }
        let objection = |tbf: &Tbf| objection(tbf).or_else(|| tockloaders_objection(tbf));
        let first_objection = binaries.first().and_then(objection);
        binaries.retain(|tbf| objection(tbf).is_none());
        match first_objection {
            Some(reason) if binaries.is_empty() => Err(reason),
            _ => Ok(Self { variants: binaries }),
        }
    }
}

/// Where a variant of an [`App`] lies in flash.
pub(crate) fn flash(tbf: &Tbf) -> Span {
    Span::new(tbf.flash_start.unwrap_or_default(), tbf.flash_bytes())
}

/// The RAM that a variant of an [`App`] is given.
pub(crate) fn ram(tbf: &Tbf) -> Span {
    Span::new(tbf.ram_start.unwrap_or_default(), tbf.ram_block_bytes)
}

fn check(tbf: &Tbf) -> Result<(), String> {
    if tbf::sha256_holds(&tbf.bytes) == Some(false) {
        return Err("it is damaged: its SHA-256 does not match".into());
    }
    if tbf.name.is_empty() {
        return Err("it has no name; give elf2tab one with -n".into());
    }
    let (major, minor) = TOCK_VERSION;
    match Header::parse(&tbf.bytes).ok().flatten().and_then(|header| header.kernel_version) {
        Some(needs) if needs.0 == major && needs.1 <= minor => Ok(()),
        Some((a, b)) => Err(format!("it needs Tock {a}.{b}, and this kernel is {major}.{minor}")),
        None => Err(format!("it names no kernel version; give elf2tab --kernel-major {major}")),
    }
}

/// Why tockloader would change or lose a binary that the kernel could run.
fn tockloaders_objection(tbf: &Tbf) -> Option<String> {
    let header_bytes = u16::from_le_bytes([tbf.bytes[2], tbf.bytes[3]]);
    let flash = flash(tbf);
    if header_bytes > MAX_HEADER_BYTES {
        Some(format!("its header has {header_bytes} bytes, and the most is {MAX_HEADER_BYTES}"))
    } else if tbf.flash_start.is_none() || tbf.ram_start.is_none() {
        Some("it must fix the addresses of both its flash and its RAM, or of neither".into())
    } else if !flash.start.is_multiple_of(PLACE_GRAIN_BYTES) {
        Some(format!("it is linked for {flash}, which must start at a multiple of 1 KiB"))
    } else if !flash.len.is_power_of_two() {
        Some(format!("it has {} bytes, which must be a power of two", flash.len))
    } else {
        None
    }
}
