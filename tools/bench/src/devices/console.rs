//! A terminal on the console's pins: the ST-LINK's serial port, or an adapter.

use std::time::Duration;

use tockade_config::nucleo::CONSOLE_BAUD;

use super::serial::SerialPort;
use crate::emulator::Signal;
use crate::model::{Channel, Description, Model, Wires};

/// Begins each of the loader's replies, and is no part of any text.
const LOADER_ESCAPE: u8 = 0xFC;
/// A reply is over after this much silence, or when it is answered.
const REPLY_PAUSE: Duration = Duration::from_millis(2);
/// A scene looks at these every 20 ms, which is time for 230 characters.
const LINES_KEPT: usize = 16;
const LINE_BYTES_KEPT: usize = 256;

pub struct Console {
    port: SerialPort,
    /// Bytes before this time belong to a reply.
    reply_ends: Duration,
    line: Vec<u8>,
    latest_lines: Vec<String>,
}

impl Console {
    pub fn new(pins: tockade_config::Console) -> Self {
        let port = SerialPort::new(pins.tx, pins.rx, CONSOLE_BAUD);
        Self { port, reply_ends: Duration::ZERO, line: Vec::new(), latest_lines: Vec::new() }
    }

    fn keep(&mut self, byte: u8) {
        if byte != b'\n' {
            return self.line.extend((self.line.len() < LINE_BYTES_KEPT).then_some(byte));
        }
        if self.latest_lines.len() == LINES_KEPT {
            self.latest_lines.remove(0);
        }
        self.latest_lines.push(String::from_utf8_lossy(&self.line).into_owned());
        self.line.clear();
    }
}

impl Description for Console {
    fn channels(&self) -> Vec<Channel> {
        self.port.channels()
    }

    fn can_send(&self) -> bool {
        true
    }
}

impl Model for Console {
    fn latest_lines(&self) -> &[String] {
        &self.latest_lines
    }

    fn power(&mut self, _at: Duration, _on: bool, _wires: &mut Wires) {
        self.latest_lines.clear();
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        let &Signal::Uart { pin, byte, baud } = signal else { return };
        if pin != self.port.tx {
            return;
        }
        if !self.port.understands(baud) {
            wires.complaints.push((at, self.port.wrong_rate(baud)));
            wires.printed.extend("\u{fffd}".bytes());
            return;
        }
        wires.received.push(byte);
        if byte == LOADER_ESCAPE || at < self.reply_ends {
            self.reply_ends = at + REPLY_PAUSE;
        } else {
            wires.printed.push(byte);
            self.keep(byte);
        }
        self.port.note(at, byte, wires);
        if byte == b'\n' {
            self.port.trace(at, wires);
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        self.port.wait(now, wires);
    }

    fn inject(&mut self, at: Duration, bytes: &[u8], wires: &mut Wires) {
        self.reply_ends = Duration::ZERO;
        self.port.send(at, Duration::ZERO, bytes, wires);
    }

    fn finish(&mut self, now: Duration, wires: &mut Wires) {
        self.port.trace(now, wires);
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::nucleo::CONSOLE_TX;

    use super::*;
    use crate::Change;

    fn console() -> Console {
        Console::new(tockade_config::Console::ST_LINK)
    }

    fn us(us: u64) -> Duration {
        Duration::from_micros(us)
    }

    fn hear(text: &str, baud: u32) -> (Console, Wires) {
        let (mut console, mut wires) = (console(), Wires::default());
        for (index, byte) in (1..).zip(text.bytes()) {
            let signal = Signal::Uart { pin: CONSOLE_TX, byte, baud };
            console.sense(us(100 * index), &signal, &mut wires);
        }
        (console, wires)
    }

    #[test]
    fn typing_is_paced_at_the_baud_rate_and_queues_behind_earlier_typing() {
        let (mut console, mut wires) = (console(), Wires::default());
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
    fn a_reply_from_the_loader_is_received_but_not_printed() {
        let (mut console, mut wires) = hear("a", 115_200);
        let mut hear = |console: &mut Console, at, byte| {
            console.sense(
                us(at),
                &Signal::Uart { pin: CONSOLE_TX, byte, baud: 115_200 },
                &mut wires,
            );
        };
        for (at, byte) in [(200, 0xFC), (300, b'x'), (400, b'\n'), (2500, b'b'), (2600, 0xFC)] {
            hear(&mut console, at, byte);
        }
        console.inject(us(2700), b"\xFC\x22", &mut Wires::default());
        hear(&mut console, 3000, b'c');
        assert_eq!(wires.printed, b"abc");
        assert_eq!(wires.received, b"a\xFCx\nb\xFCc");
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
