//! Decides whether an app in flash can run, and finds RAM for it. Nothing in its header is trusted.

use core::fmt;

use tockade_abi::tbf::{self, Header};
use tockade_abi::{HAS_BACKGROUND, Span, TOCK_VERSION};

use crate::cpu::Frame;

/// The board's [`Cpu::can_protect`](crate::cpu::Cpu::can_protect).
pub(crate) type CanProtect = fn(Span, Span) -> bool;

/// Where the parts of an app are. It holds addresses and not references, so that a loader can
/// borrow the flash to rewrite it.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The whole app, with its header.
    pub flash: Span,
    /// The code and constants. No other flash can hold an upcall function or a shared buffer.
    pub binary: Span,
    pub ram: Span,
    /// The address of the first instruction.
    pub entry: u32,
    /// The name in the header.
    pub name: Span,
    /// The header's list of the drivers that the app will use, if the header has one.
    pub permissions: Option<Span>,
    pub has_fixed_address: bool,
}

/// An app whose header parses, but which has passed no other check yet.
pub(crate) struct Candidate<'f> {
    pub header: &'f Header<'f>,
    /// The app, and whatever follows it in flash.
    pub bytes: &'f [u8],
    /// Where the app is, or where a loader means to put it.
    pub address: u32,
    /// The RAM that the board has for all apps.
    pub app_ram: Span,
    /// The parts of that which a device and the background app have.
    pub reserved_ram: [Span; 2],
    /// The background app has this name. Apps are known by name, so the two would be confused.
    pub is_name_taken: bool,
}

impl Candidate<'_> {
    pub fn name(&self) -> Span {
        self.span(self.header.name.as_bytes())
    }

    /// The RAM that the app was linked for. `None` if the app can use any RAM, or cannot run.
    pub fn fixed_ram(&self) -> Option<Span> {
        let start = self.header.fixed_ram.filter(|_| self.check_header().is_ok())?;
        Some(Span::new(start, self.header.ram_block_bytes().min(self.app_ram.end() - start)))
    }

    /// Makes every check except that the app is enabled. `find_taken` finds the RAM that another
    /// app has in a block.
    pub fn admit(
        &self,
        can_protect: CanProtect,
        find_taken: &dyn Fn(Span) -> Option<Span>,
    ) -> Result<Layout, SkipReason> {
        self.check_header()?;
        let Header { total_bytes, protected_bytes, entry_offset, .. } = *self.header;
        let bytes = self.header.ram_block_bytes();
        let ram = self.fixed_ram().or_else(|| self.free_block(bytes, find_taken));
        let ram = ram.ok_or(SkipReason::NoRam { bytes })?;
        if self.find_reserved_in(ram).is_some() {
            return Err(SkipReason::RamReserved);
        }
        let flash = Span::new(self.address, total_bytes);
        if !can_protect(flash, ram) {
            return Err(SkipReason::Misaligned);
        }
        if tbf::sha256_holds(self.bytes) == Some(false) {
            return Err(SkipReason::Damaged);
        }
        Ok(Layout {
            flash,
            binary: Span::new(flash.start + protected_bytes, total_bytes - protected_bytes),
            ram,
            entry: flash.start + entry_offset,
            name: self.name(),
            permissions: self.header.permissions.map(|it| self.span(it.0.as_flattened())),
            has_fixed_address: self.header.fixed_flash.is_some(),
        })
    }

    fn check_header(&self) -> Result<(), SkipReason> {
        let header = self.header;
        if HAS_BACKGROUND && self.is_name_taken {
            return Err(SkipReason::NameTaken);
        }
        let (major, minor) = header.kernel_version.ok_or(SkipReason::NoKernelVersion)?;
        if major != TOCK_VERSION.0 || minor > TOCK_VERSION.1 {
            return Err(SkipReason::KernelVersion(major, minor));
        }
        let ram_bytes = header.minimum_ram_bytes.max(Frame::BYTES);
        match (header.fixed_flash, header.fixed_ram.map(|start| Span::new(start, ram_bytes))) {
            (Some(flash), _) if flash != self.address + header.protected_bytes => {
                Err(SkipReason::LinkedFor { flash })
            }
            (_, Some(ram)) if !self.app_ram.contains(ram) => Err(SkipReason::RamOutside(ram)),
            _ => Ok(()),
        }
    }

    /// The address and length that a `part` of the header has in flash.
    fn span(&self, part: &[u8]) -> Span {
        let offset = part.first().and_then(|first| self.bytes.element_offset(first));
        Span::new(self.address + offset.unwrap_or(0) as u32, part.len() as u32)
    }

    fn find_reserved_in(&self, block: Span) -> Option<Span> {
        self.reserved_ram.iter().copied().find(|reserved| reserved.overlaps(block))
    }

    /// The lowest free block of RAM that is aligned to an eighth of its size. An MPU region has
    /// eight subregions, so that alignment lets the MPU cover the block exactly.
    fn free_block(&self, bytes: u32, find_taken: &dyn Fn(Span) -> Option<Span>) -> Option<Span> {
        let mut block = Span::new(self.app_ram.start, bytes);
        while let Some(taken) = find_taken(block).or(self.find_reserved_in(block)) {
            block.start = taken.end().checked_next_multiple_of(bytes / 8)?;
        }
        self.app_ram.contains(block).then_some(block)
    }
}

/// Why an entry in app flash did not become a process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Malformed(tbf::Error),
    Disabled,
    Damaged,
    NoKernelVersion,
    KernelVersion(u16, u16),
    LinkedFor { flash: u32 },
    RamOutside(Span),
    RamReserved,
    NoRam { bytes: u32 },
    Misaligned,
    TableFull,
    NameTaken,
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => error.fmt(f),
            Self::Disabled => write!(f, "it is disabled"),
            Self::Damaged => write!(f, "it fails its SHA-256"),
            Self::NoKernelVersion => {
                write!(f, "it names no kernel version (elf2tab --kernel-major)")
            }
            Self::KernelVersion(major, minor) => {
                let (our_major, our_minor) = TOCK_VERSION;
                write!(f, "it needs Tock {major}.{minor}, and this is {our_major}.{our_minor}")
            }
            Self::LinkedFor { flash } => write!(f, "its code was linked for {flash:#010x}"),
            Self::RamOutside(ram) => write!(f, "its RAM, {ram}, is not in app RAM"),
            Self::RamReserved => write!(f, "a device has some of its RAM; put it in another slot"),
            Self::NoRam { bytes } => write!(f, "it needs {bytes} bytes of RAM, which are not free"),
            Self::Misaligned => {
                write!(f, "the MPU cannot fence its flash and RAM at those addresses")
            }
            Self::TableFull => write!(f, "the process table is full"),
            Self::NameTaken => write!(f, "a built-in app has its name; rename it"),
        }
    }
}
