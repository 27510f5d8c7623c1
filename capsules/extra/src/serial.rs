//! Bytes from a serial port of the exhibit's own, for the foreground process.

use tockade_abi::driver::{EXISTS, serial};
use tockade_abi::{Driver, DriverSet, ErrorCode, Reply};
use tockade_exhibit::{Context, Exhibit};
use tockade_hil::{Reception, Serial};
use tockade_kernel::{Capsule, Command, Instant, Micros, ProcessId};

use crate::health::{Health, Trouble};

/// One garbled byte is normal as a sender is plugged in or switched on. A second this soon is not.
const RECURRENCE: Micros = Micros::from_millis(10_000);
/// Some bytes at a wrong rate arrive clean by chance. So the line works again only after this many
/// in a row, and this long after the last garbled one.
const CLEAN_RUN_BYTES: u32 = 4;
const CLEAN_RUN_TIME: Micros = Micros::from_millis(1000);

const GARBLED: Trouble = Trouble("bytes arrive garbled; check the sender's baud rate");

pub struct SerialPort<S> {
    port: S,
    reader: Option<ProcessId>,
    /// A byte that was taken from the port to find out whether any was waiting.
    oldest: Option<u8>,
    /// The reader has had an upcall, and has not found the port empty since.
    is_told: bool,
    last_garbled: Option<Instant>,
    /// The clean bytes received since the last garbled one.
    clean_run: u32,
    health: Health,
}

impl<S: Serial> SerialPort<S> {
    pub fn new(port: S) -> Self {
        Self {
            port,
            reader: None,
            oldest: None,
            is_told: false,
            last_garbled: None,
            clean_run: 0,
            health: Health::new("serial"),
        }
    }

    fn watch_line(&mut self, context: &mut Context) {
        let (Reception { clean, garbled }, now) = (self.port.take_reception(), context.now());
        if garbled > 0 {
            let last = self.last_garbled.replace(now);
            self.clean_run = 0;
            if garbled > 1 || last.is_some_and(|last| now - last < RECURRENCE) {
                self.health.set(Some(GARBLED), context);
            }
            return;
        }
        self.clean_run = self.clean_run.saturating_add(clean);
        if let Some(last) = self.last_garbled.filter(|_| self.clean_run >= CLEAN_RUN_BYTES) {
            match last + CLEAN_RUN_TIME {
                later if now < later => context.wake_at(later),
                _ => self.health.set(None, context),
            }
        }
    }
}

impl<S: Serial> Capsule<Exhibit> for SerialPort<S> {
    fn drivers(&self) -> DriverSet {
        Driver::Serial.into()
    }

    fn command(&mut self, command: Command, context: &mut Context) -> Result<Reply, ErrorCode> {
        match command.number {
            EXISTS => Ok(Reply::Done),
            serial::READ => {
                context.shared.require_foreground(command.caller)?;
                let byte = self.oldest.take().or_else(|| self.port.receive());
                self.is_told &= byte.is_some();
                Ok(byte.map_or(Reply::Two(0, 0), |byte| Reply::Two(1, byte.into())))
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn service(&mut self, context: &mut Context) {
        context.shared.count("serial bytes lost", self.port.take_losses());
        self.watch_line(context);
        let foreground = context.shared.foreground();
        if foreground != self.reader {
            // What was meant for one process never reaches the next.
            (self.reader, self.oldest, self.is_told) = (foreground, None, false);
            while self.port.receive().is_some() {}
        }
        self.oldest = self.oldest.or_else(|| self.port.receive());
        // A process that only polls would have its queue filled with upcalls.
        if let Some(reader) = self.reader
            && self.oldest.is_some()
            && !self.is_told
            && context.is_subscribed(reader, Driver::Serial, serial::UPCALL_ARRIVED)
        {
            self.is_told = true;
            context.upcall(reader, Driver::Serial, serial::UPCALL_ARRIVED, [0; 3]);
        }
    }
}
