//! Stands in for the SD card's and the decoder's capsules. Those move every byte over SPI, which is
//! too slow for the thousands of plays in these tests, and have their own tests in `capsules/extra`.

use std::cell::RefCell;
use std::ops::Range;

use tockade_exhibit::{Context, Exhibit};
use tockade_kernel::{Capsule, Command};
use tockade_platform::abi::driver::{EXISTS, card, stream};
use tockade_platform::abi::{DriverSet, Reply};
use tockade_platform::{Driver, ErrorCode};

#[derive(Default)]
pub struct Devices {
    pub card: Card,
    pub decoder: Decoder,
}

#[derive(Default)]
pub struct Card {
    /// Empty for an empty socket.
    pub bytes: Vec<u8>,
    /// A block that begins among these bytes cannot be read.
    pub unreadable: Range<usize>,
    /// How often the card has been started.
    pub opens: u32,
    is_open: bool,
}

#[derive(Default)]
pub struct Decoder {
    /// All that has been written of the file that is playing.
    pub playing: Vec<u8>,
    /// Each file that was played to its end.
    pub finished: Vec<Vec<u8>>,
    /// Every request fails, and loses the file.
    pub is_stuck: bool,
}

thread_local!(static DEVICES: RefCell<Devices> = RefCell::default());

pub fn with<T>(action: impl FnOnce(&mut Devices) -> T) -> T {
    DEVICES.with_borrow_mut(action)
}

pub struct StandIn;

impl Capsule<Exhibit> for StandIn {
    fn drivers(&self) -> DriverSet {
        Driver::Card | Driver::Stream
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        let Command { caller, driver, number, arguments } = command;
        if number == EXISTS {
            return Ok(Reply::Done);
        }
        if driver == Driver::Card {
            let buffer = context.read_write(caller, driver, card::ALLOW_BLOCKS);
            let event = match with(|it| it.card.request(number, arguments, buffer)) {
                Ok(blocks) => [0, blocks, 0],
                Err(error) => [error as u32, 0, 0],
            };
            context.upcall(caller, driver, card::UPCALL_DONE, event);
        } else {
            let bytes = context.read_only(caller, driver, stream::ALLOW_BYTES);
            with(|it| it.decoder.request(number, &bytes[..arguments[0] as usize]))?;
            context.upcall(caller, driver, stream::UPCALL_DONE, [0; 3]);
        }
        Ok(Reply::Done)
    }
}

impl Card {
    /// Returns the count of blocks for the upcall.
    fn request(
        &mut self,
        number: u32,
        [first, count]: [u32; 2],
        buffer: &mut [u8],
    ) -> Result<u32, ErrorCode> {
        let start = first as usize * card::BLOCK_BYTES;
        self.opens += u32::from(number == card::OPEN);
        let outcome = match (number, self.bytes.get(start..start + buffer.len())) {
            (card::READ, _) if !self.is_open => Err(ErrorCode::Off),
            _ if self.bytes.is_empty() => Err(ErrorCode::NoDevice),
            (card::OPEN, _) => Ok((self.bytes.len() / card::BLOCK_BYTES) as u32),
            _ if self.unreadable.contains(&start) => Err(ErrorCode::Fail),
            (_, None) => Err(ErrorCode::Invalid),
            (_, Some(bytes)) => {
                buffer.copy_from_slice(bytes);
                Ok(count)
            }
        };
        self.is_open = outcome.is_ok();
        outcome
    }
}

impl Decoder {
    fn request(&mut self, number: u32, bytes: &[u8]) -> Result<(), ErrorCode> {
        match number {
            _ if self.is_stuck => {
                self.playing.clear();
                return Err(ErrorCode::Fail);
            }
            stream::WRITE => self.playing.extend(bytes),
            stream::FINISH => self.finished.push(std::mem::take(&mut self.playing)),
            _ => self.playing.clear(),
        }
        Ok(())
    }
}
