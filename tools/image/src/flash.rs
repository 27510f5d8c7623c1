//! Lays out bank 1 of a node's flash.

use crc::{CRC_32_ISO_HDLC, Crc};
use elf::{ElfBytes, abi::PT_LOAD, endian::LittleEndian};
use tockade_abi::{
    Span,
    manifest::{Identity, Manifest, Name},
    map::{APP_FLASH, FLASH_BANK_1, KERNEL_FLASH, MANIFEST_FLASH},
    tbf,
};
use zerocopy::IntoBytes;

use crate::{Inventory, attributes, inventory, nameplate};

pub(crate) const ERASED: u8 = 0xFF;

pub(crate) struct Flash {
    pub bytes: Vec<u8>,
    pub kernel_bytes: u32,
}

impl Flash {
    pub fn with_kernel(elf: &[u8]) -> Result<Self, String> {
        let mut flash = Self { bytes: vec![ERASED; FLASH_BANK_1.len as usize], kernel_bytes: 0 };
        let elf =
            ElfBytes::<LittleEndian>::minimal_parse(elf).map_err(|error| error.to_string())?;
        let segments = elf.segments().into_iter().flatten();
        for segment in segments.filter(|segment| segment.p_type == PT_LOAD && segment.p_filesz > 0)
        {
            let span = Span::new(segment.p_paddr as u32, segment.p_filesz as u32);
            if !KERNEL_FLASH.contains(span) {
                return Err(format!("it has bytes at {span}, outside {KERNEL_FLASH}"));
            }
            flash.put(span.start, elf.segment_data(&segment).map_err(|error| error.to_string())?);
            flash.kernel_bytes = flash.kernel_bytes.max(span.end() - KERNEL_FLASH.start);
        }
        Ok(flash)
    }

    /// The names and the kernel's checksum go in too, for the audits.
    pub fn put_manifest(&mut self, manifest: &Manifest, title: &str, node: &str) {
        let kernel = &self.bytes[..KERNEL_FLASH.len as usize];
        let build = Crc::<u32>::new(&CRC_32_ISO_HDLC).checksum(kernel);
        let firmware = format!("{}, build {build:#010x}", env!("CARGO_PKG_VERSION"));
        let [exhibit, node, firmware] = [title, node, &firmware].map(Name::new);
        let mut manifest = manifest.clone();
        manifest.identity = Identity { exhibit, node, firmware };
        self.put(MANIFEST_FLASH.start, manifest.as_bytes());
    }

    pub fn put_nameplate(&mut self, title: &str, node: &str) {
        self.put(nameplate::FLASH.start, &nameplate::encode(title, node));
    }

    /// Takes each TBF and its address, lowest first, and chains them with padding.
    pub fn put_apps<'a>(&mut self, apps: impl Iterator<Item = (u32, &'a [u8])>) {
        let mut next = APP_FLASH.start;
        for (address, tbf) in apps {
            if address > next {
                self.put(next, &tbf::padding(address - next));
            }
            self.put(address, tbf);
            next = address + tbf.len() as u32;
        }
    }

    pub fn put_attributes(
        &mut self,
        display: Option<[u32; 2]>,
        inventory: &Inventory,
        reserved_ram: &[Span],
    ) {
        let text = inventory.encode();
        let span = Span::new(inventory::FLASH.start, text.len() as u32);
        self.put(span.start, &text);
        let bytes = attributes::encode(self.kernel_bytes, display, span, reserved_ram);
        self.put(APP_FLASH.start - bytes.len() as u32, &bytes);
    }

    pub fn put(&mut self, address: u32, bytes: &[u8]) {
        self.bytes[(address - FLASH_BANK_1.start) as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}
