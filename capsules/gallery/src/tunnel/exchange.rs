//! The gallery's latest request to the loader, and the reply, which leaves a piece at a time.

use heapless::Vec;
use tockade_abi::ErrorCode;
use tockade_gallery_wire::tunnel::{
    DROP_AND_EXIT, Digest, MAX_PIECE_BYTES, MAX_REQUEST_BYTES, Piece, Request, Step,
};

/// The loader needs this much room to send a byte that has to be escaped.
const LEAST_ROOM: usize = 2;

#[derive(Default)]
pub struct Exchange {
    /// `None` before any session, and after one that was abandoned.
    step: Option<Step>,
    request: Vec<u8, MAX_REQUEST_BYTES>,
    /// How much of the request the loader has read.
    read: usize,
    /// Of the pieces before this reply.
    earlier: Digest,
    /// Of those, and of this reply's finished pieces.
    digest: Digest,
    piece: Vec<u8, MAX_PIECE_BYTES>,
    index: u8,
    stage: Stage,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Stage {
    Filling,
    /// The piece is waiting for the network app.
    Finished {
        is_last: bool,
    },
    /// The last piece has left. It is kept in case it is lost.
    #[default]
    Over,
}

/// The gallery's side.
impl Exchange {
    pub fn is_at(&self, step: Step) -> bool {
        self.step == Some(step)
    }

    pub fn is_followed_by(&self, step: Step) -> bool {
        self.step.map(Step::next) == Some(step)
    }

    pub fn is_being_answered(&self) -> bool {
        matches!(self.stage, Stage::Filling | Stage::Finished { is_last: false })
    }

    pub fn was_heard_as(&self, heard: Digest) -> bool {
        self.digest == heard
    }

    pub fn start(&mut self, request: Request) {
        (self.step, self.earlier) = (Some(request.step), request.heard);
        self.ask(request.bytes);
        self.answer_from_the_start();
    }

    /// The gallery has missed some of the reply. Only a read has more than one piece, so no request
    /// that changes anything is ever run twice.
    pub fn answer_again(&mut self, has_loader: bool) {
        match self.stage {
            Stage::Over if self.index == 0 => self.stage = Stage::Finished { is_last: true },
            Stage::Over if has_loader => self.answer_from_the_start(),
            _ => {}
        }
    }

    /// Has the loader end the session, with no change and no reply.
    pub fn abandon(&mut self) {
        (self.step, self.stage) = (None, Stage::Over);
        self.ask(&DROP_AND_EXIT);
    }

    pub fn has_piece(&self) -> bool {
        matches!(self.stage, Stage::Finished { .. })
    }

    pub fn take_piece(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorCode> {
        let Stage::Finished { is_last } = self.stage else { return Ok(0) };
        let mut len = 0;
        for byte in self.piece(is_last).encode() {
            *buffer.get_mut(len).ok_or(ErrorCode::Size)? = byte;
            len += 1;
        }
        if is_last {
            self.stage = Stage::Over;
        } else {
            self.piece.clear();
            (self.index, self.stage) = (self.index.wrapping_add(1), Stage::Filling);
        }
        Ok(len)
    }

    fn ask(&mut self, bytes: &[u8]) {
        self.request.clear();
        self.request.extend_from_slice(bytes).ok();
        self.read = 0;
    }

    fn answer_from_the_start(&mut self) {
        self.piece.clear();
        (self.read, self.index, self.digest, self.stage) = (0, 0, self.earlier, Stage::Filling);
    }

    fn piece(&self, is_last: bool) -> Piece<'_> {
        let step = self.step.unwrap_or_default();
        Piece { step, index: self.index, is_last, bytes: &self.piece }
    }
}

/// The loader's side.
impl Exchange {
    pub fn receive(&mut self) -> Option<u8> {
        let byte = *self.request.get(self.read)?;
        self.read += 1;
        Some(byte)
    }

    pub fn room(&self) -> usize {
        match self.stage {
            Stage::Filling => MAX_PIECE_BYTES - self.piece.len(),
            Stage::Finished { is_last: false } => 0,
            // Nobody has asked for what the loader says now.
            Stage::Finished { is_last: true } | Stage::Over => usize::MAX,
        }
    }

    pub fn send(&mut self, bytes: &[u8]) {
        if self.stage == Stage::Filling {
            self.piece.extend_from_slice(bytes).ok();
        }
    }

    /// Finishes the piece if it is full or the last, and returns whether it did.
    pub fn finish_piece(&mut self, is_last: bool) -> bool {
        let is_due = self.stage == Stage::Filling && (is_last || self.room() < LEAST_ROOM);
        if is_due {
            self.digest = self.piece(is_last).added_to(self.digest);
            self.stage = Stage::Finished { is_last };
        }
        is_due
    }

    /// The loader has ended the session. A reply that it had not finished can never be had.
    pub fn close(&mut self) {
        self.finish_piece(true);
        if self.is_being_answered() {
            self.abandon();
        }
    }
}
