//! What each of the fake kernel's drivers does with a command.
#![deny(unsafe_code)]

use std::collections::HashMap;
use std::mem;

use tockade_abi::driver::{
    alarm, audit, button, buzzer, card, console, frames, gamepad, key_value, rng, screen, serial,
    session, sound, stream,
};
use tockade_abi::{Driver, ErrorCode, Reply};

use super::{Kernel, Storage, Switch, Tft};
use crate::syscall::Event;

impl Kernel {
    pub(super) fn command(
        &mut self,
        driver: Driver,
        number: u32,
        [a0, a1]: [u32; 2],
    ) -> Result<Reply, ErrorCode> {
        use Driver::{Card, *};
        let ticks_at = |us: u64| (us * u64::from(alarm::TICKS_PER_SECOND) / 1_000_000) as u32;
        match (driver, number) {
            (Alarm, alarm::NOW) => Ok(Reply::One(ticks_at(self.now_us))),
            (Alarm, alarm::SET_RELATIVE) => {
                self.now_us += u64::from(a0) * 1_000_000 / u64::from(alarm::TICKS_PER_SECOND);
                let now = ticks_at(self.now_us);
                self.post(Alarm, alarm::UPCALL_FIRED, [now, now, 0]).and(Ok(Reply::One(now)))
            }
            (Console, console::WRITE) => {
                let bytes = self.shared(Console, console::ALLOW_OUTPUT, a0);
                self.console += &String::from_utf8_lossy(&bytes);
                self.post(Console, console::UPCALL_WRITTEN, [bytes.len() as u32, 0, 0])
            }
            (Console, console::READ) if a0 != 1 => Err(ErrorCode::Size),
            (Console, console::READ) if self.reading => Err(ErrorCode::Busy),
            (Console, console::READ | console::ABORT_READ) => {
                self.reading = number == console::READ;
                Ok(Reply::Done)
            }
            (Rng, rng::FILL) => {
                let count =
                    self.fill_shared(Rng, rng::ALLOW_BUFFER, &vec![self.random_byte; a0 as usize]);
                self.post(Rng, rng::UPCALL_FILLED, [0, count, 0])
            }
            (Screen | Frames | Gamepad | Sound, _) if self.now_us < self.in_background_until_us => {
                Err(ErrorCode::Reserve)
            }
            (Screen, screen::SET_RESOLUTION) if [a0, a1] == screen::TFT_SIZE => {
                self.tft = Some(Tft::default());
                self.post(Screen, screen::UPCALL_DONE, [0; 3])
            }
            (Screen, _) if self.tft.is_some() => {
                let pixels = self.shared(Screen, screen::ALLOW_PIXELS, u32::MAX);
                self.tft.iter_mut().try_for_each(|tft| tft.command(number, [a0, a1], &pixels))?;
                self.post(Screen, screen::UPCALL_DONE, [0; 3])
            }
            (Screen, screen::RESOLUTION) => Ok(Reply::Two(64, 64 >> u32::from(self.half_height))),
            (Screen, screen::SET_WINDOW) => self.post(Screen, screen::UPCALL_DONE, [0; 3]),
            (Screen, screen::WRITE) => {
                self.written.extend(self.shared(Screen, screen::ALLOW_PIXELS, a0));
                self.post(Screen, screen::UPCALL_DONE, [0; 3])
            }
            (Frames, frames::SHOW) => {
                let missed = mem::take(&mut self.periods_missed);
                self.now_us += u64::from(a0) * (1 + u64::from(missed));
                self.frames.push(mem::take(&mut self.written));
                let flags = self.tft.as_mut().map_or(0, Tft::end_frame);
                self.post(Frames, frames::UPCALL_SHOWN, [0, missed, flags])
            }
            (Button, button::READ | button::COUNT_PRESSES) => {
                // Button 0 is the board's own.
                let switch = self.switches.get((a0 as usize).wrapping_sub(1));
                let Switch { is_down, presses, .. } = *switch.ok_or(ErrorCode::Invalid)?;
                Ok(Reply::One(if number == button::READ { is_down.into() } else { presses }))
            }
            (Buzzer, buzzer::TONE_NOW) => {
                self.tones.push([a0, a1]);
                Ok(Reply::Done)
            }
            (Card, card::OPEN | card::READ) => {
                let event = match self.card.request(number, [a0, a1]) {
                    Ok((blocks, bytes)) => {
                        self.fill_shared(Card, card::ALLOW_BLOCKS, &bytes);
                        [0, blocks, 0]
                    }
                    Err(error) => [error as u32, 0, 0],
                };
                self.post(Card, card::UPCALL_DONE, event)
            }
            (Stream, stream::WRITE..=stream::STOP) => {
                self.decoder.request(number, &self.shared(Stream, stream::ALLOW_BYTES, a0))?;
                self.post(Stream, stream::UPCALL_DONE, [0; 3])
            }
            (Serial, serial::READ) => {
                Ok(self.serial.pop_front().map_or(Reply::Two(0, 0), |it| Reply::Two(1, it.into())))
            }
            (Session, session::FIND_DEVICE) => {
                let name = self.shared(Session, session::ALLOW_GIVEN, u32::MAX);
                let found = self.switches.iter().position(|it| it.name.as_bytes() == name);
                Ok(Reply::Two(Button.number(), found.ok_or(ErrorCode::NoDevice)? as u32 + 1))
            }
            (Session, session::SETTING) => {
                let name = self.shared(Session, session::ALLOW_GIVEN, u32::MAX);
                let value = self.settings.get(&*String::from_utf8_lossy(&name));
                value.copied().map(Reply::One).ok_or(ErrorCode::NoSupport)
            }
            (Gamepad, gamepad::COUNT_PLAYERS) => Ok(Reply::One(self.pads.len() as u32)),
            (Gamepad, gamepad::READ) => {
                let pad = self.pads.get_mut(a0 as usize).ok_or(ErrorCode::Invalid)?;
                let [first, second] = pad.to_words();
                pad.pressed = 0;
                Ok(Reply::Two(first, second))
            }
            (Gamepad, gamepad::SHOW_SCORES) => {
                self.scores.push([a0, a1]);
                Ok(Reply::Done)
            }
            (Sound, sound::PLAY_MUSIC..=sound::SET_VOLUME) => {
                self.sounds.push([number, a0, a1]);
                Ok(Reply::Done)
            }
            (Session, session::DESCRIBE) => {
                let flags = u32::from(self.session.is_demo) * session::DEMO
                    + u32::from(self.session.has_launcher) * session::HAS_LAUNCHER;
                Ok(Reply::Two(flags, self.session.idle_s))
            }
            (Session, session::HEARTBEAT) => {
                let within_ms = if a0 == 0 { 3000 } else { a0.into() };
                self.heartbeat_due_us = Some(self.now_us + within_ms * 1000);
                Ok(Reply::Done)
            }
            (Session, session::REST) => {
                self.rests_ms.push(self.now_us / 1000);
                Ok(Reply::Done)
            }
            (Session, session::LAST_INPUT) => Ok(Reply::One(self.last_input)),
            (Audit, audit::PLAY | audit::ABANDON) => {
                *if number == audit::PLAY { &mut self.plays } else { &mut self.abandoned } += 1;
                self.storage.iter_mut().for_each(|storage| storage.audit(number));
                Ok(Reply::Done)
            }
            (KeyValue, key_value::GET..=key_value::DELETE) => {
                let event = self.use_store(number).unwrap_or_else(|error| [error as u32, 0, 0]);
                self.post(KeyValue, key_value::UPCALL_DONE, event)
            }
            _ => Err(ErrorCode::NoSupport),
        }
    }

    fn use_store(&mut self, number: u32) -> Result<Event, ErrorCode> {
        let key = self.shared(Driver::KeyValue, key_value::ALLOW_KEY, u32::MAX);
        let value = self.shared(Driver::KeyValue, key_value::ALLOW_VALUE, u32::MAX);
        let storage = self.storage.as_deref_mut().unwrap_or(&mut self.values);
        if number != key_value::GET {
            self.writes += 1;
            self.write_error.map_or(Ok(()), Err)?;
            return storage
                .put(&key, (number == key_value::SET).then_some(&value))
                .map(|()| [0; 3]);
        }
        self.read_error.map_or(Ok(()), Err)?;
        let found = storage.get(&key)?;
        let count = self.fill_shared(Driver::KeyValue, key_value::ALLOW_FOUND, &found);
        let status = if (count as usize) < found.len() { ErrorCode::Size as u32 } else { 0 };
        Ok([status, found.len() as u32, 0])
    }
}

impl Storage for HashMap<Vec<u8>, Vec<u8>> {
    fn get(&mut self, key: &[u8]) -> Result<Vec<u8>, ErrorCode> {
        Self::get(self, key).cloned().ok_or(ErrorCode::NoSupport)
    }

    fn put(&mut self, key: &[u8], value: Option<&[u8]>) -> Result<(), ErrorCode> {
        match value {
            Some(value) => _ = self.insert(key.into(), value.into()),
            None => _ = self.remove(key).ok_or(ErrorCode::NoSupport)?,
        }
        Ok(())
    }

    fn audit(&mut self, _: u32) {}
}
