//! A part of a node's flash, or all of it, as a scenario carries it.

use std::fmt;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use tockade_abi::map::FLASH;
use tockade_config::Exhibit;
use tockade_config::document::Value;

const ERASED: u8 = 0xFF;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Patch {
    pub node: String,
    /// From the start of flash.
    offset: usize,
    bytes: Vec<u8>,
}

impl Patch {
    /// All of a node's flash, which is erased beyond the end of `flash`.
    pub fn whole(node: &str, flash: Vec<u8>) -> Self {
        Self { node: node.into(), offset: 0, bytes: whole(flash) }
    }

    /// Whether this is all of that node's flash.
    pub fn covers(&self, node: &str) -> bool {
        self.node == node && self.bytes.len() == FLASH.len as usize
    }

    pub fn apply(&self, flash: &mut Vec<u8>) {
        *flash = whole(std::mem::take(flash));
        flash[self.offset..][..self.bytes.len()].copy_from_slice(&self.bytes);
    }

    /// No two may overlap, which bounds what a small file can unpack to.
    pub fn read_all(list: &Value, exhibit: &Exhibit) -> Option<Vec<Self>> {
        let (mut all, mut failed) = (Vec::<Self>::new(), false);
        list.list(|value| {
            let patch = (!failed).then(|| Self::read(&value, exhibit)).flatten();
            let patch = patch.and_then(|patch| match all.iter().any(|it| it.overlaps(&patch)) {
                true => value.refuse("this overlaps an earlier part of `flash`", "remove one"),
                false => Some(patch),
            });
            failed |= patch.is_none();
            patch.map(|patch| all.push(patch))
        })?;
        (!failed).then_some(all)
    }

    fn read(value: &Value, exhibit: &Exhibit) -> Option<Self> {
        let nodes: Vec<_> = exhibit.nodes.iter().map(|it| (it.name.as_str(), &it.name)).collect();
        value.table(|keys| {
            let node = match keys.optional("node") {
                Some(name) => name.choice("node", &nodes),
                None => Some(&exhibit.main_node().name),
            };
            let (address, data) = (keys.required("address"), keys.required("data"));
            let (address, data) = (address?.hex(FLASH.start..=FLASH.end() - 1)?, data?);
            let room = (FLASH.end() - address) as usize;
            let bytes = match unpack(data.text()?, room + 1) {
                None => return data.must_be("a zlib stream in Base64, as a recording writes it"),
                Some(bytes) if !(1..=room).contains(&bytes.len()) => {
                    return data.must_be(format!("1 to {room} bytes, to end within flash"));
                }
                Some(bytes) => bytes,
            };
            Some(Self { node: node?.clone(), offset: (address - FLASH.start) as usize, bytes })
        })
    }

    fn overlaps(&self, other: &Self) -> bool {
        let end = |patch: &Self| patch.offset + patch.bytes.len();
        self.offset < end(other) && other.offset < end(self) && self.node == other.node
    }
}

/// As an inline table.
impl fmt::Display for Patch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut packed = Vec::new();
        let mut encoder = ZlibEncoder::new(self.bytes.as_slice(), Compression::default());
        encoder.read_to_end(&mut packed).map_err(|_| fmt::Error)?;
        let (node, data) = (toml::Value::from(self.node.as_str()), BASE64_STANDARD.encode(packed));
        let address = FLASH.start as usize + self.offset;
        write!(f, "{{ node = {node}, address = {address:#010x}, data = \"{data}\" }}")
    }
}

fn whole(mut flash: Vec<u8>) -> Vec<u8> {
    flash.resize(FLASH.len as usize, ERASED);
    flash
}

fn unpack(text: &str, most: usize) -> Option<Vec<u8>> {
    let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>()).ok()?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(packed.as_slice()).take(most as u64).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
