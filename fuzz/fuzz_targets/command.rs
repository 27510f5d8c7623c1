//! Any bytes as a gallery's command: they never panic the decoder, and none of them is ignored.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tockade_gallery_wire::command::{Command, MAX_BYTES, SIGNATURE_BYTES};

fuzz_target!(|input: &[u8]| {
    if let Some(command) = Command::decode(input) {
        let mut encoded = Vec::new();
        command.encode(&mut encoded);
        assert_eq!(encoded, input);
        assert!(input.len() + SIGNATURE_BYTES <= MAX_BYTES);
    }
});
