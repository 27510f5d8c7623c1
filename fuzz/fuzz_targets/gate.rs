//! Any series of commands, signed or not: the gate obeys just those that a plain model of it does,
//! and changes its ticket only for those.

#![no_main]

use ed25519_dalek::{Signature, Signer, SigningKey};
use libfuzzer_sys::fuzz_target;
use tockade_abi::driver::gallery::{LATEST, LATEST_AUTHENTIC};
use tockade_capsules_gallery::Gate;
use tockade_gallery_wire::command::{self, BoardId, Command, MAGIC, Ticket, Verdict};
use tockade_harness::fake::Entropy;
use tockade_harness::{Clock, Harness, Setup};

const BOARD: BoardId = [0xB0; 12];
const MOST_MOVES: usize = 8;
const MOST_SERVICES: usize = 100;

thread_local! {
    /// A harness is never freed, so there is only one, and the gate is serviced by hand. Its clock
    /// stands still, and it has no game for the gate to wait for.
    static HARNESS: Harness = Setup::new(&Clock::default()).boot();
    static KEYS: [SigningKey; 2] = [1, 2].map(|seed| SigningKey::from_bytes(&[seed; 32]));
}

/// What a move stands for. Random bytes alone would never hold a ticket or a signature.
fn expand(step: &[u8], ticket: Ticket, last: &[u8], keys: &[SigningKey; 2]) -> Vec<u8> {
    let &[kind, place, change, ref action @ ..] = step else { return step.to_vec() };
    let mut bytes =
        [&MAGIC[..], &BOARD, &ticket, &action.repeat(1 + usize::from(kind / 8))].concat();
    let alter = |bytes: &mut [u8]| bytes[usize::from(place) % bytes.len()] ^= change;
    match kind % 8 {
        0 => return action.to_vec(),
        1 => return last.to_vec(),
        2 => alter(&mut bytes),
        _ => {}
    }
    bytes.extend(keys[usize::from(kind % 8 == 3)].sign(&bytes).to_bytes());
    if kind % 8 == 4 {
        alter(&mut bytes);
    }
    bytes
}

fn authentic<'a>(bytes: &'a [u8], ticket: Ticket, key: &SigningKey) -> Option<Command<'a>> {
    let (signed, signature) = bytes.split_last_chunk()?;
    let command = Command::decode(signed).filter(|it| (it.board, it.ticket) == (BOARD, ticket))?;
    key.verify_strict(signed, &Signature::from_bytes(signature)).ok().and(Some(command))
}

fn converse(harness: &Harness, keys: &[SigningKey; 2], input: &[u8]) {
    harness.context(|context| context.shared.board_id = BOARD);
    let mut gate = Gate::new(keys[0].verifying_key().as_bytes(), &mut Entropy::default(), 0);
    let (mut used_tickets, mut last_obeyed) = (Vec::new(), Vec::new());
    for step in input.split(|&byte| byte == b'\n').take(MOST_MOVES) {
        let ticket = gate.ticket();
        assert!(!used_tickets.contains(&ticket));
        let bytes = expand(step, ticket, &last_obeyed, keys);
        let expected = authentic(&bytes, ticket, &keys[0]).map(|command| command.action);

        gate.submit(&bytes).unwrap();
        let mut times_obeyed = 0;
        let mut service = |context: &mut _| {
            gate.service(context, |action, _| {
                assert_eq!(Some(action), expected);
                times_obeyed += 1;
                Verdict::Done
            })
        };
        assert!((0..MOST_SERVICES).any(|_| harness.context(&mut service)), "it is stuck");

        let outcome = gate.outcome(LATEST).unwrap();
        assert_eq!(times_obeyed, usize::from(expected.is_some()));
        assert_eq!(outcome.verdict == Verdict::Done as u32, expected.is_some());
        assert_eq!(outcome.ticket != ticket, expected.is_some());
        if expected.is_some() {
            used_tickets.push(ticket);
            last_obeyed = bytes;
        }
        let kept = gate.outcome(LATEST_AUTHENTIC).map_or([0; 8], |outcome| outcome.command);
        assert_eq!(kept, command::id(&last_obeyed));
    }
}

fuzz_target!(|input: &[u8]| {
    HARNESS.with(|harness| KEYS.with(|keys| converse(harness, keys, input)));
});
