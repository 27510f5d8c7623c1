//! A thin blocking wrapper for each driver that needs no more.

/// The process's one timer.
pub mod alarm {
    pub use tockade_abi::driver::alarm::TICKS_PER_SECOND;
    use tockade_abi::driver::alarm::*;
    use tockade_abi::{Driver::Alarm, ErrorCode};

    use crate::syscall::{command, wait_for};

    /// The clock, in ticks that wrap at 2^32.
    pub fn now() -> Result<u32, ErrorCode> {
        command(Alarm, NOW, 0, 0)
    }

    /// Sleeps for up to three days, which is as far as the clock counts.
    pub fn sleep_ms(ms: u32) -> Result<(), ErrorCode> {
        fire_in_ms(ms)?;
        wait_for(Alarm, UPCALL_FIRED);
        Ok(())
    }

    /// Sets the timer and returns, for an app that has subscribed to it.
    pub fn fire_in_ms(ms: u32) -> Result<(), ErrorCode> {
        let ticks = ms.checked_mul(TICKS_PER_SECOND / 1000).ok_or(ErrorCode::Invalid)?;
        command::<u32>(Alarm, SET_RELATIVE, ticks, 0).map(drop)
    }
}

/// The board's LEDs: green, blue and red.
pub mod led {
    use tockade_abi::driver::{EXISTS, led::*};
    use tockade_abi::{Driver::Led, ErrorCode};

    use crate::syscall::command;

    pub fn count() -> Result<u32, ErrorCode> {
        command(Led, EXISTS, 0, 0)
    }

    pub fn set(led: u32, on: bool) -> Result<(), ErrorCode> {
        command(Led, if on { ON } else { OFF }, led, 0)
    }

    pub fn toggle(led: u32) -> Result<(), ErrorCode> {
        command(Led, TOGGLE, led, 0)
    }
}

/// Buttons by number: the board's own, then those of the exhibit's file.
pub mod button {
    use tockade_abi::driver::{EXISTS, button::*};
    use tockade_abi::{Driver::Button, ErrorCode};

    use crate::syscall::{command, wait_for};

    pub fn count() -> Result<u32, ErrorCode> {
        command(Button, EXISTS, 0, 0)
    }

    pub fn is_down(button: u32) -> Result<bool, ErrorCode> {
        command::<u32>(Button, READ, button, 0).map(|down| down != 0)
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Press {
        pub button: u32,
        /// By [`now_ms`](crate::session::now_ms).
        pub at_ms: u32,
    }

    /// Takes the oldest press of an exhibit's button. They are queued from the first call on.
    pub fn next_press() -> Result<Option<Press>, ErrorCode> {
        let [button, at_ms] = command(Button, NEXT_PRESS, 0, 0)?;
        Ok((button != 0).then_some(Press { button, at_ms }))
    }

    /// Waits for the button to go down or up, and says whether it is now down.
    pub fn wait_for_change(button: u32) -> Result<bool, ErrorCode> {
        command::<()>(Button, ENABLE_EVENTS, button, 0)?;
        let down = loop {
            let [changed, down, _] = wait_for(Button, UPCALL_CHANGED);
            if changed == button {
                break down != 0;
            }
        };
        command::<()>(Button, DISABLE_EVENTS, button, 0)?;
        Ok(down)
    }
}

/// Analog inputs, in the order of the exhibit's file.
pub mod adc {
    use tockade_abi::driver::{EXISTS, adc::*};
    use tockade_abi::{Driver::Adc, ErrorCode};

    use crate::syscall::{command, wait_for};

    const UPCALL_SAMPLED: u32 = 0;

    pub fn count() -> Result<u32, ErrorCode> {
        command(Adc, EXISTS, 0, 0)
    }

    /// One reading, left-justified in 16 bits.
    pub fn sample(channel: u32) -> Result<u16, ErrorCode> {
        command::<()>(Adc, SAMPLE, channel, 0)?;
        let [_, _, sample] = wait_for(Adc, UPCALL_SAMPLED);
        Ok(sample as u16)
    }
}

/// Numbers on the console, with no buffer and no formatting code.
pub mod debug {
    use tockade_abi::driver::debug::*;
    use tockade_abi::{Driver::Debug, ErrorCode};

    use crate::syscall::command;

    pub fn print(value: u32) -> Result<(), ErrorCode> {
        command(Debug, PRINT_1, value, 0)
    }

    pub fn print_pair(first: u32, second: u32) -> Result<(), ErrorCode> {
        command(Debug, PRINT_2, first, second)
    }
}

/// The chip's source of random bytes.
pub mod rng {
    use tockade_abi::driver::rng::*;
    use tockade_abi::{Driver::Rng, ErrorCode};

    use crate::syscall::{command, share_mut, status, wait_for};

    pub fn fill(buffer: &mut [u8]) -> Result<(), ErrorCode> {
        let wanted = buffer.len() as u32;
        share_mut(Rng, ALLOW_BUFFER, buffer, || {
            command::<()>(Rng, FILL, wanted, 0)?;
            status(wait_for(Rng, UPCALL_FILLED)[0])
        })
    }
}

/// Each player's controls. An app in the background gets `Reserve`.
pub mod gamepad {
    pub use tockade_abi::driver::gamepad::{A, B, Reading, SELECT, START, STICK_X, STICK_Y, TILT};
    use tockade_abi::driver::gamepad::{COUNT_PLAYERS, READ, SHOW_SCORES};
    use tockade_abi::{Driver::Gamepad, ErrorCode};

    use crate::syscall::command;

    pub fn count() -> Result<u32, ErrorCode> {
        command(Gamepad, COUNT_PLAYERS, 0, 0)
    }

    /// Reads a player, counted from 0.
    pub fn read(player: u32) -> Result<Reading, ErrorCode> {
        command(Gamepad, READ, player, 0).map(Reading::from_words)
    }

    /// Shows the two players' scores on any pads that have digits.
    pub fn show_scores([first, second]: [u32; 2]) -> Result<(), ErrorCode> {
        command(Gamepad, SHOW_SCORES, first, second)
    }
}

/// Music and effects. A track is `(folder << 8) | file`. An app in the background gets `Reserve`.
pub mod sound {
    pub use tockade_abi::driver::sound::STOCK_FOLDER;
    use tockade_abi::driver::sound::*;
    use tockade_abi::{Driver::Sound, ErrorCode};

    use crate::syscall::command;

    /// Loops a track.
    pub fn play_music(track: u16) -> Result<(), ErrorCode> {
        command(Sound, PLAY_MUSIC, track.into(), 0)
    }

    /// Plays a track in place of the music: to its end or, if that is not 0, for `length_ms`.
    pub fn play_effect(track: u16, length_ms: u16) -> Result<(), ErrorCode> {
        command(Sound, PLAY_EFFECT, track.into(), length_ms.into())
    }

    /// Plays a track that no effect cuts off. `length_ms` is for a module that reports no end, and
    /// is 0 if unknown.
    pub fn play_voice(track: u16, length_ms: u32) -> Result<(), ErrorCode> {
        command(Sound, PLAY_VOICE, track.into(), length_ms)
    }

    pub fn is_speaking() -> Result<bool, ErrorCode> {
        command(Sound, IS_SPEAKING, 0, 0).map(|answer: u32| answer != 0)
    }

    pub fn stop_voice() -> Result<(), ErrorCode> {
        command(Sound, STOP_VOICE, 0, 0)
    }

    pub fn stop_music() -> Result<(), ErrorCode> {
        command(Sound, STOP_MUSIC, 0, 0)
    }

    /// In percent of the exhibit's limit.
    pub fn set_volume(percent: u32) -> Result<(), ErrorCode> {
        command(Sound, SET_VOLUME, percent, 0)
    }
}

/// A note for the exhibit's buzzer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tone {
    /// From 20 to 20,000.
    pub hz: u32,
    pub length_ms: u32,
}

impl Tone {
    /// Starts the note in place of any other. An exhibit with no buzzer stays silent.
    pub fn play(self) {
        let _ = buzzer::start(self.hz, self.length_ms);
    }
}

/// One tone at a time. An app in the background gets `Reserve`.
pub mod buzzer {
    use tockade_abi::driver::buzzer::*;
    use tockade_abi::{Driver::Buzzer, ErrorCode};

    use crate::syscall::command;

    /// Starts a tone in place of any other, and does not wait for its end.
    pub fn start(hz: u32, length_ms: u32) -> Result<(), ErrorCode> {
        command(Buzzer, TONE_NOW, hz, length_ms)
    }
}

/// A serial port of the exhibit's own. An app in the background gets `Reserve`.
pub mod serial {
    use tockade_abi::driver::serial::*;
    use tockade_abi::{Driver::Serial, ErrorCode};

    use crate::syscall::command;

    /// The oldest byte that has come, if there is one.
    pub fn read() -> Result<Option<u8>, ErrorCode> {
        command(Serial, READ, 0, 0)
            .map(|[count, byte]: [u32; 2]| (count != 0).then_some(byte as u8))
    }
}

/// The blocks of an SD card. After any failure it has to be opened again.
pub mod card {
    use tockade_abi::driver::card::*;
    use tockade_abi::{Driver::Card, ErrorCode};

    use crate::syscall::{command, share_mut, status, wait_for};

    /// Starts the card in the socket, and returns how many blocks it has. `NoDevice` if it is empty.
    pub fn open() -> Result<u32, ErrorCode> {
        request(OPEN, 0, 0)
    }

    /// Fills `blocks`, from this one on. `Fail` for one that cannot be read.
    pub fn read(first: u32, blocks: &mut [[u8; BLOCK_BYTES]]) -> Result<(), ErrorCode> {
        let count = blocks.len() as u32;
        share_mut(Card, ALLOW_BLOCKS, blocks.as_flattened_mut(), || request(READ, first, count))
            .map(drop)
    }

    fn request(number: u32, a0: u32, a1: u32) -> Result<u32, ErrorCode> {
        command::<()>(Card, number, a0, a1)?;
        let [outcome, blocks, _] = wait_for(Card, UPCALL_DONE);
        status(outcome).map(|()| blocks)
    }
}

/// Sound files to a decoder. After `Fail` or `Off`, a file has to begin again.
pub mod stream {
    use tockade_abi::driver::stream::*;
    use tockade_abi::{Driver::Stream, ErrorCode};

    use crate::syscall::{command, share, status, wait_for};

    /// Adds to the file that is playing, or begins one. Waits while the kernel's buffer is full.
    pub fn write(bytes: &[u8]) -> Result<(), ErrorCode> {
        share(Stream, ALLOW_BYTES, bytes, || request(WRITE, bytes.len() as u32))
    }

    /// Ends the file, and waits until the decoder has had all of it.
    pub fn finish() -> Result<(), ErrorCode> {
        request(FINISH, 0)
    }

    /// Ends the file now.
    pub fn stop() -> Result<(), ErrorCode> {
        request(STOP, 0)
    }

    /// In percent of the exhibit's limit.
    pub fn set_volume(percent: u32) -> Result<(), ErrorCode> {
        command(Stream, SET_VOLUME, percent, 0)
    }

    fn request(number: u32, a0: u32) -> Result<(), ErrorCode> {
        command::<()>(Stream, number, a0, 0)?;
        status(wait_for(Stream, UPCALL_DONE)[0])
    }
}
