//! The plainest WAV file there is: a 44-byte header, then one channel of 16-bit samples.

use crate::SAMPLE_RATE;

const BYTES_PER_SAMPLE: u16 = 2;

pub fn file(samples: &[i16]) -> Vec<u8> {
    let (pcm, channels) = (1u16, 1u16);
    let format = [
        &pcm.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &(SAMPLE_RATE * u32::from(BYTES_PER_SAMPLE)).to_le_bytes(),
        &BYTES_PER_SAMPLE.to_le_bytes(),
        &(8 * BYTES_PER_SAMPLE).to_le_bytes(),
    ];
    let (format, data) = (chunk(b"fmt ", &format.concat()), chunk(b"data", &bytes(samples)));
    chunk(b"RIFF", &[&b"WAVE"[..], &format, &data].concat())
}

pub fn bytes(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

fn chunk(name: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body].concat()
}
