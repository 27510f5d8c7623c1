//! A terminal on the ST-LINK's serial port.

use std::time::Duration;

use tockade_config::nucleo::{CONSOLE_BAUD, CONSOLE_RX, CONSOLE_TX};

use super::{Model, State, Wires};
use crate::Change;
use crate::emulator::{Input, Signal};

/// A start bit, eight data bits and a stop bit.
const BYTE_TIME: Duration = Duration::from_nanos(10_000_000_000u64.div_ceil(CONSOLE_BAUD as u64));
/// A receiver samples the stop bit wrongly at about 5 %. The chip may use up half of that.
const RATE_TOLERANCE: f64 = 0.025;

/// The trace takes output a line at a time, or after this much silence, or this many bytes.
const PAUSE: Duration = Duration::from_millis(1);
const LONGEST_TRACED: usize = 256;

#[derive(Default)]
pub struct Console {
    /// When the last byte for the chip will have been sent.
    busy_until: Duration,
    untraced: Vec<u8>,
    last_heard: Duration,
}

impl Console {
    fn trace(&mut self, at: Duration, wires: &mut Wires) {
        if !self.untraced.is_empty() {
            wires.changes.push((at, Change::FromChip { tx: std::mem::take(&mut self.untraced) }));
        }
    }
}

impl Model for Console {
    fn state(&self) -> State<'_> {
        State::Serial
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        let &Signal::Uart { pin: CONSOLE_TX, byte, baud } = signal else { return };
        if (f64::from(baud) / f64::from(CONSOLE_BAUD) - 1.0).abs() > RATE_TOLERANCE {
            let message = format!("the chip sends at {baud} baud, not {CONSOLE_BAUD}");
            wires.complaints.push((at, message));
            wires.printed.extend("\u{fffd}".bytes());
            return;
        }
        self.wait(at, wires);
        self.last_heard = at;
        wires.printed.push(byte);
        self.untraced.push(byte);
        if byte == b'\n' || self.untraced.len() == LONGEST_TRACED {
            self.trace(at, wires);
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if now >= self.last_heard + PAUSE {
            self.trace(self.last_heard + PAUSE, wires);
        }
    }

    fn inject(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        wires.changes.push((at, Change::ToChip { rx: bytes.to_vec() }));
        for &byte in bytes {
            self.busy_until = self.busy_until.max(at) + BYTE_TIME;
            let input = Input::Uart { pin: CONSOLE_RX, byte, baud: CONSOLE_BAUD };
            wires.inputs.push_back((self.busy_until, input));
        }
    }

    fn finish(&mut self, now: Duration, wires: &mut Wires) {
        self.trace(now, wires);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn us(us: u64) -> Duration {
        Duration::from_micros(us)
    }

    fn hear(text: &str, baud: u32) -> (Console, Wires) {
        let (mut console, mut wires) = (Console::default(), Wires::default());
        for (index, byte) in (1..).zip(text.bytes()) {
            let signal = Signal::Uart { pin: CONSOLE_TX, byte, baud };
            console.sense(us(100 * index), &signal, &mut wires);
        }
        (console, wires)
    }

    #[test]
    fn typing_is_paced_at_the_baud_rate_and_queues_behind_earlier_typing() {
        let (mut console, mut wires) = (Console::default(), Wires::default());
        console.inject(us(1000), b"ab", &mut wires);
        console.inject(us(1100), b"c", &mut wires);
        console.inject(us(5000), b"d", &mut wires);
        let times: Vec<_> = wires.inputs.iter().map(|(at, _)| at.as_micros()).collect();
        assert_eq!(times, [1086, 1173, 1260, 5086]);
    }

    #[test]
    fn a_rate_that_a_divider_rounds_is_understood() {
        let (_, wires) = hear("ok", 115_068);
        assert_eq!((wires.printed.as_slice(), wires.complaints.len()), (&b"ok"[..], 0));
    }

    #[test]
    fn a_wrong_rate_garbles_and_draws_a_complaint() {
        let (_, wires) = hear("k", 111_111);
        assert_eq!(wires.printed, "\u{fffd}".as_bytes());
        assert_eq!(wires.complaints[0].1, "the chip sends at 111111 baud, not 115200");
    }

    #[test]
    fn output_is_traced_at_each_line_end_and_after_a_pause() {
        let (mut console, mut wires) = hear("hi\n$ ", 115_200);
        console.wait(us(9000), &mut wires);
        let sent = |text: &str| Change::FromChip { tx: text.into() };
        assert_eq!(wires.changes, [(us(300), sent("hi\n")), (us(1500), sent("$ "))]);
    }
}
