//! The bytes between the bench and the bridge. Numbers are little-endian; times are nanoseconds.

use std::io::{self, ErrorKind, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use tockade_abi::Span;
use tockade_config::{Pin, Port};
use tockade_image::CoreDump;

use super::renode::Replies;
use super::{
    Burst, BusRoute, BusRun, BusWrites, Counters, Crash, EXCEPTIONS, Event, Halt, HaltCause, Hit,
    I2c, Input, Level, LinkMode, OneWire, PortState, Probe, ResetCause, Responder, Resume, Scan,
    Signal, Wave,
};

const END: u8 = 0;
const I2C_ADDRESS: u8 = 10;
const I2C_WRITE: u8 = 11;
const I2C_READ: u8 = 12;
const I2C_STOP: u8 = 13;
const ONE_WIRE: u8 = 14;
const ASK_BUS: u8 = 18;
const ASK_SPI: u8 = 19;
const ASK_LEVEL: u8 = 20;
const ASK_DEBUGGER: u8 = 22;

/// What a bus that nothing drives is taken to read.
const OPEN_BUS: u16 = 0xFFFF;

/// A rate shares a word with its byte. No port on the chip is this fast.
const FASTEST_BAUD: u32 = u32::MAX >> 8;

pub(super) fn load(flashes: &[&[u8]], kept_zero: Span) -> Vec<u8> {
    let mut request = vec![0];
    put_span(&mut request, kept_zero);
    request.push(flashes.len() as u8);
    for flash in flashes {
        request.extend((flash.len() as u32).to_le_bytes());
        request.extend(*flash);
    }
    request
}

/// `inputs` holds each node's, in order of time.
pub(super) fn run(until: Duration, inputs: &[Vec<(Duration, Input)>]) -> Vec<u8> {
    let mut request = vec![1];
    put_time(&mut request, until);
    for node in inputs {
        for &(at, input) in node {
            let (kind, target, value) = encode(input);
            request.push(kind);
            put_time(&mut request, at);
            request.extend([target, value].map(u32::to_le_bytes).as_flattened());
        }
        request.push(END);
    }
    request
}

/// Its kind, what it is aimed at, and its value.
fn encode(input: Input) -> (u8, u32, u32) {
    let place = |pin: Pin| pin.port as u32 | u32::from(pin.number) << 8;
    match input {
        Input::Power(on) => (1, 0, on.into()),
        Input::Pin { pin, level } => (2, place(pin), level as u32),
        Input::Analog { pin, counts } => (3, place(pin), counts.into()),
        Input::Uart { pin, byte, baud } => {
            (4, place(pin), baud.min(FASTEST_BAUD) << 8 | u32::from(byte))
        }
        Input::PullUp(pin) => (5, place(pin), 0),
        Input::HoldSda { scl, sda, clocks } => (6, place(scl) | place(sda) << 16, clocks),
        Input::SpoilScan(fault) => (7, 0, fault.map_or(0, |fault| fault as u32)),
        Input::Reset(cause) => (8, 0, cause as u32),
        Input::Hang => (9, 0, 0),
        Input::CutPower { operation, seed } => (10, operation, seed),
        Input::Probe(Probe::Watch(address)) => (11, address, 0),
        Input::Probe(Probe::Unwatch) => (12, 0, 0),
        Input::Probe(Probe::PendAt { address, exception }) => (13, address, exception.into()),
        Input::Probe(Probe::Write { address, value }) => (14, address, value),
        Input::Probe(Probe::SetRegister { number, value }) => (15, number.into(), value),
        Input::Panic => (16, 0, 0),
        Input::Consult(pin) => (17, place(pin), 0),
        Input::Overlook(pin) => (18, place(pin), 0),
        Input::Defect(defect) => (19, 0, defect.map_or(0, |defect| defect as u32)),
        Input::Probe(Probe::Halt(code)) => (20, code.start, code.len),
        Input::Cable(partner) => (21, 0, partner.map_or(0, |mode| mode as u32)),
        Input::Phy(fault) => (22, 0, fault.map_or(0, |fault| fault as u32)),
        Input::FramePiece(bytes) => {
            let both = u64::from_le_bytes(bytes);
            (23, both as u32, (both >> 32) as u32)
        }
        Input::Frame { len } => (24, 0, len.into()),
        Input::Flood { len } => (25, 0, len.into()),
        Input::UniqueId(id) => (26, id as u32, (id >> 32) as u32),
    }
}

/// Reads the reply to [`run`], and answers the questions in it. `spans` holds each node's last.
pub(super) fn follow_run(
    reply: &mut Replies,
    spans: &mut [Arc<[u16]>],
    responder: &mut dyn Responder,
    events: &mut Vec<Event>,
) -> io::Result<()> {
    loop {
        let kind = reply.byte()?;
        if kind == END {
            return Ok(());
        }
        let (node, at) = (usize::from(reply.byte()?), reply.time()?);
        let last_span = spans.get_mut(node).ok_or_else(|| unknown("node"))?;
        match kind {
            I2C_ADDRESS..=I2C_STOP => {
                let bus = I2c { at, node, scl: reply.pin()?, sda: reply.pin()? };
                let byte = reply.byte()?;
                let answer = match kind {
                    I2C_ADDRESS => responder.i2c_address(bus, byte >> 1, byte & 1 == 1).into(),
                    I2C_WRITE => responder.i2c_write(bus, byte).into(),
                    I2C_READ => responder.i2c_read(bus),
                    _ => {
                        responder.i2c_stop(bus);
                        continue;
                    }
                };
                reply.get_mut().write_all(&[answer])?;
            }
            ONE_WIRE => {
                let (pin, byte, baud) = (reply.pin()?, reply.byte()?, reply.word()?);
                let echo = responder.one_wire(OneWire { at, node, pin, byte, baud });
                reply.get_mut().write_all(&[echo.unwrap_or(0), echo.is_some().into()])?;
            }
            ASK_BUS => {
                let word = responder.bus_read(node, at, &reply.bus_route()?, reply.word()?);
                reply.get_mut().write_all(&word.unwrap_or(OPEN_BUS).to_le_bytes())?;
            }
            ASK_SPI => {
                let (burst, miso) = (reply.burst()?, reply.pin()?);
                let mut answer = vec![0];
                if let Some(bytes) = responder.spi(node, at, &burst, miso) {
                    assert_eq!(bytes.len(), burst.bytes.len(), "each byte sent brings one back");
                    answer = [vec![1], bytes].concat();
                }
                reply.get_mut().write_all(&answer)?;
                events.push(Event { at, node, signal: Signal::Spi(burst) });
            }
            ASK_LEVEL => {
                let promise = responder.level(node, at, reply.pin()?);
                let lasts = promise.lasts.as_nanos().try_into().unwrap_or(u32::MAX);
                let limits = [lasts, promise.spi_bytes].map(u32::to_le_bytes);
                let answer = [&[promise.level as u8], limits.as_flattened()].concat();
                reply.get_mut().write_all(&answer)?;
            }
            ASK_DEBUGGER => {
                let mut halt = reply.halt()?;
                let resume = responder.halted(&mut halt);
                reply.get_mut().write_all(&resumption(&halt.dump, &resume))?;
            }
            _ => {
                let event = Event { at, node, signal: reply.signal(kind, at, last_span)? };
                responder.overhear(&event);
                events.push(event);
            }
        }
    }
}

fn resumption(dump: &CoreDump, Resume { motion, breakpoints }: &Resume) -> Vec<u8> {
    let mut answer = dump.registers.map(u32::to_le_bytes).concat();
    answer.extend(&dump.ram);
    answer.push(*motion as u8);
    answer.extend((breakpoints.len() as u32).to_le_bytes());
    answer.extend(breakpoints.iter().flat_map(|address| address.to_le_bytes()));
    answer
}

pub(super) fn read_memory(node: usize, span: Span) -> Vec<u8> {
    let mut request = vec![2, node as u8];
    put_span(&mut request, span);
    request
}

pub(super) fn read_counters(node: usize) -> [u8; 2] {
    [3, node as u8]
}

pub(super) fn read_registers(node: usize) -> [u8; 2] {
    [4, node as u8]
}

fn put_time(request: &mut Vec<u8>, time: Duration) {
    request.extend((time.as_nanos() as u64).to_le_bytes());
}

fn put_span(request: &mut Vec<u8>, span: Span) {
    request.extend([span.start, span.len].map(u32::to_le_bytes).as_flattened());
}

/// Reads the parts of a reply.
pub(super) trait Reply: Read {
    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn byte(&mut self) -> io::Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> io::Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn count(&mut self) -> io::Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn several<T: Copy + Default, const N: usize>(
        &mut self,
        one: impl Fn(&mut Self) -> io::Result<T>,
    ) -> io::Result<[T; N]> {
        let mut all = [T::default(); N];
        all.iter_mut().try_for_each(|each| one(self).map(|read| *each = read)).map(|()| all)
    }

    fn counters(&mut self) -> io::Result<Counters> {
        Ok(Counters {
            instructions: self.count()?,
            asleep: self.time()?,
            flash_operations: self.count()?,
            flash_changes: self.count()?,
            exceptions: self.several::<_, EXCEPTIONS>(Self::count)?,
        })
    }

    fn reset_cause(&mut self) -> io::Result<ResetCause> {
        use ResetCause::{BrownOut, Pin, Requested, Watchdog};
        let cause = [Requested, Watchdog, Pin, BrownOut].get(usize::from(self.byte()?)).copied();
        cause.ok_or_else(|| unknown("cause of reset"))
    }

    fn crash(&mut self) -> io::Result<Crash> {
        let crash =
            [Crash::Fault, Crash::Panic, Crash::Busy].get(usize::from(self.byte()?)).copied();
        crash.ok_or_else(|| unknown("kind of crash"))
    }

    fn halt(&mut self) -> io::Result<Halt> {
        use HaltCause::{Breakpoint, Fault, Panic, Request, Step};
        let cause =
            [Request, Breakpoint, Step, Fault, Panic].get(usize::from(self.byte()?)).copied();
        let cause = cause.ok_or_else(|| unknown("cause of a halt"))?;
        Ok(Halt { cause, code: self.counted_bytes()?, dump: self.core_dump()? })
    }

    fn link_mode(&mut self) -> io::Result<Option<LinkMode>> {
        self.byte().map(|number| LinkMode::ALL.into_iter().find(|&mode| mode as u8 == number))
    }

    fn core_dump(&mut self) -> io::Result<CoreDump> {
        let registers = self.several(Self::word)?;
        Ok(CoreDump { registers, ram_start: self.word()?, ram: self.counted_bytes()? })
    }

    fn optional_pin(&mut self) -> io::Result<Option<Pin>> {
        self.array().map(|[port, number]| port_at(port).ok().map(|port| port.pin(number)))
    }

    fn pin(&mut self) -> io::Result<Pin> {
        self.optional_pin()?.ok_or_else(|| unknown("pin"))
    }

    fn counted_bytes(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.word()? as usize];
        self.read_exact(&mut bytes).map(|()| bytes)
    }

    fn time(&mut self) -> io::Result<Duration> {
        self.count().map(Duration::from_nanos)
    }

    fn port_state(&mut self) -> io::Result<PortState> {
        let [port] = self.array()?;
        let driven = u16::from_le_bytes(self.array()?);
        Ok(PortState { port: port_at(port)?, driven, high: u16::from_le_bytes(self.array()?) })
    }

    /// `previous` is the node's last span, which a repeat stands for.
    fn scan(&mut self, previous: &mut Arc<[u16]>) -> io::Result<Scan> {
        let (port, clock) = (self.byte()?, self.optional_pin()?);
        let driven = u16::from_le_bytes(self.array()?);
        let start = self.time()?;
        let period_ns = f64::from_le_bytes(self.array()?);
        let bytes = self.counted_bytes()?;
        let repeat = bytes.is_empty();
        if !repeat {
            *previous = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
        }
        let words = Arc::clone(previous);
        Ok(Scan { port: port_at(port)?, driven, clock, start, period_ns, words, repeat })
    }

    fn wave(&mut self) -> io::Result<Wave> {
        Ok(match self.array()? {
            [0] => Wave::Steady(Level::Low),
            [1] => Wave::Steady(Level::High),
            [2] => Wave::Steady(Level::Open),
            _ => Wave::Pulses { first: self.time()?, period: self.time()?, high: self.time()? },
        })
    }

    fn burst(&mut self) -> io::Result<Burst> {
        Ok(Burst {
            clock: self.optional_pin()?,
            data: self.pin()?,
            mode: self.byte()?,
            start: self.time()?,
            bit_ns: f64::from_le_bytes(self.array()?),
            bytes: self.counted_bytes()?,
        })
    }

    fn bus_route(&mut self) -> io::Result<BusRoute> {
        Ok(BusRoute {
            select: self.pin()?,
            address_pins: (0..self.byte()?).map(|_| self.pin()).collect::<Result<_, _>>()?,
            low: self.time()?,
            high: self.time()?,
        })
    }

    fn bus_writes(&mut self) -> io::Result<BusWrites> {
        let (route, start, bytes) = (self.bus_route()?, self.time()?, self.counted_bytes()?);
        let run = |&[a0, a1, a2, a3, c0, c1, c2, c3, low, high]: &[u8; 10]| BusRun {
            address: u32::from_le_bytes([a0, a1, a2, a3]),
            count: u32::from_le_bytes([c0, c1, c2, c3]),
            word: u16::from_le_bytes([low, high]),
        };
        Ok(BusWrites { route, start, runs: bytes.as_chunks().0.iter().map(run).collect() })
    }

    fn signal(&mut self, kind: u8, at: Duration, last_span: &mut Arc<[u16]>) -> io::Result<Signal> {
        Ok(match kind {
            1 => Signal::Port(self.port_state()?),
            2 => Signal::Uart { pin: self.pin()?, byte: self.byte()?, baud: self.word()? },
            3 => Signal::Scan(self.scan(last_span)?),
            4 => Signal::ScanStopped(self.port_state()?),
            5 => Signal::Reset(self.reset_cause()?),
            6 => Signal::Complaint(String::from_utf8_lossy(&self.counted_bytes()?).into_owned()),
            7 => Signal::Pwm { pin: self.pin()?, wave: self.wave()? },
            8 => Signal::OddPulse { pin: self.pin()?, high: self.time()? },
            9 => Signal::Spi(self.burst()?),
            15 => Signal::PowerCut,
            16 => Signal::Reached(Hit { address: self.word()?, instructions: self.count()?, at }),
            17 => Signal::Bus(self.bus_writes()?),
            21 => Signal::Crashed(self.crash()?, self.core_dump()?.into()),
            23 => Signal::Link(self.link_mode()?),
            24 => Signal::Frame(self.counted_bytes()?),
            _ => return Err(unknown("event")),
        })
    }
}

impl<R: Read> Reply for R {}

fn port_at(index: u8) -> io::Result<Port> {
    Port::ALL.get(usize::from(index)).copied().ok_or_else(|| unknown("port"))
}

fn unknown(what: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("its reply named an unknown {what}"))
}
