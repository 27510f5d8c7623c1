//! What the exhibit tells its gallery: its status, its audits, and what is wrong with it now.

use core::fmt::{self, Display, Write};
use core::task::Poll;

use tockade_abi::ErrorCode;
use tockade_abi::driver::gallery::{Fault, Status, state};
use tockade_abi::driver::service::{Entry, flag, kind};
use tockade_abi::manifest::{Identity, Name};
use tockade_exhibit::{Apps, Audits, Banner, Context, Listener};
use tockade_kernel::{Micros, ProcessControl};
use zerocopy::{FromZeros, IntoBytes};

pub struct Reports<'a> {
    pub identity: &'a Identity,
    pub audits: &'a dyn Audits,
    pub is_supply_low: fn() -> bool,
    pub control: ProcessControl,
}

impl Reports<'_> {
    pub fn status(&self, ticket: [u8; 16], context: &Context) -> Status {
        let exhibit = &context.shared;
        let app = exhibit.foreground().and_then(|id| context.process(id));
        Status {
            identity: *self.identity,
            app: app.map_or(Name::new_zeroed(), |app| app.status().name),
            board: exhibit.board_id,
            ticket,
            time: exhibit.time().map_or(0, |time| time.0),
            uptime_s: Micros(context.now().0).seconds() as u32,
            state: match exhibit.banner() {
                Some(Banner::Loading { .. }) => state::LOADING,
                Some(Banner::Asleep) => state::ASLEEP,
                Some(Banner::OutOfOrder) => state::OUT_OF_ORDER,
                None if exhibit.is_in_service() => state::IN_SERVICE,
                None => state::AWAKE,
            },
            visitor_playing: exhibit.is_visitor_playing().into(),
            volume_percent: exhibit.adjustments().volume_percent,
            brightness_percent: exhibit.adjustments().brightness_percent,
        }
    }

    pub fn entry_from(
        &self,
        place: usize,
        context: &mut Context,
    ) -> Result<(usize, Entry), ErrorCode> {
        match self.audits.entry_from(place, context) {
            Poll::Ready(found) => found.ok_or(ErrorCode::Invalid),
            Poll::Pending => Err(ErrorCode::Busy),
        }
    }

    /// Only the fault that is asked for is put into words.
    pub fn fault(&self, nth: u32, context: &mut Context) -> Option<Fault> {
        let (mut fault, mut count) = (Fault::new_zeroed(), 0);
        let tell: Listener = &mut |device, problem| {
            if count == nth {
                fill(fault.device.as_mut_bytes(), device);
                fill(&mut fault.problem, problem);
            }
            count += 1;
        };
        if (self.is_supply_low)() {
            tell(&"supply", &"it is under 2.8 V, so nothing can be saved");
        }
        Apps::new(context, self.control).tell_troubles(tell);
        self.tell_of_failed_saves(tell, context);
        (nth < count).then_some(fault)
    }

    fn tell_of_failed_saves(&self, tell: Listener, context: &mut Context) {
        const INSTALLED_AND_FAILING: u16 = flag::PRESENT | flag::CANNOT_SAVE;
        // Place 0 is no app's, and costs a refresh of every count. The apps are all in the
        // ledger, so the loop ends at the first entry past that, which may cost a search of flash.
        let mut place = 1;
        while let Ok((at, entry)) = self.entry_from(place, context)
            && entry.kind < kind::DAYS
        {
            if entry.flags & INSTALLED_AND_FAILING == INSTALLED_AND_FAILING {
                tell(&entry.name.as_str(), &"its last save failed, so scores may be lost");
            }
            place = at + 1;
        }
    }
}

/// Writes as many whole characters as fit.
fn fill(field: &mut [u8], text: &dyn Display) {
    struct Room<'a>(&'a mut [u8]);

    impl Write for Room<'_> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let len = text.floor_char_boundary(self.0.len());
            let taken = self.0.split_off_mut(..len).ok_or(fmt::Error)?;
            taken.copy_from_slice(&text.as_bytes()[..len]);
            if len == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    write!(Room(field), "{text}").ok();
}
