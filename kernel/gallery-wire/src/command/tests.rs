extern crate std;

use std::vec;
use std::vec::Vec;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

fn encoded(command: Command) -> Vec<u8> {
    let mut bytes = Vec::new();
    command.encode(&mut bytes);
    bytes
}

fn command(action: Action) -> Command {
    Command { board: [0xB0; 12], ticket: [0x71; 16], action }
}

#[test]
fn each_action_has_the_bytes_that_the_docs_give() {
    let table: [(Action, &[u8]); _] = [
        (Action::Sleep, &[1]),
        (Action::Wake, &[2]),
        (Action::Restart, &[3]),
        (Action::Volume(40), &[4, 40]),
        (Action::Brightness(60), &[5, 60]),
        (Action::Hide("pong"), b"\x06pong"),
        (Action::Show("pong"), b"\x07pong"),
        (Action::SetTime(0x0403_0201), &[8, 1, 2, 3, 4]),
        (Action::Loader(&[0xFC, 1]), &[9, 0xFC, 1]),
        (Action::Try("pong"), b"\x0Apong"),
    ];
    for (action, bytes) in table {
        assert_eq!(
            encoded(command(action)),
            [b"TKC1", &[0xB0; 12][..], &[0x71; 16], bytes].concat()
        );
    }
}

#[test]
fn the_longest_command_fills_its_limit() {
    let longest = encoded(command(Action::Loader(&[0; MAX_ARGUMENT_BYTES])));
    assert_eq!(longest.len() + SIGNATURE_BYTES, MAX_BYTES);
    assert!(Command::decode(&longest).is_some());
    assert_eq!(Command::decode(&[longest, vec![0]].concat()), None);
}

#[test]
fn verdicts_are_listed_by_number() {
    assert!(Verdict::ALL.iter().enumerate().all(|(number, &it)| it as usize == number));
}

#[test]
fn an_id_is_the_start_of_the_signature() {
    let bytes: Vec<u8> = (0..100).collect();
    assert_eq!(id(&bytes), [36, 37, 38, 39, 40, 41, 42, 43]);
    assert_eq!(id(&bytes[..SIGNATURE_BYTES - 1]), [0; 8]);
}

proptest! {
    #![proptest_config(tockade_harness::seeded(512))]

    #[test]
    fn a_command_decodes_to_itself(
        board: BoardId,
        ticket: Ticket,
        number: u32,
        letters in vec(any::<char>(), 0..32),
        bytes in vec(any::<u8>(), 0..=MAX_ARGUMENT_BYTES),
    ) {
        let name = std::string::String::from_iter(letters);
        for action in [
            Action::Sleep,
            Action::Wake,
            Action::Restart,
            Action::Volume(number as u8),
            Action::Brightness(number as u8),
            Action::Hide(&name),
            Action::Show(&name),
            Action::SetTime(number),
            Action::Loader(&bytes),
            Action::Try(&name),
        ] {
            let command = Command { board, ticket, action };
            let signed = encoded(command);
            prop_assert_eq!(Command::decode(&signed), Some(command));
        }
    }

    /// So a signature covers one command, and no byte of that is ignored.
    #[test]
    fn only_a_commands_own_encoding_decodes_to_it(
        number in 0..12_u8,
        argument in vec(any::<u8>(), 0..6),
        (place, change) in (0..HEADER_BYTES, any::<u8>()),
    ) {
        let mut bytes = [&MAGIC[..], &[7; 28], &[number], &argument].concat();
        bytes[place] ^= change;
        for signed in (0..=bytes.len()).map(|len| &bytes[..len]) {
            prop_assert!(Command::decode(signed).is_none_or(|it| encoded(it) == signed));
        }
    }
}
