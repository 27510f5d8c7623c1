//! The TCP stream as the MQTT client sees it: without the packets that are too long for its buffer.
//!
//! The broker is told the limit, but Mosquitto 2.0 oversteps it by a byte. The client would then end
//! the connection, and a retained message would end every later one too.

use embedded_io_async::{ErrorKind, ErrorType, Read, Write};

use super::MAX_INCOMING_BYTES;
use crate::stack::Stream;
use crate::until;

/// The packet's type, and a length of up to four bytes.
const MAX_FIXED_HEADER_BYTES: usize = 5;

pub struct Transport<'s, 'a> {
    stream: Stream<'s, 'a>,
    /// Of the packet that is being read.
    bytes_left: usize,
    is_too_long: bool,
}

impl<'s, 'a> Transport<'s, 'a> {
    pub fn new(stream: Stream<'s, 'a>) -> Self {
        Self { stream, bytes_left: 0, is_too_long: false }
    }

    /// Gives 0 if there is nothing to read yet.
    fn read_now(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        loop {
            if self.bytes_left == 0 {
                let mut header = [0; MAX_FIXED_HEADER_BYTES];
                let len = self.stream.peek(&mut header)?;
                let Some(packet_bytes) = packet_bytes(&header[..len])? else { return Ok(0) };
                self.bytes_left = packet_bytes;
                self.is_too_long = packet_bytes > MAX_INCOMING_BYTES;
            }
            let wanted = buffer.len().min(self.bytes_left);
            let len = self.stream.read_now(&mut buffer[..wanted])?;
            self.bytes_left -= len;
            if len == 0 || !self.is_too_long {
                return Ok(len);
            }
        }
    }
}

/// The length of the packet that begins so. `None` until its whole fixed header has come.
fn packet_bytes(start: &[u8]) -> Result<Option<usize>, ErrorKind> {
    let mut body_bytes = 0;
    for (nth, &byte) in start.iter().skip(1).enumerate() {
        body_bytes |= usize::from(byte & 0x7F) << (7 * nth);
        if byte < 0x80 {
            return Ok(Some(2 + nth + body_bytes));
        }
    }
    if start.len() < MAX_FIXED_HEADER_BYTES { Ok(None) } else { Err(ErrorKind::InvalidData) }
}

impl ErrorType for Transport<'_, '_> {
    type Error = ErrorKind;
}

impl Read for Transport<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> impl Future<Output = Result<usize, ErrorKind>> {
        until(|| Some(self.read_now(buffer)).filter(|len| *len != Ok(0) || buffer.is_empty()))
    }
}

impl Write for Transport<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> impl Future<Output = Result<usize, ErrorKind>> {
        self.stream.write(bytes)
    }

    /// The end of the round sends all that was written in it, in as few frames as it can.
    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
