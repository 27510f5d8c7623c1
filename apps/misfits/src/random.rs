//! An endless run of system calls from a seed. Most are nearly right, so that they get past the
//! first checks and deep into the drivers.

use tockade_platform::Driver;
use tockade_platform::abi::Span;
use tockade_platform::abi::driver::SlotKind;
use tockade_platform::abi::driver::session::HEARTBEAT;
use tockade_platform::abi::map::{APP_RAM, DMA_RAM, KERNEL_FLASH, KERNEL_RAM};
use tockade_platform::abi::syscall::{class, memop, yield_kind};

/// The `svc` immediate, and r0 to r3.
pub type Call = (u8, [u32; 4]);

/// The commands to aim at a driver, besides command 0. Most drivers number theirs from 1, and need
/// no line here. The host's test fails if a capsule has a command that this leaves out.
pub fn commands(driver: Driver) -> &'static [u32] {
    match driver {
        Driver::Button => &[1, 2, 3, 100, 101],
        Driver::Gpio => &[1, 2, 3, 4, 6, 9, 10],
        Driver::Adc => &[1, 2, 3, 4, 5, 101, 102],
        Driver::Screen => {
            &[1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 21, 22, 23, 24, 25, 26, 100, 200, 300]
        }
        Driver::Servo => &[1, 2, 3, 100, 101, 102, 103, 104],
        Driver::Session => &[1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 20, 21, 24],
        Driver::Sound => &[1, 2, 3, 4, 5, 6, 7],
        _ => &[1, 1, 2, 3, 4, 5, 6],
    }
}

/// A wait that nothing ends becomes a hang after this long.
pub const WAIT_LIMIT_MS: u32 = 5;

/// The addresses that belong to the caller.
#[derive(Clone, Copy)]
pub struct OwnMemory {
    pub ram: Span,
    /// RAM that it can lose with no harm.
    pub spare: Span,
    pub flash: Span,
    /// Safe to call with any arguments.
    pub function: u32,
}

pub struct RandomCalls {
    state: u32,
    own: OwnMemory,
    /// Calls come in runs for one driver, since an operation takes several.
    subject: Driver,
    postponed: Option<Call>,
}

impl RandomCalls {
    pub fn new(seed: u32, own: OwnMemory) -> Self {
        Self { state: seed.wrapping_mul(0x85EB_CA6B), own, subject: Driver::Alarm, postponed: None }
    }

    pub fn word(&mut self) -> u32 {
        self.state = self.state.wrapping_add(0x9E37_79B9);
        let mixed = (self.state ^ self.state >> 16).wrapping_mul(0x21F0_AAAD);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x735A_2D97);
        mixed ^ mixed >> 15
    }

    pub fn call(&mut self) -> Call {
        if let Some(call) = self.postponed.take() {
            return call;
        }
        if self.below(12) == 0 {
            self.subject = self.pick(Driver::ALL);
        }
        let driver = match self.below(40) {
            0 => self.number(),
            1 => self.pick(Driver::ALL).number(),
            _ => self.subject.number(),
        };
        match self.below(2000) {
            0 => (self.word() as u8, [driver, self.number(), self.number(), self.number()]),
            1..3 => (class::EXIT, [self.below(4).max(1), self.number(), 0, 0]),
            3..7 => {
                let wait = self.pick(&[yield_kind::WAIT, yield_kind::WAIT_FOR]);
                self.postponed =
                    Some((class::YIELD, [wait, driver, self.slot(SlotKind::Upcall), 0]));
                (class::COMMAND, [Driver::Session.number(), HEARTBEAT, WAIT_LIMIT_MS, 0])
            }
            7..130 => {
                let kind = if self.below(8) == 0 { self.number().max(3) } else { 0 };
                (class::YIELD, [kind, self.buffer().start, 0, 0])
            }
            130..160 => (class::MEMOP, self.memory_operation()),
            160..300 => (
                class::SUBSCRIBE,
                [driver, self.slot(SlotKind::Upcall), self.function(), self.number()],
            ),
            300..800 => {
                let (class, kind) = match self.below(16) {
                    0 => (class::ALLOW_READABLE, SlotKind::ReadWrite),
                    1..8 => (class::ALLOW_READ_WRITE, SlotKind::ReadWrite),
                    _ => (class::ALLOW_READ_ONLY, SlotKind::ReadOnly),
                };
                let Span { start, len } = self.buffer();
                (class, [driver, self.slot(kind), start, len])
            }
            _ => {
                let number = if self.below(10) == 0 {
                    self.number()
                } else {
                    self.pick(commands(self.subject))
                };
                (class::COMMAND, [driver, number, self.number(), self.number()])
            }
        }
    }

    /// Mostly a slot that the subject has, and sometimes the first that it lacks.
    fn slot(&mut self, kind: SlotKind) -> u32 {
        let count = self.subject.slots(kind);
        match self.below(16) {
            0 => self.number(),
            1 => count,
            _ => self.below(count.max(1)),
        }
    }

    fn memory_operation(&mut self) -> [u32; 4] {
        match self.below(14) {
            memop::SET_BREAK if self.below(4) > 0 => [0, self.own.ram.end() - self.below(64), 0, 0],
            memop::SET_BREAK => [memop::SET_BREAK, self.edge(), 0, 0],
            operation => [operation, self.number(), 0, 0],
        }
    }

    fn function(&mut self) -> u32 {
        match self.below(24) {
            0 => self.edge(),
            1..4 => 0,
            _ => self.own.function,
        }
    }

    /// Many begin at the same few bytes, so that they overlap, and so that a key comes up again.
    fn buffer(&mut self) -> Span {
        let OwnMemory { spare, flash, .. } = self.own;
        match self.below(16) {
            0 => Span::new(self.edge(), self.number()),
            1 => {
                let start = self.edge();
                Span::new(start, self.edge().wrapping_sub(start))
            }
            2 => Span::new(flash.start + self.below(flash.len), self.number()),
            3..6 => Span::new(spare.start + self.below(spare.len), self.number()),
            6..9 => spare,
            9..12 => Span::new(spare.start + self.below(2), self.below(300)),
            _ => Span::new(spare.start, self.below(3)),
        }
    }

    /// Near the end of something, its own or not.
    fn edge(&mut self) -> u32 {
        let OwnMemory { ram, spare, flash, .. } = self.own;
        let nothing = Span::default();
        let span =
            self.pick(&[ram, spare, flash, APP_RAM, DMA_RAM, KERNEL_RAM, KERNEL_FLASH, nothing]);
        self.pick(&[span.start, span.end()]).wrapping_add(self.below(17)).wrapping_sub(8)
    }

    fn number(&mut self) -> u32 {
        match self.below(16) {
            0..6 => self.below(4),
            6..8 => self.below(130),
            8..10 => self.below(20_000),
            // A place, a size or a duty, and then a track.
            10 => self.below(66) << 16 | self.below(66),
            11 => self.below(4) << 8 | self.below(20),
            12 => 64,
            13 => (1_u32 << self.below(32)).wrapping_add(self.below(3)).wrapping_sub(1),
            14 => u32::MAX - self.below(4),
            _ => self.word(),
        }
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.word() % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }
}
