//! Builds apps in the Tock Binary Format, sharing no code with the parser that they test.

use sha2::{Digest, Sha256};
use tockade_abi::label::{self, Label};
use tockade_abi::map::SLOTS;
use tockade_abi::need::Need;
use zerocopy::IntoBytes;

/// Where things are in every app's binary.
pub(crate) mod code {
    pub const ENTRY: u32 = 0x20;
    pub const LOOP: u32 = 0x30;
    /// One function for each driver, four bytes apart.
    pub const UPCALLS: u32 = 0x40;
    /// `svc 0` to `svc 255`.
    pub const SVC_TABLE: u32 = 0x100;
}

const SVC_OPCODE: u8 = 0xDF;

/// An app, laid out as `elf2tab` would. Tests may spoil any field.
#[derive(Clone, Debug)]
pub struct Tbf {
    pub name: Vec<u8>,
    pub enabled: bool,
    pub total_bytes: u32,
    /// Of the total.
    pub footer_bytes: u32,
    pub minimum_ram_bytes: u32,
    pub kernel_version: Option<(u16, u16)>,
    /// Its RAM, and its flash from the header on.
    pub fixed_addresses: Option<(u32, u32)>,
    /// Types and values, after the usual ones.
    pub more_records: Vec<(u16, Vec<u8>)>,
    /// A game's label and its list of needs, for the tools to read. They overwrite the code.
    pub label: Vec<u8>,
}

impl Tbf {
    /// The header and its trailer.
    pub const PROTECTED_BYTES: u32 = 0x100;

    /// Position independent, with 16 KiB of RAM.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            enabled: true,
            total_bytes: 2048,
            footer_bytes: 0,
            minimum_ram_bytes: 15 * 1024,
            kernel_version: Some((2, 2)),
            fixed_addresses: None,
            more_records: Vec::new(),
            label: Vec::new(),
        }
    }

    pub fn with_ram(self, minimum_ram_bytes: u32) -> Self {
        Self { minimum_ram_bytes, ..self }
    }

    pub fn fixed_at(self, flash: u32, ram: u32) -> Self {
        Self { fixed_addresses: Some((ram, flash)), ..self }
    }

    pub fn in_slot(self, slot: usize) -> Self {
        self.fixed_at(SLOTS[slot].flash.start, SLOTS[slot].ram.start)
            .with_ram(SLOTS[slot].ram.len - 1)
    }

    pub fn with_record(mut self, tag: u16, words: &[u32]) -> Self {
        self.more_records.push((tag, le_bytes(words)));
        self
    }

    pub fn with_label(self, canvas: [u32; 2], needs: &[Need]) -> Self {
        let label = Label { need_count: needs.len() as u8, ..Label::new(canvas) };
        Self { label: [label.as_bytes(), needs.as_bytes()].concat(), ..self }
    }

    /// Each entry is a driver's number, a block of 64 commands and a mask of them.
    pub fn with_permissions(mut self, entries: &[(u32, u32, u64)]) -> Self {
        let mut value = (entries.len() as u16).to_le_bytes().to_vec();
        for &(driver, block, mask) in entries {
            value.extend(le_bytes(&[driver, block, mask as u32, (mask >> 32) as u32]));
        }
        self.more_records.push((6, value));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut records = vec![(3, self.name.clone())];
        if let Some((ram, flash)) = self.fixed_addresses {
            records.push((5, le_bytes(&[ram, flash.wrapping_add(Self::PROTECTED_BYTES)])));
        }
        if let Some((major, minor)) = self.kernel_version {
            records.push((8, le_bytes(&[u32::from(minor) << 16 | u32::from(major)])));
        }
        records.extend(self.more_records.clone());
        let records: Vec<u8> =
            records.iter().flat_map(|(tag, value)| record(*tag, value)).collect();

        // The base, then a Main record and a Program record, then the rest.
        let header_bytes = 16 + 16 + 24 + records.len() as u32;
        let trailer = Self::PROTECTED_BYTES - header_bytes;
        let program = [
            trailer + code::ENTRY + 1,
            trailer,
            self.minimum_ram_bytes,
            self.total_bytes.wrapping_sub(self.footer_bytes),
            0,
        ];
        let mut bytes =
            le_bytes(&[header_bytes << 16 | 2, self.total_bytes, self.enabled.into(), 0]);
        bytes.extend(record(1, &le_bytes(&program[..3])));
        bytes.extend(record(9, &le_bytes(&program)));
        bytes.extend(records);
        Self::seal(&mut bytes);

        bytes.resize((Self::PROTECTED_BYTES + code::SVC_TABLE) as usize, 0);
        bytes.extend((0..=u8::MAX).flat_map(|class| [class, SVC_OPCODE]));
        let start = Self::PROTECTED_BYTES as usize + label::OFFSET;
        bytes.splice(start..bytes.len().min(start + self.label.len()), self.label.iter().copied());
        bytes.resize(self.total_bytes as usize, 0);
        bytes
    }

    /// Writes a SHA-256 at the start of the footers, which are the last `footer_bytes`.
    pub fn hash(bytes: &mut [u8], footer_bytes: usize) {
        let (hashed, footers) = bytes.split_at_mut(bytes.len() - footer_bytes);
        let footer = record(128, &[&le_bytes(&[3]), &Sha256::digest(hashed)[..]].concat());
        footers[..footer.len()].copy_from_slice(&footer);
    }

    /// Makes the checksum right for whatever the header now holds.
    pub fn seal(bytes: &mut [u8]) {
        let header_bytes = usize::from(u16::from_le_bytes([bytes[2], bytes[3]]));
        bytes[12..16].fill(0);
        let words = bytes.as_chunks().0.iter().take(header_bytes / 4);
        let checksum = words.fold(0, |sum, word| sum ^ u32::from_le_bytes(*word));
        bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    }
}

fn record(tag: u16, value: &[u8]) -> Vec<u8> {
    let mut bytes = [&tag.to_le_bytes(), &(value.len() as u16).to_le_bytes(), value].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn le_bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
