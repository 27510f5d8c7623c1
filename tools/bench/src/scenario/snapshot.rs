//! A display's picture as a PNG file, which replaces only an earlier snapshot.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use tockade_output::{Output, Seal};

use crate::{Error, Picture};

/// The chunk that ends every PNG file.
const IEND: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

const SEAL: Seal = Seal {
    what: "a snapshot",
    is_text: false,
    trailer: |crc| {
        let text = format!("Comment\0tockade checksum {crc:08x}");
        let chunk = [b"tEXt", text.as_bytes()].concat();
        let [len, chunk_crc] = [text.len() as u32, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
        [&len[..], &chunk, &chunk_crc, IEND].concat()
    },
};

/// Claims a file for a picture of this one's size.
pub fn claim(path: &Path, picture: &Picture) -> Result<Output, Error> {
    let size = (picture.width(), picture.height());
    let is_ours = move |file: &Path| Ok(SEAL.is_on(file)? || is_unsealed(&fs::read(file)?, size));
    Ok(Output::claim(path, SEAL.what, is_ours)?)
}

pub fn save(path: &Path, picture: &Picture) -> Result<(), Error> {
    let mut png = encode(picture.rgb(), (picture.width(), picture.height()));
    png.truncate(png.len() - IEND.len());
    Ok(claim(path, picture)?.write(&SEAL.apply(png))?)
}

/// A snapshot from before they had a seal is known by being, byte for byte, what [`encode`] makes
/// of its own pixels. A paint program compresses them differently.
fn is_unsealed(file: &[u8], size @ (width, height): (usize, usize)) -> bool {
    let mut rgb = vec![0; 3 * width * height];
    let decoded = png::Decoder::new(Cursor::new(file)).read_info();
    decoded.and_then(|mut png| png.next_frame(&mut rgb)).is_ok() && encode(&rgb, size) == file
}

fn encode(rgb: &[u8], (width, height): (usize, usize)) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(rgb)?;
        writer.finish()
    });
    written.expect("a Vec takes any bytes, and a picture has its size");
    file
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_untouched_snapshot_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (path, picture) = (folder.path().join("a.png"), Picture::dark(8, 4));
        save(&path, &Picture::new(2, vec![[9; 3]; 2])).unwrap();
        save(&path, &picture).unwrap();
        let sealed = fs::read(&path).unwrap();
        let mut reader = png::Decoder::new(Cursor::new(&sealed)).read_info().unwrap();
        reader.finish().unwrap();
        assert!(reader.info().uncompressed_latin1_text[0].text.starts_with("tockade checksum"));

        let unsealed = encode(picture.rgb(), (8, 4));
        fs::write(&path, &unsealed).unwrap();
        save(&path, &picture).unwrap();

        // A paint program may well keep the comment.
        let painted = encode(&[7; 3 * 8 * 4], (8, 4));
        let comment = &sealed[unsealed.len() - IEND.len()..];
        let retouched = [&painted[..painted.len() - IEND.len()], comment].concat();
        for theirs in [retouched, encode(&[7; 3 * 4], (2, 2)), b"not a picture".into()] {
            fs::write(&path, &theirs).unwrap();
            assert!(save(&path, &picture).is_err() && fs::read(&path).unwrap() == theirs);
        }
    }
}
