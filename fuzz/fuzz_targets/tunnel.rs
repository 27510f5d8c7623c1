//! Any steps from a gallery, among any bytes on the cable: the board takes a step only with the
//! digest of the pieces that it has published, and the loader always comes free again.

#![no_main]

use libfuzzer_sys::fuzz_target;
use tockade_abi::driver::gallery::MAX_LOADER_REPLY_BYTES;
use tockade_abi::map::{APP_FLASH, STAGING_FLASH};
use tockade_capsules_gallery::Tunnel;
use tockade_capsules_loader::{Loader, Parts, Port};
use tockade_gallery_wire::command::Verdict;
use tockade_gallery_wire::tunnel::{Digest, Piece, Request, Step};
use tockade_harness::fake::Serial;
use tockade_harness::flash::FakeFlash;
use tockade_harness::{Clock, Harness, Setup};
use tockade_kernel::Capsule;

const MOST_MOVES: usize = 32;
const PING: [u8; 2] = [0xFC, 0x01];

thread_local! {
    /// A harness is never freed, so there is only one, and the loader is serviced by hand.
    static BOARD: (Harness, Serial, FakeFlash) = {
        let clock = Clock::default();
        (Setup::new(&clock).boot(), Serial::new(&clock, 256), FakeFlash::new(&clock))
    };
}

/// Random bytes alone would seldom make a request.
fn expand(bytes: &[u8]) -> Vec<u8> {
    let address = APP_FLASH.start.to_le_bytes();
    match *bytes {
        [0] => PING.into(),
        [1, len] => [&address[..], &[len, len % 8, 0xFC, 0x11]].concat(),
        [2, filler @ ..0xFC] => [&address[..], &[filler; 512], &[0xFC, 0x07]].concat(),
        _ => bytes.into(),
    }
}

fn converse((harness, serial, flash): &(Harness, Serial, FakeFlash), input: &[u8]) {
    assert!(Piece::decode(input).is_none_or(|piece| piece.encode().eq(input.iter().copied())));

    let mut staging = vec![0xFF; STAGING_FLASH.len as usize];
    let (port, tunnel) = (Port::new(serial.clone()), Tunnel::default());
    let parts = Parts {
        flash,
        staging: &mut staging,
        attributes: &[0; _],
        is_allowed: true,
        control: tockade_harness::PROCESS_CONTROL,
        flash_write: tockade_harness::APP_FLASH_WRITE,
    };
    let line = tunnel.beside(&port);
    let mut loader = Loader::new(&line, parts);
    let mut run = |millis| {
        harness.advance(millis);
        harness.context(|context| loader.service(context));
    };
    let accept = |argument: &[u8]| harness.context(|context| tunnel.accept(argument, context));
    let ask = |request: Request| accept(&Vec::from_iter(request.encode()));

    // The latest step that was taken, and the digests before and after its reply.
    let (mut step, mut before, mut after) = (Step::default(), Digest::default(), Digest::default());
    let mut buffer = [0; MAX_LOADER_REPLY_BYTES];
    for (kind, rest) in input.split(|&it| it == b'\n').take(MOST_MOVES).flat_map(<[_]>::split_first)
    {
        let bytes = &expand(rest)[..];
        let next = match kind % 8 {
            0 => Request {
                step: Step { session: step.session + 1, number: 0 },
                heard: [0; _],
                bytes,
            },
            _ => Request { step: step.next(), heard: after, bytes },
        };
        match kind % 8 {
            0..=2 if ask(next) == Verdict::Done && !bytes.is_empty() => {
                (step, before, after) = (next.step, next.heard, next.heard);
            }
            3 => _ = ask(Request { step, heard: before, bytes }),
            4 => assert_ne!(ask(Request { heard: [*kind; _], ..next }), Verdict::Done),
            5 if Request::decode(rest).is_none() => assert_eq!(accept(rest), Verdict::OutOfRange),
            6 => serial.type_in(bytes),
            7 => run(200 * u32::from(*kind)),
            _ => {}
        }
        for _ in 0..kind / 32 {
            run(100);
            if let len @ 1.. = tunnel.take_piece(&mut buffer).unwrap() {
                let piece = Piece::decode(&buffer[..len]).unwrap();
                assert_eq!(piece.step, step);
                after = piece.added_to(if piece.index == 0 { before } else { after });
            }
        }
    }

    (0..400).for_each(|_| run(500));
    assert!(!harness.context(|context| context.shared.is_loading()));
    let step = Step { session: u32::MAX, number: 0 };
    assert_eq!(ask(Request { step, heard: [0; _], bytes: &PING }), Verdict::Done);
    run(1);
    let len = tunnel.take_piece(&mut buffer).unwrap();
    assert_eq!(Piece::decode(&buffer[..len]).unwrap().bytes, [0xFC, 0x11]);
    serial.take_output();
}

fuzz_target!(|input: &[u8]| BOARD.with(|board| converse(board, input)));
