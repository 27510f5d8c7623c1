//! A row of FC-16 modules: MAX7219s in a chain, each with 8 by 8 red LEDs.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::Duration;

use tockade_config::kinds;

use crate::emulator::{Burst, Level, Signal};
use crate::model::{Channel, Description, Model, NO_FAULT, Wires, level};
use crate::{Change, Picture};

const SIDE: usize = 8;
const SHORTEST_BIT_NS: f64 = 100.0;
/// A picture takes eight loads, and an eye does not see the steps between.
const PERSISTENCE: Duration = Duration::from_millis(5);
const GAMMA: f64 = 2.2;
/// With fewer digits than four, each digit's driver is overloaded.
const LEAST_SCAN_LIMIT: u8 = 3;
const FAULTS: [&str; 3] = [NO_FAULT, "browned-out", "test-mode"];

#[derive(Default)]
struct Chip {
    rows: [u8; SIDE],
    /// A bit for each row that is still as it powered up.
    junk: u8,
    decode: u8,
    intensity: u8,
    scan_limit: u8,
    running: bool,
    testing: bool,
    /// A fault has undone its settings, which the firmware cannot know.
    upset: bool,
}

impl Chip {
    fn take(&mut self, register: u8, data: u8) {
        match register & 0x0F {
            digit @ 1..=8 => {
                self.rows[usize::from(digit - 1)] = data;
                self.junk &= !(1 << (digit - 1));
            }
            0x9 => self.decode = data,
            0xA => self.intensity = data & 0x0F,
            0xB => self.scan_limit = data & 0x07,
            0xC => self.running = data & 1 != 0,
            0xF => self.testing = data & 1 != 0,
            _ => {}
        }
    }

    /// What is wrong with the word that it has just taken.
    fn objection(&self, register: u8, brightness: u8) -> Option<&'static str> {
        let lit = self.running && !self.upset;
        Some(match register & 0x0F {
            0x9 if self.decode != 0 => "it is told to decode digits, which garbles a matrix",
            0xA if self.intensity > brightness => "it is set brighter than the exhibit's file says",
            0xB | 0xC if lit && self.scan_limit < LEAST_SCAN_LIMIT => {
                "it scans three rows or fewer, which overloads their drivers"
            }
            0xC if lit && self.junk != 0 => "it is switched on over junk",
            0xD | 0xE => "there is no register 0D or 0E",
            _ => return None,
        })
    }

    fn red(&self, x: usize, y: usize) -> u8 {
        let scanned = self.running && y <= self.scan_limit.into();
        let thirty_seconds = match (self.testing, scanned && self.rows[y] << x & 0x80 != 0) {
            (true, _) => 31,
            (false, true) => 2 * self.intensity + 1,
            (false, false) => 0,
        };
        (255.0 * (f64::from(thirty_seconds) / 32.0).powf(GAMMA.recip())).round() as u8
    }
}

pub struct Max7219 {
    wiring: kinds::Max7219,
    powered: bool,
    /// From the left, which is the far end of the chain.
    chips: Vec<Chip>,
    shift_register: VecDeque<u8>,
    /// Bytes since LOAD last rose, and when that was.
    shifted: usize,
    loaded_at: Duration,
    load: Level,
    picture: Picture,
    seen_at: Option<Duration>,
    noise: fastrand::Rng,
}

impl Max7219 {
    pub fn new(wiring: &kinds::Max7219) -> Self {
        Self {
            wiring: *wiring,
            powered: false,
            chips: Vec::new(),
            shift_register: VecDeque::new(),
            shifted: 0,
            loaded_at: Duration::ZERO,
            load: Level::Open,
            picture: Picture::dark(SIDE * usize::from(wiring.settings.modules), SIDE),
            seen_at: None,
            noise: fastrand::Rng::with_seed(7219),
        }
    }

    fn start_chips(&mut self, upset: bool) {
        let chip = |_| {
            let rows = self.noise.u64(..).to_le_bytes();
            Chip { rows, junk: u8::MAX, upset, ..Chip::default() }
        };
        self.chips = (0..self.wiring.settings.modules).map(chip).collect();
    }

    fn shift(&mut self, at: Duration, burst: &Burst, wires: &mut Wires) {
        let objections = [
            (burst.data != self.wiring.data, "its data is on another pin"),
            (matches!(burst.mode, 1 | 2), "its data changes as the clock rises"),
            (burst.bit_ns < SHORTEST_BIT_NS, "its clock is over 10 MHz"),
            (burst.start < self.loaded_at, "LOAD rose while a byte was on its way"),
        ];
        for (_, message) in objections.into_iter().filter(|&(wrong, _)| wrong) {
            wires.complain(at, message);
        }
        self.shift_register.extend(&burst.bytes);
        self.shift_register.drain(..burst.bytes.len());
        self.shifted += burst.bytes.len();
    }

    /// Any rise of LOAD does this, even one that is only the pin being set up.
    fn latch(&mut self, at: Duration, wires: &mut Wires) {
        let (shifted, whole) = (std::mem::take(&mut self.shifted), self.shift_register.len());
        if shifted != 0 && shifted != whole {
            wires.complain(at, format!("LOAD rose after {shifted} bytes, not {whole}"));
        }
        let (words, _) = self.shift_register.make_contiguous().as_chunks();
        for (chip, &[register, data]) in self.chips.iter_mut().zip(words) {
            chip.take(register, data);
            if let Some(message) = chip.objection(register, self.wiring.settings.brightness)
                && shifted == whole
            {
                wires.complain(at, message);
            }
        }
        self.loaded_at = at;
        self.seen_at.get_or_insert(at + PERSISTENCE);
    }

    fn show(&mut self, at: Duration, wires: &mut Wires) {
        let (width, powered) = (self.picture.width(), self.powered);
        let red = |x: usize, y| if powered { self.chips[x / SIDE].red(x % SIDE, y) } else { 0 };
        let pixels = (0..width * SIDE).map(|index| [red(index % width, index / width), 0, 0]);
        let picture = Picture::new(width, pixels.collect());
        if picture != self.picture {
            wires.changes.push((at, Change::Picture { picture: picture.hash() }));
            self.picture = picture;
        }
    }
}

impl Description for Max7219 {
    fn channels(&self) -> Vec<Channel> {
        let kinds::Max7219 { data, clock, load, .. } = self.wiring;
        Channel::named([("data", data), ("clock", clock), ("load", load)])
    }

    fn picture(&self) -> Option<&Picture> {
        Some(&self.picture)
    }
}

impl Model for Max7219 {
    fn power(&mut self, at: Duration, on: bool, wires: &mut Wires) {
        self.start_chips(false);
        self.shift_register = (0..2 * self.chips.len()).map(|_| self.noise.u8(..)).collect();
        (self.powered, self.shifted, self.load) = (on, 0, Level::Open);
        self.show(at, wires);
    }

    fn sense(&mut self, at: Duration, signal: &Signal, wires: &mut Wires) {
        self.wait(at, wires);
        match signal {
            _ if !self.powered => {}
            Signal::Spi(burst) if burst.clock == Some(self.wiring.clock) => {
                self.shift(at, burst, wires);
            }
            Signal::Port(pins) => {
                let load = level(pins, self.wiring.load).unwrap_or(self.load);
                match (std::mem::replace(&mut self.load, load), load) {
                    (Level::Low | Level::Open, Level::High) => self.latch(at, wires),
                    // A reset has cut the transfer short.
                    (Level::Low | Level::High, Level::Open) => self.shifted = 0,
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn wait(&mut self, now: Duration, wires: &mut Wires) {
        if let Some(at) = self.seen_at.take_if(|at| *at <= now) {
            self.show(at, wires);
        }
    }

    fn faults(&self) -> Vec<&'static str> {
        FAULTS.into()
    }

    fn fail(&mut self, at: Duration, fault: usize, wires: &mut Wires) {
        match FAULTS[fault] {
            "browned-out" => self.start_chips(true),
            "test-mode" => self.chips.iter_mut().for_each(|chip| chip.testing = true),
            _ => {}
        }
        self.show(at, wires);
    }
}
