//! Carries signed commands to the kernel, and its answers back. It looks inside neither.

use embassy_time::{Duration, Instant};
use tockade_abi::ErrorCode;
use tockade_abi::driver::gallery::{LATEST, LATEST_AUTHENTIC, Outcome};
use tockade_gallery_wire::topic;

use crate::mqtt::{Link, Lost, Topic};
use crate::{Exhibit, json};

/// The kernel takes one command at a time, so the next is left unread until the last has its
/// outcome. But the answer to a ping may be behind it, so after this long it is read and dropped.
const LONGEST_HOLD: Duration = Duration::from_secs(2);

pub struct Commands<'a> {
    exhibit: &'a dyn Exhibit,
    /// When the kernel took the command whose outcome is still to be published.
    submitted_at: Option<Instant>,
}

impl<'a> Commands<'a> {
    /// Publishes the last outcome again, since the connection that was to carry it may have broken.
    pub async fn resume(
        exhibit: &'a dyn Exhibit,
        link: &mut Link<'_, '_, '_>,
    ) -> Result<Self, Lost> {
        let submitted_at = (exhibit.outcome(LATEST) == Err(ErrorCode::Busy)).then(Instant::now);
        if let Ok(outcome) = exhibit.outcome(LATEST_AUTHENTIC) {
            publish(link, &outcome).await?;
        }
        Ok(Self { exhibit, submitted_at })
    }

    pub fn is_holding_back(&self) -> bool {
        self.submitted_at.is_some_and(|time| time.elapsed() < LONGEST_HOLD)
    }

    pub fn submit(&mut self, command: &[u8]) {
        // A new command would displace an outcome that has come since the last look.
        if self.submitted_at.is_none() && self.exhibit.submit(command).is_ok() {
            self.submitted_at = Some(Instant::now());
        }
    }

    /// Publishes a command's outcome, and only then the loader's replies to it. A reply is taken
    /// once there is room for the last, which holds the loader back to the network's pace.
    pub async fn relay(&mut self, link: &mut Link<'_, '_, '_>) -> Result<(), Lost> {
        let exhibit = self.exhibit;
        if self.submitted_at.is_some() {
            let Ok(outcome) = exhibit.outcome(LATEST) else { return Ok(()) };
            self.submitted_at = None;
            publish(link, &outcome).await?;
        }
        let mut reply = |room: &mut [u8]| exhibit.loader_reply(room).ok().filter(|&len| len > 0);
        while link.publish(Topic::Passing(topic::LOADER), &mut reply).await? {}
        Ok(())
    }
}

async fn publish(link: &mut Link<'_, '_, '_>, outcome: &Outcome) -> Result<bool, Lost> {
    link.publish(Topic::Passing(topic::OUTCOME), &mut |room| json::outcome(outcome, room)).await
}
