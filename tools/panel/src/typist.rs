//! Types keys to a node's foreground app, and then gives the console back to the prompt.

use std::collections::VecDeque;
use std::time::Duration;

/// Detaching drops whatever the app has yet to read, and it may read only one key a frame.
const READING_TIME: Duration = Duration::from_millis(200);
pub const MAX_KEYS: usize = 4;
const MAX_WAITING: usize = 16;

#[derive(Default)]
pub struct Typist {
    waiting: VecDeque<String>,
    attached_until: Option<Duration>,
}

impl Typist {
    pub fn ask(&mut self, keys: String) {
        if self.waiting.len() < MAX_WAITING {
            self.waiting.push_back(keys);
        }
    }

    /// What to type at virtual time `now`. Ctrl-] detaches, and Ctrl-U clears a half-typed line.
    pub fn poll(&mut self, now: Duration) -> Option<String> {
        if let Some(until) = self.attached_until {
            return self.attached_until.take_if(|_| now >= until).map(|_| "\x1d\x15".into());
        }
        let keys = self.waiting.pop_front()?;
        self.attached_until = Some(now + READING_TIME);
        Some(format!("\x1d\x15attach\r{keys}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_app_has_time_to_read_each_request_before_the_next() {
        let mut typist = Typist::default();
        typist.ask("d1".into());
        typist.ask("e".into());
        let poll = |ms| Some(format!("{ms} {}", typist.poll(Duration::from_millis(ms))?));
        assert_eq!(
            (0..1000).step_by(10).filter_map(poll).collect::<Vec<_>>(),
            ["0 \x1d\x15attach\rd1", "200 \x1d\x15", "210 \x1d\x15attach\re", "410 \x1d\x15"]
        );
    }
}
