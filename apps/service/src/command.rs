//! What a typed line means. The whole line is worked out before any of it is done, so a line that
//! is only partly a command, such as a row of the menu itself, changes nothing.

use heapless::Vec;

use crate::menu::Trail;
use crate::pages::Sheet;
use crate::row::{Action, text};
use crate::{Exhibit, Level, Page, Text};

pub(crate) const LINE_BYTES: usize = 80;

/// Room for each word of the longest line, and for [`Step::GoToTop`].
pub(crate) type Steps = Vec<Step, { LINE_BYTES / 2 + 1 }>;

#[derive(Clone, Copy)]
pub(crate) enum Step {
    GoToTop,
    Choose { row: usize, action: Action },
    Set { level: Level, percent: u32 },
}

/// Follows a line from page to page, without acting on the exhibit.
pub(crate) struct Parser<'a> {
    /// `None` once a word has closed the menu.
    pub page: Option<Page>,
    pub trail: Trail,
    /// It starts as `page`'s, and is left as that of whichever page the line led to.
    pub sheet: &'a mut Sheet,
    pub exhibit: &'a dyn Exhibit,
}

impl Parser<'_> {
    /// The error is for the technician to read.
    pub fn parse(mut self, line: &str) -> Result<Steps, Text> {
        let mut words = line.split_ascii_whitespace().peekable();
        // Each printed row is a number and a word, which might both mean something on another page.
        if let (Some(first), Some(second)) = (words.clone().next(), words.clone().nth(1))
            && number(first).is_some()
            && number(second).is_none()
            && !second.eq_ignore_ascii_case("yes")
        {
            return Err(text!("type numbers or words, not both"));
        }

        let mut steps = Steps::new();
        // A word of the top page can start a line anywhere.
        if let Some(first) = words.peek()
            && number(first).is_none()
            && !first.eq_ignore_ascii_case("back")
            && self.row_named(first).is_none()
        {
            self.trail.clear();
            self.go_to(Page::Top);
            let _ = steps.push(Step::GoToTop);
        }
        while let Some(word) = words.next() {
            let step = self.step_for(word)?;
            self.follow(step);
            let _ = steps.push(step);
            if word.eq_ignore_ascii_case("reset") {
                words.next_if(|rest_of_label| rest_of_label.eq_ignore_ascii_case("scores"));
            }
        }
        Ok(steps)
    }

    fn step_for(&self, word: &str) -> Result<Step, Text> {
        let unknown = || text!("no `{word}` here");
        let row = match (self.page.ok_or_else(unknown)?, number(word)) {
            (Page::Level(level), Some(percent)) if (level.least()..=100).contains(&percent) => {
                return Ok(Step::Set { level, percent });
            }
            (Page::Level(level), Some(_)) => {
                return Err(text!("{} is from {} to 100", level.name(), level.least()));
            }
            (Page::Top, None) if word.eq_ignore_ascii_case("back") => return Ok(Step::GoToTop),
            (Page::Reset(_), None) if word.eq_ignore_ascii_case("back") => self.row_named("no"),
            (Page::Reset(_), Some(2..)) => return Err(text!("type `yes` or `no`")),
            (_, Some(number)) => (number as usize).checked_sub(1),
            (_, None) => self.row_named(word),
        };
        let row = row.ok_or_else(unknown)?;
        let chosen = self.sheet.rows.get(row).filter(|it| it.can_be_chosen());
        Ok(Step::Choose { row, action: chosen.ok_or_else(unknown)?.action })
    }

    /// Rows that only show something have no word, so `crashes` among the audits opens the log.
    fn row_named(&self, word: &str) -> Option<usize> {
        self.sheet.rows.iter().position(|row| {
            let first = row.label.as_bytes().split(|&byte| byte == b' ').next();
            row.can_be_chosen() && first.is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        })
    }

    fn follow(&mut self, step: Step) {
        match step {
            Step::Choose { action: Action::Open(page), .. } => {
                self.trail.extend(self.page.map(|from| (from, 0)));
                self.go_to(page);
            }
            Step::Choose { action: Action::Back | Action::Reset(_), .. } | Step::Set { .. } => {
                let page = self.trail.pop().map_or(Page::Top, |(page, _)| page);
                self.go_to(page);
            }
            Step::Choose { action: Action::Exit | Action::Start(_), .. } => self.page = None,
            Step::Choose { .. } | Step::GoToTop => {}
        }
    }

    fn go_to(&mut self, page: Page) {
        self.page = Some(page);
        self.sheet.fill(page, self.exhibit);
    }
}

fn number(word: &str) -> Option<u32> {
    word.strip_suffix('%').unwrap_or(word).parse().ok()
}
