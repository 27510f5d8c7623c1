//! Apps as Tock packages them: a TBF is one binary, and a TAB is a tar file of alternatives.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use tockade_abi::{
    TOCK_VERSION,
    canvas::{self, Misfit},
    label::Label,
    need::Need,
    tbf::{BASE_HEADER_BYTES, Header},
};
use tockade_config::metadata::{SettingRanges, TAB_METADATA};

use crate::{Error, cannot};

/// Those whose code a Cortex-M4 runs, the best first.
const ARCHITECTURES: [&str; 3] = ["cortex-m4", "cortex-m3", "cortex-m0"];
const MAX_FILE_MIB: u64 = 32;
const TAR_BLOCK_BYTES: usize = 512;
/// How a SHA-256 footer begins: type 128, 36 bytes long, format 3. The digest follows.
const SHA256_FOOTER: [u8; 8] = [128, 0, 36, 0, 3, 0, 0, 0];
const SHA256_BYTES: usize = 32;
/// Offsets in a header, and one of the flags.
const FLAGS: usize = 8;
const CHECKSUM: usize = 12;
const STICKY: u8 = 1 << 1;

/// A TBF whose header is sound.
#[derive(Clone, Debug, Default)]
pub struct Tbf {
    pub bytes: Vec<u8>,
    pub name: String,
    /// Where its first byte must be, unless it is position independent.
    pub flash_start: Option<u32>,
    pub ram_start: Option<u32>,
    pub minimum_ram_bytes: u32,
    pub ram_block_bytes: u32,
    /// The width and height that it draws, if it has a label to say so.
    pub canvas: Option<[u32; 2]>,
    pub elf: Option<PathBuf>,
}

impl Tbf {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let header = Header::parse(bytes).map_err(|error| error.to_string())?;
        let header = header.ok_or("it is padding, not an app")?;
        let binary = &bytes[header.protected_bytes as usize..header.binary_end as usize];
        Ok(Self {
            bytes: bytes[..header.total_bytes as usize].to_vec(),
            name: header.name.to_owned(),
            flash_start: header
                .fixed_flash
                .map(|binary| binary.wrapping_sub(header.protected_bytes)),
            ram_start: header.fixed_ram,
            minimum_ram_bytes: header.minimum_ram_bytes,
            ram_block_bytes: header.ram_block_bytes(),
            canvas: Label::find(binary).map(Label::canvas),
            elf: None,
        })
    }

    /// As `elf2tab -n NAME --kernel-major 2 --kernel-minor 2 --app-heap 0 --kernel-heap 0 --sha256`
    /// does. The footer's 40 bytes come out of the padding.
    pub fn from_elf(name: &str, elf: &Path) -> Result<Self, Error> {
        let mut file = File::open(elf).map_err(cannot("read", elf))?;
        let mut bytes = Vec::new();
        elf2tab::convert::elf_to_tbf(
            &mut file,
            &mut bytes,
            Some(name.to_owned()),
            false,              // verbose
            None,               // stack: the size of the .stack section
            0,                  // app heap
            0,                  // kernel heap
            None,               // protected region: from app.ld
            Vec::new(),         // permissions
            (None, None, None), // storage ids
            Some(TOCK_VERSION),
            None,  // short id
            false, // disabled
            0,     // minimum footer size
            0,     // app version
            true,  // SHA-256
            false, // SHA-384
            false, // SHA-512
            None,  // RSA key
            None,  // ECDSA key
        )
        .map_err(cannot("package", elf))?;
        let tbf =
            Self::parse(&bytes).map_err(|output| Error::Build { what: name.into(), output })?;
        Ok(Self { elf: Some(elf.to_owned()), ..tbf })
    }

    /// Marks it as one that `tockloader` leaves in place unless forced.
    pub fn sticky(self) -> Self {
        let flags = self.bytes[FLAGS] | STICKY;
        self.with_flags(flags)
    }

    /// Makes it as disabled and as sticky as `other` is.
    pub fn with_flags_of(self, other: &Self) -> Self {
        self.with_flags(other.bytes[FLAGS])
    }

    /// Its checksum and its SHA-256 cover the flags.
    fn with_flags(mut self, flags: u8) -> Self {
        let end = self.binary_end();
        let (binary, footers) = self.bytes.split_at_mut(end);
        let footer = |binary: &[u8]| [&SHA256_FOOTER[..], &Sha256::digest(binary)].concat();
        let was_whole = footers.starts_with(&footer(binary));
        // The checksum is the XOR of the header's other words.
        binary[CHECKSUM] ^= binary[FLAGS] ^ flags;
        binary[FLAGS] = flags;
        // A damaged app must not gain a digest that holds.
        if was_whole {
            footers[..SHA256_FOOTER.len() + SHA256_BYTES].copy_from_slice(&footer(binary));
        }
        self
    }

    /// Whether it can run on a node with this display, as far as it says.
    pub fn suits(&self, display: Option<[u32; 2]>) -> Result<(), Misfit> {
        self.canvas
            .zip(display)
            .map_or(Ok(()), |(own, display)| canvas::fit(own, display).map(drop))
    }

    /// The devices that its label declares. `None` if it has no label, or a list that is unsound.
    pub fn needs(&self) -> Option<&[Need]> {
        let header = Header::parse(&self.bytes).ok()??;
        Label::find_needs(&self.bytes[header.protected_bytes as usize..header.binary_end as usize])
    }

    /// What it takes before it is padded to a power of two.
    pub fn used_bytes(&self) -> u32 {
        self.flash_bytes().min((self.binary_end() + SHA256_FOOTER.len() + SHA256_BYTES) as u32)
    }

    /// All that loading it and changing its flags leave alone. A crash log keeps the CRC of this.
    pub fn code(&self) -> &[u8] {
        self.bytes.get(BASE_HEADER_BYTES..self.binary_end()).unwrap_or_default()
    }

    fn binary_end(&self) -> usize {
        let header = Header::parse(&self.bytes).ok().flatten();
        header.map_or(self.bytes.len(), |header| header.binary_end as usize)
    }

    pub fn flash_bytes(&self) -> u32 {
        self.bytes.len() as u32
    }
}

/// The same members as `elf2tab --deterministic` packs; its library stops at the TBF. The metadata
/// also has the app's settings, if there are any.
pub fn tab(name: &str, variants: &[Tbf], settings: &SettingRanges) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(Vec::new());
    let mut add = |path: &str, contents: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(contents.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, path, contents)
    };
    let (major, minor) = TOCK_VERSION;
    let mut metadata = format!(
        "tab-version = 1\nname = \"{name}\"\nminimum-tock-kernel-version = \"{major}.{minor}\"\n"
    );
    if !settings.is_empty() {
        metadata += "\n[tockade.settings]\n";
        metadata += &toml::to_string(settings).map_err(io::Error::other)?;
    }
    add(TAB_METADATA, metadata.as_bytes())?;
    for tbf in variants {
        let [flash, ram] = [tbf.flash_start, tbf.ram_start].map(Option::unwrap_or_default);
        add(&format!("{}.{flash:#010x}.{ram:#010x}.tbf", ARCHITECTURES[0]), &tbf.bytes)?;
    }
    tar.into_inner()
}

/// The binaries for this chip in a .tab or .tbf file, the best first, or why there are none.
pub fn read(path: &Path) -> Result<Vec<Tbf>, String> {
    let mut bytes = Vec::new();
    let file = File::open(path).map(|file| file.take(MAX_FILE_MIB << 20));
    file.and_then(|mut file| file.read_to_end(&mut bytes)).map_err(|error| error.to_string())?;
    if bytes.len() as u64 == MAX_FILE_MIB << 20 {
        return Err(format!("it must be under {MAX_FILE_MIB} MiB"));
    }
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "tbf" => Ok(vec![for_cortex_m(&bytes)?]),
        Some(extension) if extension == "tab" => unpack(&bytes),
        _ => Err("an app is a .tab or .tbf file".to_owned()),
    }
}

/// Reads a TBF that must be for this chip. A TBF does not name its architecture, but only Thumb
/// code is entered at an odd address.
pub fn for_cortex_m(bytes: &[u8]) -> Result<Tbf, String> {
    let tbf = Tbf::parse(bytes)?;
    match Header::parse(bytes) {
        Ok(Some(header)) if header.entry_offset % 2 == 1 => Ok(tbf),
        _ => Err("it is not for a Cortex-M: its entry point is not Thumb code".to_owned()),
    }
}

/// The binaries for this chip in the bytes of a TAB.
pub fn unpack(tab: &[u8]) -> Result<Vec<Tbf>, String> {
    let members = members(tab).map_err(|_| "it is cut short, or is not a TAB")?;
    let architecture = |name: &str| name.split('.').next().unwrap_or_default().to_owned();
    let mut variants = Vec::new();
    for wanted in ARCHITECTURES {
        for (name, bytes) in members.iter().filter(|(name, _)| architecture(name) == wanted) {
            variants.push(for_cortex_m(bytes).map_err(|reason| format!("{name}: {reason}"))?);
        }
    }
    if !variants.is_empty() {
        return Ok(variants);
    }
    let mut found: Vec<_> = members.iter().map(|(name, _)| architecture(name)).collect();
    found.sort();
    found.dedup();
    Err(match found.as_slice() {
        [] => "it holds no binaries".to_owned(),
        found => format!("it is built for {}, not {}", found.join(", "), ARCHITECTURES[0]),
    })
}

/// The name and contents of each TBF in a whole tar file.
fn members(tab: &[u8]) -> io::Result<Vec<(String, &[u8])>> {
    let (mut members, mut end) = (Vec::new(), 0);
    for entry in tar::Archive::new(tab).entries()? {
        let entry = entry?;
        let name = entry.path()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let start = entry.raw_file_position() as usize;
        end = start.saturating_add(entry.size() as usize);
        let contents = tab.get(start..end).ok_or(io::ErrorKind::UnexpectedEof)?;
        if name.ends_with(".tbf") {
            members.push((name, contents));
        }
    }
    // Two empty blocks close a tar file. The reader does not miss them, so it cannot see every cut.
    let closed = tab.len() >= end.next_multiple_of(TAR_BLOCK_BYTES) + 2 * TAR_BLOCK_BYTES;
    if closed { Ok(members) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
