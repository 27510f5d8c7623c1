//! The modules' wire format: `7E FF 06 code ack high low [sum sum] EF`, with nothing escaped.

use core::num::NonZeroU16;

use heapless::Vec;
use tockade_abi::settings::Mp3Module;

const FRAME_BYTES: usize = 10;
const START: u8 = 0x7E;
const VERSION: u8 = 0xFF;
const LENGTH: u8 = 0x06;
const END: u8 = 0xEF;

pub const MAX_VOLUME: u8 = 30;
const SOURCE_CARD: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Track(NonZeroU16);

impl Track {
    /// From `(folder << 8) | file`.
    pub fn new(number: u32) -> Option<Self> {
        match number.to_be_bytes() {
            [0, 0, 1..=99, 1..=255] => NonZeroU16::new(number as u16).map(Self),
            _ => None,
        }
    }

    pub fn number(self) -> u16 {
        self.0.get()
    }
}

/// A command from the microcontroller to the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Reset,
    SelectCard,
    SetVolume(u8),
    /// Plays by folder and file name. The plain "play" command numbers files in copy order instead.
    Play(Track),
    /// Has the module loop the track that is playing, until it is told to play another.
    Repeat,
    Stop,
    AskStatus,
    AskVolume,
    AskFileCount,
}

impl Order {
    /// Asks for no acknowledgement, since some clones never give one.
    pub fn encode(self, module: Mp3Module) -> Vec<u8, FRAME_BYTES> {
        let (code, argument) = match self {
            Self::Reset => (0x0C, 0),
            Self::SelectCard => (0x09, SOURCE_CARD.into()),
            Self::SetVolume(level) => (0x06, level.into()),
            Self::Play(Track(number)) => (0x0F, number.get()),
            Self::Repeat => (0x19, 0),
            Self::Stop => (0x16, 0),
            Self::AskStatus => (0x42, 0),
            Self::AskVolume => (0x43, 0),
            Self::AskFileCount => (0x48, 0),
        };
        let [high, low] = argument.to_be_bytes();
        let mut frame = Vec::from(summed([code, 0, high, low]));
        if module == Mp3Module::Yx5300 {
            // The YX5300 takes no checksum.
            frame.truncate(FRAME_BYTES - 2);
            frame[FRAME_BYTES - 3] = END;
        }
        frame
    }
}

fn summed([code, ack, high, low]: [u8; 4]) -> [u8; FRAME_BYTES] {
    let mut frame = [START, VERSION, LENGTH, code, ack, high, low, 0, 0, END];
    let sum = frame[1..7].iter().fold(0_u16, |sum, &byte| sum.wrapping_sub(byte.into()));
    [frame[7], frame[8]] = sum.to_be_bytes();
    frame
}

/// A message from the module to the microcontroller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Booted,
    CardIn,
    CardOut,
    /// A track has ended. The message numbers the track in copy order, so the number is ignored.
    Ended,
    Status {
        is_playing: bool,
    },
    Volume(u8),
    FileCount(u16),
    /// The module is busy or cannot read. A module with no card also sends this.
    Unable,
    Asleep,
    Garbled,
    NotFound,
    Other,
}

impl Report {
    fn new(code: u8, high: u8, low: u8) -> Self {
        match (code, low) {
            (0x3A, _) => Self::CardIn,
            (0x3B, _) => Self::CardOut,
            (0x3D, _) => Self::Ended,
            (0x3F, _) => Self::Booted,
            (0x40, 1 | 8) => Self::Unable,
            (0x40, 2 | 10) => Self::Asleep,
            (0x40, 3 | 4) => Self::Garbled,
            (0x40, 5 | 6) => Self::NotFound,
            (0x42, _) => Self::Status { is_playing: low == 1 },
            (0x43, _) => Self::Volume(low),
            (0x48, _) => Self::FileCount(u16::from_be_bytes([high, low])),
            _ => Self::Other,
        }
    }
}

/// Tests the last ten bytes for a frame at every byte, so the decoder can never lose sync.
#[derive(Default)]
pub struct Decoder {
    window: [u8; FRAME_BYTES],
    /// How many of those bytes have arrived since the last frame.
    fresh: usize,
    dropped: u32,
}

impl Decoder {
    pub fn push(&mut self, byte: u8) -> Option<Report> {
        self.window.copy_within(1.., 0);
        self.window[FRAME_BYTES - 1] = byte;
        if self.fresh == FRAME_BYTES {
            self.dropped = self.dropped.saturating_add(1);
        } else {
            self.fresh += 1;
        }
        let [_, _, _, code, ack, high, low, ..] = self.window;
        (self.window == summed([code, ack, high, low])).then(|| {
            self.fresh = 0;
            Report::new(code, high, low)
        })
    }

    /// How many bytes have proved to be in no frame since the last call.
    pub fn take_dropped(&mut self) -> u32 {
        core::mem::take(&mut self.dropped)
    }
}
