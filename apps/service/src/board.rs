//! The real exhibit, through system calls.

use core::cell::Cell;

use heapless::Vec;
use service::{Device, Exhibit, Level, Order, Reading, printable};
use tockade_platform::Driver::{self, *};
use tockade_platform::abi::driver::service::{self as calls, Entry, flag, kind};
use tockade_platform::abi::driver::{coin::CLEAR, encoder, ninedof, sensors, servo};
use tockade_platform::abi::manifest::Role;
use tockade_platform::abi::menu::{Call, Item, MAX_ITEMS, Method};
use tockade_platform::syscall::{self, Mailbox, command, share_mut, status, wait_for};
use tockade_platform::{ErrorCode, adc, button, coin, exhibit, gamepad, screen, session};
use tockade_sdk::Marquee;
use zerocopy::{FromBytes, IntoBytes, TryFromBytes};

/// The store may have to erase a sector or two.
const RESET_MS: u32 = 30_000;

pub struct Board<'a> {
    devices: Vec<Device, MAX_ITEMS>,
    /// Whether any device obeys each [`Level`].
    obeyed: [bool; 2],
    /// A dead accelerometer never answers, so nothing waits for it.
    tilt_mailbox: &'a Mailbox,
    tilt: Cell<Option<i32>>,
}

impl<'a> Board<'a> {
    pub const fn new(tilt_mailbox: &'a Mailbox) -> Self {
        Self { devices: Vec::new(), obeyed: [false; 2], tilt_mailbox, tilt: Cell::new(None) }
    }

    /// Lists the devices that the manifest describes, and then the players.
    pub fn find_devices(&mut self) {
        for (place, item) in (0..).map_while(|place| Some((place, item(place)?))) {
            let Role { name, driver, index } = &item.role;
            self.obeyed[Level::Volume as usize] |= item.obeys_volume;
            self.obeyed[Level::Brightness as usize] |= item.obeys_brightness;
            if let Some(driver) = Driver::from_number(*driver)
                && item.method != Method::Unlisted
            {
                self.add(name.as_str(), driver, *index, item.method, place);
            }
            if item.method == Method::Stripes {
                let _ = show_title();
            }
        }
        for (index, name) in (0..gamepad::count().unwrap_or(0)).zip(["player1", "player2"]) {
            self.add(name, Gamepad, index, Method::Pad, u8::MAX);
        }
    }

    pub fn has_panel(&self) -> bool {
        self.devices.iter().any(|device| device.method == Method::Patterns)
    }

    fn add(&mut self, name: &str, driver: Driver, index: u32, method: Method, item: u8) {
        let name = printable(format_args!("{name}"));
        let _ = self.devices.push(Device { name, driver, index, method, item });
    }

    fn read(&self, &Device { method, index, .. }: &Device) -> Result<Reading, ErrorCode> {
        let counts = |counts| Reading::Counts { counts, is_lit: false };
        let flags = |kind, number| self.entry(kind, number).map_or(0, |entry| entry.flags);
        let both_axes = 3 * flag::FIRST_STUCK_STICK;
        Ok(match method {
            Method::Switch if flags(kind::BUTTON, index) & flag::STUCK != 0 => Reading::Stuck,
            Method::Switch => Reading::Switch { is_down: button::is_down(index)? },
            Method::Pad if flags(kind::BOARD, 0) & both_axes << (2 * index) != 0 => Reading::Stuck,
            Method::Pad => Reading::Pad(gamepad::read(index)?),
            Method::Voltage => counts((adc::sample(index)? >> 4).into()),
            Method::Level => {
                let [value, counts, baseline] =
                    command::<[u32; 3]>(Sensors, sensors::READ, index, 0)?;
                Reading::Counts { counts: counts as i32, is_lit: value == 1 && baseline != 0 }
            }
            Method::Position => {
                Reading::Position(command::<u32>(Encoder, encoder::POSITION, index, 0)? as i32)
            }
            Method::Credits if coin::is_stuck()? => Reading::Stuck,
            Method::Credits => Reading::Credits(coin::balance()?),
            Method::Key => {
                let key = exhibit::read_key()?;
                Reading::Key(key.map(|(rom, _)| u16::from_le_bytes([rom[1], rom[2]])))
            }
            Method::Tilt => {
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
            _ => return Err(ErrorCode::NoSupport),
        })
    }
}

impl Exhibit for Board<'_> {
    fn devices(&self) -> &[Device] {
        &self.devices
    }

    fn item(&self, device: &Device) -> Option<Item> {
        item(device.item)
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

    fn obeys(&self, level: Level) -> bool {
        self.obeyed[level as usize]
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
            Order::ClearCredits => command(Coin, CLEAR, 0, 0),
            Order::Send(driver, Call(number, first, second)) => {
                command(driver, number, first, second)
            }
            Order::Rest(driver, call) => match self.obey(Order::Send(driver, call)) {
                // A motor or a tone that was to stop had not started.
                Err(ErrorCode::Off) => Ok(()),
                outcome => outcome,
            },
            Order::Fill(Some(byte)) => {
                let [width, _] = screen::size()?;
                screen::write([byte; 64].get(..width as usize).ok_or(ErrorCode::Size)?)
            }
            Order::Fill(None) => show_title(),
            Order::PlayJingle => {
                tockade_sdk::Sound::WIN.play();
                Ok(())
            }
        }
    }
}

fn show_title() -> Result<(), ErrorCode> {
    Marquee::show("SERVICE")
}

fn item(place: u8) -> Option<Item> {
    let bytes: [u8; size_of::<Item>()] = ask(calls::DEVICE, place.into(), 0)?;
    Item::try_read_from_bytes(&bytes).ok()
}

fn ask<T: FromBytes + IntoBytes>(number: u32, first: u32, second: u32) -> Option<T> {
    let mut answer = T::new_zeroed();
    let ask = || command::<()>(Service, number, first, second);
    share_mut(Service, calls::ALLOW_ANSWER, answer.as_mut_bytes(), ask).ok().map(|()| answer)
}
