//! The radio driver: one process's bytes or packets, to and from other nodes.

use tockade_abi::driver::{EXISTS, radio};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::Serial;
use tockade_kernel::{Capsule, Command, ProcessId};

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

    fn send(&mut self, command: Command, context: &mut Context) -> Result<(), ErrorCode> {
        let Command { caller, number, arguments: [to, len], .. } = command;
        self.claim(caller)?;
        let to = to.try_into().or(Err(ErrorCode::Invalid))?;
        let buffer = context.read_only(caller, Driver::Radio, radio::ALLOW_OUTGOING);
        let data = buffer.get(..len as usize).ok_or(ErrorCode::Size)?;
        if number == radio::SEND {
            self.xbee.send(to, data)?;
        } else {
            self.xbee.send_and_confirm(to, data, context.now())?;
        }
        context.wake_at(context.now());
        Ok(())
    }

    fn receive(&mut self, caller: ProcessId, context: &mut Context) -> Result<Reply, ErrorCode> {
        if self.owner != Some(caller) {
            return Err(ErrorCode::Reserve);
        }
        let buffer = context.read_write(caller, Driver::Radio, radio::ALLOW_INCOMING);
        let Arrival { len, sender, rssi } = self.xbee.receive(buffer)?;
        self.has_told &= len > 0;
        Ok(Reply::Three(len as u32, sender.into(), rssi.into()))
    }
}

impl<S: Serial> Capsule<Exhibit> for Radio<S> {
    fn drivers(&self) -> DriverSet {
        Driver::Radio.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => {}
            radio::SEND | radio::SEND_AND_CONFIRM => self.send(command, context)?,
            radio::LISTEN => {
                self.claim(command.caller)?;
                self.xbee.listen();
            }
            radio::RECEIVE => return self.receive(command.caller, context),
            radio::ADDRESS => return Ok(Reply::One(self.xbee.address().into())),
            _ => return Err(ErrorCode::NoSupport),
        }
        Ok(Reply::Done)
    }

    fn service(&mut self, context: &mut Context) {
        if self.owner.take_if(|owner| !context.is_alive(*owner)).is_some() {
            self.has_told = false;
            self.xbee.release(context);
        }
        self.xbee.service(context);

        let Some(owner) = self.owner else { return };
        if let Some(outcome) = self.xbee.take_delivery() {
            let status = outcome.map_or_else(|error| error as u32, |()| 0);
            context.upcall(owner, Driver::Radio, radio::UPCALL_DELIVERY, [status, 0, 0]);
        }
        match self.xbee.news_at() {
            _ if self.has_told => {}
            later if context.now() < later => context.wake_at(later),
            _ => {
                self.has_told = true;
                context.upcall(owner, Driver::Radio, radio::UPCALL_ARRIVED, [0; 3]);
            }
        }
    }
}
