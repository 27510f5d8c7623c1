//! What is wrong with the exhibit now.
//!
//! A *trouble* stands until it is mended. The console only tells when one begins and ends, but a
//! gallery asks for them all. Those that the exhibit's state shows are worked out when they are
//! asked for. The others are kept in a list, which only a board with a gallery has.

use core::fmt::Display;

use heapless::Vec;
use tockade_abi::status::State;
use tockade_abi::{Driver, ErrorCode};
use tockade_kernel::{Instant, SkipReason, Skipped};

use crate::notice::{InputName, MissingTrack, Notice, STUCK, app_name};
use crate::{App, Apps, Exhibit};

/// A game cannot have more tracks than this reported as missing.
pub const MOST_MISSING_TRACKS: usize = 8;
const MOST_DEVICES: usize = 12;
const MOST_SKIPPED: usize = 4;
/// By this long after boot, a clock chip or a time server would have given the time.
const TIME_IS_OVERDUE: Instant = Instant(120_000_000);

/// What is wrong with a device, in words for the technician.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trouble(pub &'static str);

/// Is told of a trouble: what has it, and what is wrong.
pub type Listener<'a> = &'a mut dyn FnMut(&dyn Display, &dyn Display);

/// The troubles that would otherwise be forgotten once the console had printed them.
#[derive(Default)]
pub struct Troubles {
    devices: Vec<(&'static str, Trouble), MOST_DEVICES>,
    /// How many more devices have a trouble, which began while the list was full.
    unlisted: u8,
    /// These all end together, so any that do not fit need no count.
    skipped: Vec<Skipped, MOST_SKIPPED>,
    missing_tracks: Vec<u16, MOST_MISSING_TRACKS>,
}

pub(crate) enum Change {
    Device { device: &'static str, was: Option<Trouble>, is: Option<Trouble> },
    Track { track: u16, is_missing: bool },
    Skipped(Skipped),
    AppsForgotten,
}

/// The exhibit reaches its list only through this, so a kernel with no list has none of its code.
pub(crate) trait List {
    fn apply(&mut self, change: Change);
    fn troubles(&self) -> &Troubles;
}

impl List for Troubles {
    fn apply(&mut self, change: Change) {
        match change {
            Change::Device { device, was, is } => {
                if let Some(was) = was {
                    match self.devices.iter().position(|&it| it == (device, was)) {
                        Some(place) => _ = self.devices.remove(place),
                        None => self.unlisted = self.unlisted.saturating_sub(1),
                    }
                }
                if is.is_some_and(|is| self.devices.push((device, is)).is_err()) {
                    self.unlisted = self.unlisted.saturating_add(1);
                }
            }
            Change::Track { track, is_missing: true } => _ = self.missing_tracks.push(track),
            Change::Track { track, .. } => self.missing_tracks.retain(|&it| it != track),
            // Somebody meant that.
            Change::Skipped(Skipped { reason: SkipReason::Disabled, .. }) => {}
            Change::Skipped(skipped) => _ = self.skipped.push(skipped),
            Change::AppsForgotten => self.skipped.clear(),
        }
    }

    fn troubles(&self) -> &Troubles {
        self
    }
}

/// How troubles begin and end.
impl Exhibit {
    /// Call this before the apps are loaded, and before any capsule runs.
    pub fn list_troubles_in(&mut self, list: &'static mut Troubles) {
        self.troubles = Some(list);
    }

    /// Reports a change in a device's health. `was` must be what the last report gave as `is`.
    pub fn report_health(
        &mut self,
        device: &'static str,
        was: Option<Trouble>,
        is: Option<Trouble>,
    ) {
        if was != is {
            self.announce(device, is.map_or("working again", |Trouble(news)| news));
            self.change_troubles(Change::Device { device, was, is });
        }
    }

    /// The name that the exhibit's file gives to one of a driver's devices.
    pub fn device_name(&self, driver: Driver, index: u32) -> Option<&'static str> {
        let mut roles = self.manifest.roles.iter();
        let role = roles.find(|it| it.driver == driver.number() && it.index == index)?;
        Some(role.name.as_str())
    }

    /// Reports that the MP3 module's card lacks a track, `(folder << 8) | file`, or that it may have
    /// the track after all.
    pub fn report_track(&mut self, track: u16, is_missing: bool) {
        if is_missing {
            self.post(Notice::MissingTrack(track));
        }
        self.change_troubles(Change::Track { track, is_missing });
    }

    pub(crate) fn change_troubles(&mut self, change: Change) {
        if let Some(list) = &mut self.troubles {
            list.apply(change);
        }
    }
}

impl Apps<'_> {
    /// Tells of every trouble. Their order stays the same while they do.
    pub fn tell_troubles(self, tell: Listener) {
        let exhibit = self.exhibit;
        let list = exhibit.troubles.as_ref().map(|list| list.troubles());
        if let Some(list) = list {
            list.devices.iter().for_each(|(device, Trouble(trouble))| tell(device, trouble));
            if list.unlisted > 0 {
                tell(&"exhibit", &"more devices have failed than can be listed");
            }
            for Skipped { name, reason, .. } in &list.skipped {
                let app = name.map_or("an app", |name| app_name(self.processes, name));
                tell(&app, &format_args!("skipped: {reason}"));
            }
        }
        self.iter().for_each(|app| self.tell_trouble_of(app, tell));
        let needs_time = exhibit.manifest.hours.are_given() && exhibit.time().is_none();
        if needs_time && exhibit.clock.now() >= TIME_IS_OVERDUE {
            tell(&"clock", &"the time is not known, so the exhibit never closes");
        }
        for input in exhibit.inputs.each_stuck() {
            match exhibit.device_name(Driver::Button, input as u32) {
                Some(name) => tell(&name, &STUCK),
                None => tell(&InputName(input), &STUCK),
            }
        }
        for &track in list.map_or(&[][..], |list| &list.missing_tracks) {
            tell(&"mp3", &MissingTrack(track));
        }
    }

    fn tell_trouble_of(self, app: App, tell: Listener) {
        let name = &app.name();
        // The next visitor can start a game again from the menu.
        let is_on_menu = !app.is_launcher() && self.iter().any(App::is_launcher);
        match (app.status().state, app.exit_code()) {
            _ if app.is_resident() => {}
            (State::SetAside, _) => tell(name, &"keeps crashing, so it is set aside"),
            (_, Some(code)) if code == ErrorCode::NoDevice as u32 => {
                tell(name, &"needs a device that it does not have");
            }
            _ if is_on_menu || self.exhibit.is_in_service() => {}
            (State::Faulted, _) => tell(name, &"has crashed, and is not restarted"),
            (_, Some(0)) => {}
            (_, Some(code)) => tell(name, &format_args!("exited with code {}", code.cast_signed())),
            (_, None) => {
                let has_its_ram = |it: &App| it.is_resident() && it.ram().overlaps(app.ram());
                if let Some(other) = self.iter().find(has_its_ram) {
                    tell(name, &format_args!("not started: {} is using its RAM", other.name()));
                }
            }
        }
    }
}
