//! Tells an unedited rendering of a track from a file of the user's.
//!
//! The last two milliseconds of the sound hold one bit a sample, far too quiet to hear: a mark, the
//! track's number, and a checksum of the file. A module might play a tag as sound.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

use tockade_output::Seal;

use crate::wav;

const MARK: &[u8] = b"tck";
/// Cards that were written before tracks had a checksum end with this and the track's number.
const UNSEALED_MARK: &[u8] = b"tockade";
const SEAL: Seal =
    Seal { what: "a track", is_text: false, trailer: |crc| wav::bytes(&bits(&crc.to_le_bytes())) };

/// A WAV file of these samples, signed as the track with this folder and file number.
pub fn signed_wav(samples: &[i16], (folder, file): (u8, u8)) -> Vec<u8> {
    // The header must count the checksum's samples too.
    let mut wav = wav::file(&[samples, &bits(&[MARK, &[folder, file], &[0; 4]].concat())].concat());
    wav.truncate(wav.len() - (SEAL.trailer)(0).len());
    SEAL.apply(wav)
}

/// A copy of a track under another number is the user's.
pub fn is_on(path: &Path, (folder, file): (u8, u8)) -> io::Result<bool> {
    let [sealed, unsealed] =
        [MARK, UNSEALED_MARK].map(|mark| wav::bytes(&bits(&[mark, &[folder, file]].concat())));
    let (mut found, mut tail) = (File::open(path)?, Vec::new());
    found.seek(SeekFrom::Start(found.metadata()?.len().saturating_sub(unsealed.len() as u64)))?;
    found.read_to_end(&mut tail)?;
    Ok(tail == unsealed || tail.starts_with(&sealed) && SEAL.is_on(path)?)
}

fn bits(bytes: &[u8]) -> Vec<i16> {
    bytes.iter().flat_map(|&byte| (0..8).map(move |bit| i16::from(byte >> bit & 1))).collect()
}
