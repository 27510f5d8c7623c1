//! A conversation with a board's loader, for a caller that can wait for each reply.

use std::time::Duration;

use tockade_abi::Span;

use crate::{
    Cable, Error, Verdict, VerdictReader,
    link::Link,
    wire::{ERASED, Request},
};

/// The unit in which [`Session::copy`] skips what it need not read.
const CHUNK_BYTES: usize = 4096;
const COPY_ATTEMPTS: usize = 8;
const POLL: Duration = Duration::from_millis(100);

pub(crate) struct Session<'a> {
    cable: &'a mut dyn Cable,
    link: Link,
}

impl<'a> Session<'a> {
    pub fn begin(cable: &'a mut dyn Cable) -> Result<Self, Error> {
        let mut session = Self { link: Link::new(cable.patience()), cable };
        session.ask(Request::Ping)?;
        Ok(session)
    }

    /// Runs a session that writes nothing, and gives the console back however it ends.
    pub fn read_only<T>(
        cable: &'a mut dyn Cable,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut session = Self::begin(cable)?;
        let outcome = read(&mut session);
        let exit = session.exit();
        outcome.and_then(|it| exit.map(|()| it))
    }

    /// Returns the reply's payload.
    pub fn ask(&mut self, request: Request) -> Result<Vec<u8>, Error> {
        self.link.ask(request, self.cable.now());
        loop {
            self.cable.send(&self.link.take_output())?;
            if let Some(reply) = self.link.receive(&self.cable.receive(POLL)?, self.cable.now())? {
                return reply.map_err(Error::Reply);
            }
        }
    }

    pub fn read(&mut self, address: u32, len: u16) -> Result<Vec<u8>, Error> {
        self.ask(Request::Read { address, len })
    }

    /// Whether the board has `bytes` at `address`, going by their CRC.
    pub fn holds(&mut self, address: u32, bytes: &[u8]) -> Result<bool, Error> {
        Ok(self.ask(Request::Crc(Span::new(address, bytes.len() as u32)))? == crc(bytes))
    }

    /// Reads `span` until the copy has the CRC that the board gives for all of it. So a byte that
    /// the line spoils, or a record that a game stores meanwhile, only costs another pass.
    /// `progress` is told how many bytes each pass has covered.
    pub fn copy(&mut self, span: Span, mut progress: impl FnMut(u32)) -> Result<Vec<u8>, Error> {
        let mut copy = vec![ERASED; span.len as usize];
        for _ in 0..COPY_ATTEMPTS {
            let addresses = (span.start..).step_by(CHUNK_BYTES);
            for (chunk, address) in copy.chunks_mut(CHUNK_BYTES).zip(addresses) {
                self.refresh(address, chunk)?;
                progress(address - span.start);
            }
            if self.holds(span.start, &copy)? {
                return Ok(copy);
            }
        }
        Err(Error::Unsteady)
    }

    /// Most of flash is blank, or is the zeros that pad an app, and neither is worth sending.
    fn refresh(&mut self, address: u32, chunk: &mut [u8]) -> Result<(), Error> {
        let actual = self.ask(Request::Crc(Span::new(address, chunk.len() as u32)))?;
        if actual != crc(chunk) {
            chunk.fill(0);
        }
        if actual != crc(chunk) {
            chunk.copy_from_slice(&self.read(address, chunk.len() as u16)?);
        }
        Ok(())
    }

    /// Ends the session. The board commits what was written, if that is complete.
    pub fn exit(self) -> Result<(), Error> {
        self.cable.send(&Request::Exit.encode())
    }
}

/// Waits for the end of a session that wrote something.
pub(crate) fn await_verdict(cable: &mut dyn Cable) -> Result<Verdict, Error> {
    let (mut reader, deadline) = (VerdictReader::default(), cable.now() + cable.patience());
    while cable.now() < deadline {
        if let Some(verdict) = reader.push(&cable.receive(POLL)?) {
            return Ok(verdict);
        }
    }
    Err(Error::NoAnswer)
}

/// As the payload of a reply.
fn crc(bytes: &[u8]) -> [u8; 4] {
    crc32fast::hash(bytes).to_le_bytes()
}
