//! What all three apps need of the kernel: the radio, and a memory that outlives a crash.

use serde::Serialize;
use serde::de::DeserializeOwned;
use tockade_platform::abi::driver::radio;
use tockade_platform::exhibit::{self, RECOVERY_BYTES};
use tockade_platform::syscall::{command, share, share_mut};
use tockade_platform::{Driver, ErrorCode, println};

use crate::message::{Address, Air, Heard, Message, Node};

pub struct Radio {
    /// Packets that were no message, or not their sender's to send.
    dropped: u32,
}

impl Radio {
    /// Starts listening. `role` takes what it needs from this node's identity, which the radio's
    /// address gives; `expected` says which addresses will do.
    pub fn open<T>(
        expected: &str,
        role: impl Fn(Node) -> Option<T>,
    ) -> Result<(Self, T), ErrorCode> {
        let address = Address(command::<u32>(Driver::Radio, radio::ADDRESS, 0, 0)? as u16);
        let Some(role) = address.node().and_then(role) else {
            println!("this app needs its radio's address to be {expected}");
            return Err(ErrorCode::Invalid);
        };
        command::<()>(Driver::Radio, radio::LISTEN, 0, 0)?;
        Ok((Self { dropped: 0 }, role))
    }

    pub fn receive(&mut self) -> Option<Heard> {
        let mut packet = [0; radio::MAX_PAYLOAD_BYTES];
        loop {
            let take = || command::<[u32; 3]>(Driver::Radio, radio::RECEIVE, 0, 0);
            let Ok([len @ (1..), sender, _]) =
                share_mut(Driver::Radio, radio::ALLOW_INCOMING, &mut packet, take)
            else {
                return None;
            };
            match Heard::new(Address(sender as u16), packet.get(..len as usize)?) {
                None => {
                    self.dropped = self.dropped.saturating_add(1);
                    if self.dropped.is_power_of_two() {
                        println!("radio: {} packets ignored so far", self.dropped);
                    }
                }
                heard => return heard,
            }
        }
    }
}

impl Air for Radio {
    /// A message that the radio cannot take is as good as lost in the air, which every exchange
    /// allows for.
    fn send(&mut self, Address(to): Address, message: Message) {
        let bytes = message.encode();
        let send = || command::<()>(Driver::Radio, radio::SEND, to.into(), bytes.len() as u32);
        share(Driver::Radio, radio::ALLOW_OUTGOING, &bytes, send).ok();
    }
}

/// The state that the last run kept, if it crashed, and otherwise the first.
pub fn recall<T: DeserializeOwned + Default>() -> T {
    let mut buffer = [0; RECOVERY_BYTES];
    let kept = exhibit::recall(&mut buffer).ok();
    kept.and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default()
}

pub fn keep(state: &impl Serialize) -> Result<(), ErrorCode> {
    exhibit::keep(postcard::to_slice(state, &mut [0; RECOVERY_BYTES]).or(Err(ErrorCode::Size))?)
}
