//! A card as the blocks of a disk: a partition table, and one FAT16 volume with the tracks in it.

use std::{
    collections::BTreeSet,
    fs,
    io::{self, Cursor, Write},
    ops::Range,
    path::Path,
};

use fatfs::{Date, DateTime, FatType, FileSystem, FormatVolumeOptions, FsOptions, Time};
use tockade_output::Output;

use crate::{Card, Error};

const BLOCK_BYTES: usize = 512;
const CLUSTER_BYTES: usize = 8 << 10;
const MIB: usize = 1 << 20;
/// Where partitioning tools put the first volume.
const VOLUME_START: usize = MIB;
/// Room for the user's own files.
const SPARE_BYTES: usize = 32 * MIB;
/// FAT16 counts no more clusters of this size.
const MOST_BYTES: usize = 512 * MIB;
/// The disk's serial number, which here is the CRC-32 of all that follows it.
const SEAL: Range<usize> = 440..444;

/// The same tracks always give the same bytes.
pub struct Image {
    pub bytes: Vec<u8>,
    /// In the order of [`Card::tracks`].
    pub files: Vec<ImageFile>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImageFile {
    /// Such as `03/001-music.wav`.
    pub path: String,
    /// Where it lies in the image. It is in one piece, and starts a block.
    pub extent: Range<usize>,
}

impl Card {
    pub fn image(&self) -> Result<Image, Error> {
        let files: Vec<_> = self.tracks().iter().map(|it| (it.path(), it.render())).collect();
        Image::of(&files).map_err(Error::Image)
    }
}

impl Image {
    /// An image of any files, each with a path that is at most one folder deep.
    pub fn of(files: &[(String, Vec<u8>)]) -> io::Result<Self> {
        let used: usize = files.iter().map(|it| it.1.len().next_multiple_of(CLUSTER_BYTES)).sum();
        let size = (used + SPARE_BYTES).next_multiple_of(64 * MIB);
        if size > MOST_BYTES {
            let (used, most) = (used / MIB, (MOST_BYTES - SPARE_BYTES) / MIB);
            return Err(io::Error::other(format!("they take {used} MiB, and it holds {most}")));
        }
        let mut bytes = vec![0; size];
        write_partition_table(&mut bytes);
        write_volume(&mut bytes[VOLUME_START..], files)?;
        let seal = seal_of(&bytes);
        bytes[SEAL].copy_from_slice(&seal);
        let files = locate(&bytes, files)?;
        Ok(Self { bytes, files })
    }

    /// Refuses an image that has been changed, since it may hold the user's files.
    pub fn claim(path: &Path) -> Result<Output, Error> {
        Ok(Output::claim(path, "a card's image", is_as_written)?)
    }

    /// The empty end of the card takes no room on most disks.
    pub fn write(&self, mut output: Output) -> Result<(), Error> {
        let used = self.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        Ok(output.write_with(|file| {
            file.write_all(&self.bytes[..used])?;
            file.set_len(self.bytes.len() as u64)
        })?)
    }
}

fn seal_of(disk: &[u8]) -> [u8; 4] {
    crc32fast::hash(&disk[SEAL.end..]).to_le_bytes()
}

fn is_as_written(path: &Path) -> io::Result<bool> {
    if !(VOLUME_START as u64..=MOST_BYTES as u64).contains(&path.metadata()?.len()) {
        return Ok(false);
    }
    let disk = fs::read(path)?;
    Ok(disk.starts_with(&[0; SEAL.start]) && disk.get(SEAL) == Some(&seal_of(&disk)))
}

fn write_partition_table(disk: &mut [u8]) {
    const FIRST_ENTRY: usize = 446;
    const FAT16_BY_BLOCK_NUMBER: u8 = 0x0E;
    const NO_CYLINDER: [u8; 3] = [0xFE, 0xFF, 0xFF];
    let blocks = |bytes: usize| ((bytes / BLOCK_BYTES) as u32).to_le_bytes();
    let entry = [
        &[0][..],
        &NO_CYLINDER,
        &[FAT16_BY_BLOCK_NUMBER],
        &NO_CYLINDER,
        &blocks(VOLUME_START),
        &blocks(disk.len() - VOLUME_START),
    ]
    .concat();
    disk[FIRST_ENTRY..][..entry.len()].copy_from_slice(&entry);
    disk[BLOCK_BYTES - 2..BLOCK_BYTES].copy_from_slice(&[0x55, 0xAA]);
}

fn write_volume(volume: &mut [u8], files: &[(String, Vec<u8>)]) -> io::Result<()> {
    const HIDDEN_BLOCKS: Range<usize> = 28..32;
    let format = FormatVolumeOptions::new()
        .fat_type(FatType::Fat16)
        .bytes_per_cluster(CLUSTER_BYTES as u32)
        .volume_label(*b"TOCKADE    ");
    fatfs::format_volume(Cursor::new(&mut *volume), format)?;
    // `fatfs` takes the volume for the whole disk.
    let blocks_before = (VOLUME_START / BLOCK_BYTES) as u32;
    volume[HIDDEN_BLOCKS].copy_from_slice(&blocks_before.to_le_bytes());
    let options = FsOptions::new().time_provider(&Epoch);

    let folders: BTreeSet<_> =
        files.iter().filter_map(|it| Some(it.0.split_once('/')?.0)).collect();
    let system = FileSystem::new(Cursor::new(&mut *volume), options)?;
    for folder in &folders {
        system.root_dir().create_dir(folder)?;
    }
    system.unmount()?;
    put_dots_first(volume, folders.len());

    let system = FileSystem::new(Cursor::new(volume), options)?;
    for (path, contents) in files {
        system.root_dir().create_file(path)?.write_all(contents)?;
    }
    system.unmount()
}

/// `fatfs` gives a new folder's `.` and `..` long names, which a disk checker takes for damage.
fn put_dots_first(volume: &mut [u8], folders: usize) {
    const ENTRY_BYTES: usize = 32;
    let blocks = volume.chunks_mut(BLOCK_BYTES).map(|it| it.as_chunks_mut::<ENTRY_BYTES>().0);
    for entries in blocks.filter(|entries| entries[1].starts_with(b".          ")).take(folders) {
        let (own, parent, unused) = (entries[1], entries[3], [0; ENTRY_BYTES]);
        entries[..4].copy_from_slice(&[own, parent, unused, unused]);
    }
}

/// `fatfs` does not say where it put a file, but it fills a new volume from the front.
fn locate(disk: &[u8], files: &[(String, Vec<u8>)]) -> io::Result<Vec<ImageFile>> {
    let mut from = VOLUME_START;
    let locate = |(path, contents): &(String, Vec<u8>)| {
        let mut starts = (from..disk.len()).step_by(BLOCK_BYTES);
        let start = starts.find(|&start| disk[start..].starts_with(contents));
        let start = start.ok_or_else(|| io::Error::other(format!("{path} is not in one piece")))?;
        from = (start + contents.len()).next_multiple_of(BLOCK_BYTES);
        Ok(ImageFile { path: path.clone(), extent: start..start + contents.len() })
    };
    files.iter().map(locate).collect()
}

/// FAT's first day, for every file.
#[derive(Debug)]
struct Epoch;

impl fatfs::TimeProvider for Epoch {
    fn get_current_date(&self) -> Date {
        Date { year: 1980, month: 1, day: 1 }
    }

    fn get_current_date_time(&self) -> DateTime {
        DateTime {
            date: self.get_current_date(),
            time: Time { hour: 0, min: 0, sec: 0, millis: 0 },
        }
    }
}
