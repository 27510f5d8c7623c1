//! The Tock Binary Format, version 2. Nothing here trusts its input.

#[cfg(feature = "sha256")]
mod credentials;

use core::fmt;

#[cfg(feature = "sha256")]
pub use self::credentials::sha256_holds;
use crate::Span;

const VERSION: u16 = 2;
pub const BASE_HEADER_BYTES: usize = 16;
const FLAG_ENABLED: u32 = 1 << 0;
const FLAG_STICKY: u32 = 1 << 1;
/// In a fixed-addresses record: any address will do.
const UNCONSTRAINED: u32 = u32::MAX;

mod tag {
    pub const MAIN: u16 = 1;
    pub const WRITEABLE_REGIONS: u16 = 2;
    pub const NAME: u16 = 3;
    pub const FIXED_ADDRESSES: u16 = 5;
    pub const PERMISSIONS: u16 = 6;
    pub const KERNEL_VERSION: u16 = 8;
    pub const PROGRAM: u16 = 9;
    #[cfg(feature = "sha256")]
    pub const CREDENTIALS: u16 = 128;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    NotTbf,
    Truncated,
    HeaderSize,
    Checksum,
    BadRecord { tag: u16 },
    NoProgram,
    BinaryOutside,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotTbf => "it is not in version 2 of the Tock Binary Format",
            Self::Truncated => "it is shorter than its header says",
            Self::HeaderSize => "its header has an impossible size",
            Self::Checksum => "its header's checksum is wrong",
            Self::BadRecord { tag } => {
                return write!(f, "its header's record of type {tag} is malformed");
            }
            Self::NoProgram => "its header names no entry point",
            Self::BinaryOutside => "its header points outside its binary",
        })
    }
}

impl core::error::Error for Error {}

/// Splits the first entry off a chain of them. An error ends the chain.
pub fn split_first(chain: &[u8]) -> Result<(&[u8], &[u8]), Error> {
    if !chain.starts_with(&VERSION.to_le_bytes()) {
        return Err(Error::NotTbf);
    } else if chain.len() < 8 {
        return Err(Error::Truncated);
    }
    let total = word(chain, 1) as usize;
    if total < BASE_HEADER_BYTES {
        return Err(Error::HeaderSize);
    }
    chain.split_at_checked(total).ok_or(Error::Truncated)
}

/// The header of an entry that only fills `total_bytes` between two apps.
pub fn padding(total_bytes: u32) -> [u8; BASE_HEADER_BYTES] {
    let first = u32::from(VERSION) | (BASE_HEADER_BYTES as u32) << 16;
    zerocopy::transmute!([first, total_bytes, 0, first ^ total_bytes].map(u32::to_le_bytes))
}

/// An app's header. Offsets count from its first byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header<'a> {
    pub name: &'a str,
    pub enabled: bool,
    /// tockloader leaves it alone unless forced.
    pub sticky: bool,
    pub total_bytes: u32,
    /// Where the binary begins, after the header and its trailer.
    pub protected_bytes: u32,
    pub entry_offset: u32,
    /// Where its footers begin.
    pub binary_end: u32,
    pub minimum_ram_bytes: u32,
    pub fixed_ram: Option<u32>,
    /// The address that the binary, not the header, was linked for.
    pub fixed_flash: Option<u32>,
    pub kernel_version: Option<(u16, u16)>,
    pub permissions: Option<Permissions<'a>>,
    records: &'a [u8],
}

impl<'a> Header<'a> {
    /// Reads the first entry of `chain`. Padding gives `None`.
    pub fn parse(chain: &'a [u8]) -> Result<Option<Self>, Error> {
        let (entry, _) = split_first(chain)?;
        let (_, header_bytes) = halves(word(entry, 0));
        let bytes = entry.get(..header_bytes.into()).ok_or(Error::HeaderSize)?;
        let records = bytes.get(BASE_HEADER_BYTES..).ok_or(Error::HeaderSize)?;
        let (words, []) = bytes.as_chunks::<4>() else { return Err(Error::HeaderSize) };
        if words.iter().fold(0, |sum, word| sum ^ u32::from_le_bytes(*word)) != 0 {
            return Err(Error::Checksum);
        }
        if records.is_empty() {
            return Ok(None);
        }

        let flags = word(bytes, 2);
        let mut header = Self {
            enabled: flags & FLAG_ENABLED != 0,
            sticky: flags & FLAG_STICKY != 0,
            total_bytes: entry.len() as u32,
            records,
            ..Self::default()
        };
        let (mut main, mut program) = (None, None);
        for (tag, value) in Records(records) {
            let bad = Error::BadRecord { tag };
            let value = value.ok_or(bad)?;
            let address = |nth| Some(word(value, nth)).filter(|&it| it != UNCONSTRAINED);
            match (tag, value.len()) {
                (tag::MAIN, 12) => main = Some(value),
                (tag::PROGRAM, 20) => program = Some(value),
                (tag::FIXED_ADDRESSES, 8) => {
                    (header.fixed_ram, header.fixed_flash) = (address(0), address(1));
                }
                (tag::KERNEL_VERSION, 4) => header.kernel_version = Some(halves(word(value, 0))),
                (tag::MAIN | tag::PROGRAM | tag::FIXED_ADDRESSES | tag::KERNEL_VERSION, _) => {
                    return Err(bad);
                }
                (tag::NAME, _) => header.name = str::from_utf8(value).map_err(|_| bad)?,
                (tag::PERMISSIONS, _) => {
                    header.permissions = Some(Permissions::parse(value).ok_or(bad)?)
                }
                (tag::WRITEABLE_REGIONS, len) if !len.is_multiple_of(8) => return Err(bad),
                _ => {}
            }
        }

        // A program record begins as a main record does.
        let start = program.or(main).ok_or(Error::NoProgram)?;
        let binary_end = program.map_or(header.total_bytes, |program| word(program, 3));
        header.entry_offset = word(start, 0).saturating_add(header_bytes.into());
        header.protected_bytes = word(start, 1).saturating_add(header_bytes.into());
        header.minimum_ram_bytes = word(start, 2);
        header.binary_end = binary_end;
        let whole = Span::new(0, header.total_bytes);
        let sound = binary_end <= header.total_bytes
            && (header.protected_bytes..binary_end).contains(&header.entry_offset)
            && header.writeable_regions().all(|region| whole.contains(region));
        if sound { Ok(Some(header)) } else { Err(Error::BinaryOutside) }
    }

    /// The parts of its own flash that the app has set aside for data.
    pub fn writeable_regions(&self) -> impl Iterator<Item = Span> + use<'a> {
        Regions { records: Records(self.records), pairs: &[] }
    }

    /// The RAM that a process of this app is given. As under Tock, it is a power of two, which C
    /// apps count on for their heap, and more than the minimum, since the break stays below its end.
    pub fn ram_block_bytes(&self) -> u32 {
        self.minimum_ram_bytes
            .saturating_add(1)
            .max(512)
            .checked_next_power_of_two()
            .unwrap_or(u32::MAX)
    }
}

/// The drivers and commands to which an app has limited itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permissions<'a>(pub &'a [[u8; 16]]);

impl<'a> Permissions<'a> {
    fn parse(value: &'a [u8]) -> Option<Self> {
        let (count, entries) = value.split_first_chunk()?;
        let (entries, []) = entries.as_chunks() else { return None };
        (entries.len() == u16::from_le_bytes(*count).into()).then_some(Self(entries))
    }

    /// With no `command`, whether the driver is listed at all.
    pub fn allow(self, driver: u32, command: Option<u32>) -> bool {
        // Each has a driver, a block of 64 commands and a bit for each of those.
        self.0.iter().any(|entry| {
            word(entry, 0) == driver
                && command.is_none_or(|command| {
                    let mask = word(entry, 2 + command as usize / 32 % 2);
                    word(entry, 1) == command / 64 && mask >> (command % 32) & 1 != 0
                })
        })
    }
}

/// Type-length-value records. One that overruns the header has no value and is the last.
struct Records<'a>(&'a [u8]);

impl<'a> Iterator for Records<'a> {
    type Item = (u16, Option<&'a [u8]>);

    fn next(&mut self) -> Option<Self::Item> {
        let (first, rest) = self.0.split_first_chunk()?;
        let (tag, len) = halves(u32::from_le_bytes(*first));
        self.0 = rest.get(usize::from(len).next_multiple_of(4)..).unwrap_or_default();
        Some((tag, rest.get(..len.into())))
    }
}

struct Regions<'a> {
    records: Records<'a>,
    /// What is left of the record in hand: offsets and lengths.
    pairs: &'a [[u8; 8]],
}

impl Iterator for Regions<'_> {
    type Item = Span;

    fn next(&mut self) -> Option<Span> {
        loop {
            if let Some(pair) = self.pairs.split_off_first() {
                return Some(Span::new(word(pair, 0), word(pair, 1)));
            }
            if let (tag::WRITEABLE_REGIONS, Some(value)) = self.records.next()? {
                (self.pairs, _) = value.as_chunks();
            }
        }
    }
}

/// The first in memory, and the second.
fn halves(word: u32) -> (u16, u16) {
    (word as u16, (word >> 16) as u16)
}

/// 0 past the end.
fn word(bytes: &[u8], nth: usize) -> u32 {
    bytes.as_chunks().0.get(nth).map_or(0, |word| u32::from_le_bytes(*word))
}
