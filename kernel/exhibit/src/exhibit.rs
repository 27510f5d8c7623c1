//! The state that an exhibit's capsules share.

use heapless::{LinearMap, Vec};
use tockade_abi::driver::session::RECOVERY_BYTES;
use tockade_abi::manifest::Manifest;
use tockade_abi::text::banner::Banners;
use tockade_abi::{ErrorCode, PROCESS_TABLE_LEN};
use tockade_kernel::{Clock, Instant, Micros, ProcessControl, ProcessId};

use crate::app::Record;
use crate::notice::{Notice, Notices};
use crate::sleep::Sleep;
use crate::trouble::List;
use crate::visitor::{Claim, quiet_time};
use crate::wall_clock::WallClock;
use crate::{Inputs, Purse, Wear};

const MAX_COUNTERS: usize = 12;

/// A picture of the kernel's own, which a display shows in place of any app's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Banner {
    Loading {
        percent: u8,
    },
    OutOfOrder,
    /// Nothing at all, and no backlight.
    Asleep,
}

/// What the technician has set, as shares of the limits in the exhibit's file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Adjustments {
    pub volume_percent: u8,
    pub brightness_percent: u8,
}

impl Default for Adjustments {
    fn default() -> Self {
        Self { volume_percent: 100, brightness_percent: 100 }
    }
}

/// Identifies one stretch of time in which one process drives the actuators. When the value of
/// [`Exhibit::driving`] changes, every actuator must go to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Driving {
    process: ProcessId,
    rests: u32,
}

/// Facts about the process table, which the supervisor works out again after each change.
#[derive(Clone, Copy, Default)]
pub(crate) struct Summary {
    pub foreground: Option<ProcessId>,
    pub is_foreground_stopped: bool,
    pub has_launcher: bool,
    pub is_in_service: bool,
    pub is_out_of_order: bool,
}

pub struct Exhibit {
    /// The chip's unique id, which names the board. The board fills it in at boot.
    pub board_id: [u8; 12],
    pub inputs: Inputs,
    pub wear: Wear,
    pub purse: Purse,
    /// The display has stopped, and starting it again has not helped.
    pub is_scan_dead: bool,
    /// A self-test wants to see the watchdog reset the board.
    pub is_watchdog_starved: bool,

    pub(crate) manifest: &'static Manifest,
    pub(crate) clock: &'static dyn Clock,
    /// One for each entry of the process table.
    pub(crate) records: Vec<Record, PROCESS_TABLE_LEN>,
    /// The index of the app that comes before other games for the foreground.
    pub(crate) first_game: Option<usize>,
    pub(crate) summary: Summary,
    pub(crate) adjustments: Adjustments,
    pub(crate) wall_clock: WallClock,
    pub(crate) sleep: Sleep,
    pub(crate) claim: Claim,
    /// How far an install has got, if one is under way.
    pub(crate) loading_percent: Option<u8>,
    /// The launcher crashed too often while a game was running. Another game must start when this
    /// one exits, since there is no menu to return to.
    pub(crate) needs_next_game: bool,
    /// The earliest time at which a process may have hung or be due to restart, or at which the
    /// exhibit may fall asleep or wake.
    pub(crate) deadline: Instant,
    pub(crate) faults: u32,
    pub(crate) notices: Notices,
    pub(crate) troubles: Option<&'static mut dyn List>,
    /// Something has changed that other capsules must hear of.
    pub(crate) has_news: bool,
    /// How often a process has asked for its actuators to go to rest. The count wraps.
    rests: u32,
    counters: LinearMap<&'static str, u32, MAX_COUNTERS>,
}

impl Exhibit {
    /// This takes a capability so that a capsule cannot replace the shared state with its own.
    pub fn new(manifest: &'static Manifest, clock: &'static dyn Clock, _: ProcessControl) -> Self {
        Self {
            board_id: [0; _],
            inputs: Inputs::new(quiet_time(manifest.idle_s)),
            wear: Wear::default(),
            purse: Purse::default(),
            is_scan_dead: false,
            is_watchdog_starved: false,
            manifest,
            clock,
            records: Vec::new(),
            first_game: None,
            summary: Summary { is_out_of_order: true, ..Summary::default() },
            adjustments: Adjustments::default(),
            wall_clock: WallClock::default(),
            sleep: Sleep::default(),
            claim: Claim::default(),
            loading_percent: None,
            needs_next_game: false,
            deadline: Instant::NEVER,
            faults: 0,
            notices: Notices::default(),
            troubles: None,
            has_news: false,
            rests: 0,
            counters: LinearMap::new(),
        }
    }

    pub fn adjustments(&self) -> Adjustments {
        self.adjustments
    }

    /// An app that has finished leaves its last picture up, but one that has failed does not.
    pub fn banner(&self) -> Option<Banner> {
        let loading = self.loading_percent.map(|percent| Banner::Loading { percent });
        let asleep = self.is_asleep().then_some(Banner::Asleep);
        loading.or(asleep).or(self.summary.is_out_of_order.then_some(Banner::OutOfOrder))
    }

    pub fn banner_words(&self) -> &'static Banners {
        &self.manifest.wording.banners
    }

    pub fn is_loading(&self) -> bool {
        self.loading_percent.is_some()
    }

    /// Faults since boot of the apps that visitors can see. The count wraps.
    pub fn faults(&self) -> u32 {
        self.faults
    }

    /// Takes used money out of the purse, and has storage hear of that before any process runs.
    pub fn take_from_purse(&mut self, pulses: u32) {
        (self.purse.owed, self.has_news) = (self.purse.owed.saturating_sub(pulses), true);
    }

    /// Has the capsules serviced before any process runs, for one that has work for another.
    pub fn alert_capsules(&mut self) {
        self.has_news = true;
    }

    /// Whether the technician's service app is open.
    pub fn is_in_service(&self) -> bool {
        self.summary.is_in_service
    }
}

/// Who has the display, the controls and the actuators.
impl Exhibit {
    /// The process that owns the display, the controls and the sound. That is the first game that
    /// has not ended for good, or else the launcher. While that process waits to restart, and
    /// during an install, there is none.
    pub fn foreground(&self) -> Option<ProcessId> {
        self.summary.foreground
    }

    pub fn require_foreground(&self, process: ProcessId) -> Result<(), ErrorCode> {
        if self.foreground() == Some(process) { Ok(()) } else { Err(ErrorCode::Reserve) }
    }

    /// Whether a game that exits leads back to a menu. A launcher that has been set aside does not
    /// count.
    pub fn has_launcher(&self) -> bool {
        self.summary.has_launcher
    }

    /// Whether the launcher or one of its demos has the controls, so that nobody is playing a game.
    pub fn is_at_menu(&self) -> bool {
        let record = self.foreground().and_then(|process| self.record(process));
        record.is_some_and(|record| record.is_launcher() || record.is_demo)
    }

    /// `None` if there is no foreground process, or if the console has stopped it.
    pub fn driving(&self) -> Option<Driving> {
        let process = self.foreground().filter(|_| !self.summary.is_foreground_stopped)?;
        Some(Driving { process, rests: self.rests })
    }

    /// Has every actuator's capsule put its hardware to rest before any process runs again.
    pub fn rest_actuators(&mut self) {
        (self.rests, self.has_news) = (self.rests.wrapping_add(1), true);
    }
}

/// What a capsule may do for the process whose command it is answering.
impl Exhibit {
    /// Whether the launcher started the process to play itself.
    pub fn is_demo(&self, process: ProcessId) -> bool {
        self.record(process).is_some_and(|record| record.is_demo)
    }

    /// The process promises another heartbeat `within` that time, and has hung if it sends none.
    pub fn heartbeat(&mut self, process: ProcessId, within: Micros) {
        let (now, has_launcher) = (self.clock.now(), self.has_launcher());
        if let Some(record) = self.records.get_mut(process.index()) {
            let due = record.note_heartbeat(now, within, has_launcher);
            self.deadline = self.deadline.min(due);
        }
    }

    /// The process is waiting for the kernel, so the time until now does not count as a hang.
    pub fn excuse_silence(&mut self, process: ProcessId) {
        if let Some(record) = self.records.get_mut(process.index()) {
            record.excuse_silence(self.clock.now());
        }
    }

    /// The bytes that the process has asked to be given back after a crash.
    pub fn recovery_data(&self, process: ProcessId) -> &[u8] {
        self.record(process).map_or(&[], |record| &record.recovery_data)
    }

    pub fn set_recovery_data(&mut self, process: ProcessId, data: Vec<u8, RECOVERY_BYTES>) {
        if let Some(record) = self.records.get_mut(process.index()) {
            record.recovery_data = data;
        }
    }

    fn record(&self, process: ProcessId) -> Option<&Record> {
        self.records.get(process.index())
    }
}

/// Messages for the technician at the console.
impl Exhibit {
    /// Reports an event. Something that stays wrong is for [`report_health`](Self::report_health).
    pub fn announce(&mut self, device: &'static str, news: &'static str) {
        self.post(Notice::Device { device, news });
    }

    /// Reports how a request of this process has fared.
    pub fn announce_for_app(&mut self, process: ProcessId, news: &'static str) {
        if let Some(app) = self.record(process).map(|record| record.name) {
            self.post(Notice::App { app, news });
        }
    }

    /// Sets one bit of [`Inputs::stuck`], and reports it if it has changed.
    pub fn set_stuck(&mut self, input: usize, is_stuck: bool) {
        if let Some(bit) = 1_u128.checked_shl(input as u32)
            && (self.inputs.stuck & bit != 0) != is_stuck
        {
            self.inputs.stuck ^= bit;
            self.post(Notice::Stuck { input, is_stuck });
        }
    }

    /// Adds to a counter that the console's `status` shows, such as of dropped packets.
    pub fn count(&mut self, what: &'static str, more: u32) {
        if more > 0 {
            let total = self.counters.get(what).map_or(more, |count| count.saturating_add(more));
            self.counters.insert(what, total).ok();
        }
    }

    pub fn counters(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.counters.iter().map(|(&what, &count)| (what, count))
    }

    pub fn has_notice(&self) -> bool {
        !self.notices.is_empty()
    }

    pub(crate) fn post(&mut self, notice: Notice) {
        self.notices.post(notice);
        self.has_news = true;
    }
}
