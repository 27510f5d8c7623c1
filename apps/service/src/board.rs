//! The real exhibit, through system calls.

use core::cell::Cell;

use heapless::Vec;
use service::{Device, Exhibit, MOST_DEVICES, Order, Reading, printable};
use tockade_platform::Driver::{self, *};
use tockade_platform::abi::driver::service::{self as calls, Entry, flag, kind};
use tockade_platform::abi::driver::{
    EXISTS, buzzer, digits, gpio, ninedof, pwm, sensors, servo, strip,
};
use tockade_platform::abi::manifest::Role;
use tockade_platform::syscall::{self, Mailbox, command, share_mut, status, wait_for};
use tockade_platform::{ErrorCode, adc, button, exhibit, gamepad, led, screen, session};
use tockade_sdk::Marquee;
use zerocopy::{FromBytes, IntoBytes};

/// The store may have to erase a sector or two.
const RESET_MS: u32 = 30_000;
/// Longer than any note of a trial, whose next order ends it.
const BEEP_MS: u32 = 1000;

pub struct Board<'a> {
    devices: Vec<Device, MOST_DEVICES>,
    /// A dead accelerometer never answers, so nothing waits for it.
    tilt_mailbox: &'a Mailbox,
    tilt: Cell<Option<i32>>,
}

impl<'a> Board<'a> {
    pub const fn new(tilt_mailbox: &'a Mailbox) -> Self {
        Self { devices: Vec::new(), tilt_mailbox, tilt: Cell::new(None) }
    }

    /// Devices of which a node has only one have no name in its manifest, and get their usual one.
    pub fn find_devices(&mut self) {
        if self.has_panel() {
            self.add("panel", Screen, 0);
        } else if has(Screen) {
            self.add("display", Screen, 1);
            let _ = show_title();
        }
        let lone = [
            ("sound", Sound),
            ("buzzer", Buzzer),
            ("strip", Strip),
            ("digits", Digits),
            ("key", IButton),
            ("tilt", Ninedof),
        ];
        for (name, driver) in lone.into_iter().filter(|&(_, driver)| has(driver)) {
            self.add(name, driver, 0);
        }
        for role in (0..).map_while(|number| ask::<Role>(calls::DEVICE, number, 0)) {
            if let Some(driver @ (Button | Adc | Sensors | Gpio | Pwm | Servo)) =
                Driver::from_number(role.driver)
            {
                self.add(role.name.as_str(), driver, role.index);
            }
        }
        self.add("user", Button, 0);
        for (index, name) in (0..gamepad::count().unwrap_or(0)).zip(["player1", "player2"]) {
            self.add(name, Gamepad, index);
        }
        for (index, name) in (0..).zip(["led_green", "led_blue", "led_red"]) {
            self.add(name, Led, index);
        }
    }

    pub fn has_panel(&self) -> bool {
        has(Frames)
    }

    fn add(&mut self, name: &str, driver: Driver, index: u32) {
        let _ =
            self.devices.push(Device { name: printable(format_args!("{name}")), driver, index });
    }

    fn read(&self, &Device { driver, index, .. }: &Device) -> Result<Reading, ErrorCode> {
        let counts = |counts| Reading::Counts { counts, is_lit: false };
        let flags = |kind, number| self.entry(kind, number).map_or(0, |entry| entry.flags);
        let both_axes = 3 * flag::FIRST_STUCK_STICK;
        Ok(match driver {
            Button if flags(kind::BUTTON, index) & flag::STUCK != 0 => Reading::Stuck,
            Button => Reading::Switch { is_down: button::is_down(index)? },
            Gamepad if flags(kind::BOARD, 0) & both_axes << (2 * index) != 0 => Reading::Stuck,
            Gamepad => Reading::Pad(gamepad::read(index)?),
            Adc => counts((adc::sample(index)? >> 4).into()),
            Sensors => {
                let [value, counts, baseline] =
                    command::<[u32; 3]>(Sensors, sensors::READ, index, 0)?;
                Reading::Counts { counts: counts as i32, is_lit: value == 1 && baseline != 0 }
            }
            IButton => {
                let key = exhibit::read_key()?;
                Reading::Key(key.map(|(rom, _)| u16::from_le_bytes([rom[1], rom[2]])))
            }
            _ => {
                syscall::poll();
                self.tilt
                    .update(|last| self.tilt_mailbox.take().map(|[_, y, _]| y as i32).or(last));
                match command::<()>(Ninedof, ninedof::READ_ACCELEROMETER, 0, 0) {
                    Ok(()) | Err(ErrorCode::Busy) => {
                        self.tilt.get().map_or(Reading::Failed, counts)
                    }
                    Err(error) => return Err(error),
                }
            }
        })
    }
}

impl Exhibit for Board<'_> {
    fn devices(&self) -> &[Device] {
        &self.devices
    }

    fn entry(&self, kind: u16, number: u32) -> Option<Entry> {
        ask(calls::READ, kind.into(), number)
    }

    fn crash_total(&self) -> u32 {
        command(Service, calls::CRASH_TOTAL, 0, 0).unwrap_or(0)
    }

    fn levels(&self) -> [u32; 2] {
        command(Service, calls::ADJUSTMENTS, 0, 0).unwrap_or([100; 2])
    }

    fn sense(&self, device: &Device) -> Reading {
        self.read(device).unwrap_or(Reading::Failed)
    }

    fn has_volume(&self) -> bool {
        [Sound, Buzzer, Stream].into_iter().any(has)
    }

    fn servo_ns(&self, index: u32) -> [u32; 3] {
        let pair = |number| command::<[u32; 2]>(Servo, number, index, 0).unwrap_or_default();
        let [low, high] = pair(servo::TRAVEL_US).map(|us| us * 1000);
        [pair(servo::PULSE_NS)[0].max(low).min(high), low, high]
    }

    fn obey(&mut self, order: Order) -> Result<(), ErrorCode> {
        match order {
            Order::Adjust([volume, brightness]) => {
                let is_louder_or_softer = volume != self.levels()[0];
                command::<()>(Service, calls::ADJUST, volume, brightness)?;
                if is_louder_or_softer {
                    tockade_sdk::Sound::COIN.play();
                }
                Ok(())
            }
            Order::Hide { game, is_hidden } => {
                command(Service, calls::HIDE, game, is_hidden.into())
            }
            Order::StartOnLeaving(game) => command(Service, calls::START_ON_LEAVING, game, 0),
            Order::ResetScores(game) => {
                session::promise(RESET_MS);
                command::<()>(Service, calls::RESET_SCORES, game, 0)?;
                status(wait_for(Service, calls::UPCALL_RESET)[0])
            }
            Order::Drive { driver, index, value } => drive(driver, index, value),
        }
    }
}

fn drive(driver: Driver, index: u32, value: Option<u32>) -> Result<(), ErrorCode> {
    let (number, first, second) = match (driver, value) {
        (Led, _) => return led::set(index, value.is_some()),
        (Screen, Some(byte)) if index != 0 => {
            let [width, _] = screen::size()?;
            return screen::write([byte as u8; 64].get(..width as usize).ok_or(ErrorCode::Size)?);
        }
        (Screen, None) if index != 0 => return show_title(),
        (Sound, Some(_)) => {
            tockade_sdk::Sound::WIN.play();
            return Ok(());
        }
        (Buzzer, Some(hz)) => (buzzer::TONE_NOW, hz, BEEP_MS),
        (Buzzer, None) => (buzzer::STOP, 0, 0),
        (Gpio, Some(_)) => (gpio::SET, index, 0),
        (Gpio, None) => (gpio::CLEAR, index, 0),
        (Pwm, Some(duty)) => (pwm::START, duty << 16 | index, 0),
        (Pwm, None) => (pwm::STOP, index, 0),
        (Servo, Some(width_ns)) => (servo::SET_PULSE_NS, index, width_ns),
        (Servo, None) => (servo::PARK, index, 0),
        (Strip, _) => (strip::FILL, value.unwrap_or(0), 0),
        (Digits, _) => (digits::SHOW, value.unwrap_or(0), value.is_some().into()),
        _ => return Ok(()),
    };
    match command(driver, number, first, second) {
        // A motor or a tone that was to stop had not started.
        Err(ErrorCode::Off) if value.is_none() => Ok(()),
        outcome => outcome,
    }
}

fn show_title() -> Result<(), ErrorCode> {
    Marquee::show("SERVICE")
}

fn has(driver: Driver) -> bool {
    command::<()>(driver, EXISTS, 0, 0) != Err(ErrorCode::NoDevice)
}

fn ask<T: FromBytes + IntoBytes>(number: u32, first: u32, second: u32) -> Option<T> {
    let mut answer = T::new_zeroed();
    let ask = || command::<()>(Service, number, first, second);
    share_mut(Service, calls::ALLOW_ANSWER, answer.as_mut_bytes(), ask).ok().map(|()| answer)
}
