//! The radio driver: one process's bytes or packets, to and from other nodes.

use tockade_abi::driver::{EXISTS, radio};
use tockade_abi::{Driver, ErrorCode, Reply};
use tockade_kernel::hil::Serial;
use tockade_kernel::{Capsule, Command, Interface, ProcessId, System};

use crate::xbee::{Arrival, Xbee};

pub struct Radio<S> {
    xbee: Xbee<S>,
    owner: Option<ProcessId>,
    /// The owner has been told of an arrival, and has not yet found the queue empty.
    has_told: bool,
}

impl<S: Serial> Radio<S> {
    pub fn new(xbee: Xbee<S>) -> Self {
        Self { xbee, owner: None, has_told: false }
    }

    fn claim(&mut self, caller: ProcessId) -> Result<(), ErrorCode> {
        if *self.owner.get_or_insert(caller) == caller { Ok(()) } else { Err(ErrorCode::Reserve) }
    }

    fn send(&mut self, command: Command, system: &mut System) -> Result<(), ErrorCode> {
        let Command { caller, number, arguments: [to, len], .. } = command;
        self.claim(caller)?;
        let to = to.try_into().or(Err(ErrorCode::Invalid))?;
        let buffer = system.read_only(caller, Driver::Radio, radio::ALLOW_OUTGOING);
        let data = buffer.get(..len as usize).ok_or(ErrorCode::Size)?;
        if number == radio::SEND {
            self.xbee.send(to, data)?;
        } else {
            self.xbee.send_and_confirm(to, data, system.now())?;
        }
        system.wake_at(system.now());
        Ok(())
    }

    fn receive(&mut self, caller: ProcessId, system: &mut System) -> Result<Reply, ErrorCode> {
        if self.owner != Some(caller) {
            return Err(ErrorCode::Reserve);
        }
        let buffer = system.read_write(caller, Driver::Radio, radio::ALLOW_INCOMING);
        let Arrival { len, sender, rssi } = self.xbee.receive(buffer)?;
        self.has_told &= len > 0;
        Ok(Reply::Three(len as u32, sender.into(), rssi.into()))
    }
}

impl<S: Serial> Capsule for Radio<S> {
    fn interfaces(&self) -> &'static [Interface] {
        const {
            &[Interface {
                upcalls: 2,
                read_only: 1,
                read_write: 1,
                ..Interface::new(Driver::Radio)
            }]
        }
    }

    fn command(&mut self, command: Command, system: &mut System) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => {}
            radio::SEND | radio::SEND_AND_CONFIRM => self.send(command, system)?,
            radio::LISTEN => {
                self.claim(command.caller)?;
                self.xbee.listen();
            }
            radio::RECEIVE => return self.receive(command.caller, system),
            radio::ADDRESS => return Ok(Reply::One(self.xbee.address().into())),
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, system: &mut System) {
        if self.owner.take_if(|owner| !system.is_alive(*owner)).is_some() {
            self.has_told = false;
            self.xbee.release(system);
        }
        self.xbee.service(system);

        let Some(owner) = self.owner else { return };
        if let Some(outcome) = self.xbee.take_delivery() {
            let status = outcome.map_or_else(|error| error as u32, |()| 0);
            system.upcall(owner, Driver::Radio, radio::UPCALL_DELIVERY, [status, 0, 0]);
        }
        match self.xbee.news_at() {
            _ if self.has_told => {}
            later if system.now() < later => system.wake_at(later),
            _ => {
                self.has_told = true;
                system.upcall(owner, Driver::Radio, radio::UPCALL_ARRIVED, [0; 3]);
            }
        }
    }
}
