//! One request at a time, and how long to wait for its reply.

use std::{collections::VecDeque, mem, time::Duration};

use crate::{
    Error,
    wire::{Decoded, Decoder, Reply, Request},
};

/// A board that is starting, or finishing a commit, misses pings.
const PING_EVERY: Duration = Duration::from_millis(500);
/// What a board says in place of a pong, while its gallery has the loader.
const BUSY: &[u8] = b"loader: busy with the gallery";

#[derive(Debug)]
pub(crate) struct Link {
    patience: Duration,
    asked: Option<Asked>,
    decoder: Decoder,
    /// The latest text, up to the length of [`BUSY`].
    recent: VecDeque<u8>,
    /// For the board.
    pub output: Vec<u8>,
    /// What the board has sent besides replies.
    pub text: Vec<u8>,
}

#[derive(Debug)]
struct Asked {
    request: Request,
    first: Duration,
    last: Duration,
}

impl Link {
    pub fn new(patience: Duration) -> Self {
        let (recent, output, text) = Default::default();
        Self { patience, asked: None, decoder: Decoder::default(), recent, output, text }
    }

    pub fn ask(&mut self, request: Request, now: Duration) {
        self.output.extend(request.encode());
        self.asked = (request != Request::Exit).then_some(Asked { request, first: now, last: now });
    }

    /// The reply, once it is whole.
    pub fn receive(&mut self, bytes: &[u8], now: Duration) -> Result<Option<Reply>, Error> {
        let mut reply = None;
        for &byte in bytes {
            // With nothing asked, only late pongs can come between the lines of text.
            let request = self.asked.as_ref().map_or(&Request::Ping, |asked| &asked.request);
            match self.decoder.push(request, byte) {
                Some(Decoded::Text(byte)) => {
                    self.text.push(byte);
                    if self.recent.len() == BUSY.len() {
                        self.recent.pop_front();
                    }
                    self.recent.push_back(byte);
                    if self.asked.is_some() && self.recent == BUSY {
                        return Err(Error::BusyWithGallery);
                    }
                }
                Some(Decoded::Reply(it)) if self.asked.take().is_some() => reply = Some(it),
                _ => {}
            }
        }
        if let Some(Asked { request, first, last }) = &mut self.asked {
            if now > *first + self.patience {
                return Err(Error::NoAnswer);
            }
            if *request == Request::Ping && now >= *last + PING_EVERY {
                self.output.extend(request.encode());
                *last = now;
            }
        }
        Ok(reply)
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        mem::take(&mut self.output)
    }
}
