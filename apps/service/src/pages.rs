//! What is on each page: a list of rows, which both views show.

use core::fmt::Arguments;

use heapless::Vec;
use tockade_platform::Driver;
use tockade_platform::abi::driver::service::{EVERY_GAME, Entry, board, crash, flag, game, kind};
use tockade_platform::abi::menu::{MAX_ITEMS, Method};

use crate::row::{Action, Row, text};
use crate::{Exhibit, Level, Reading, Text, printable};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Top,
    Level(Level),
    Games,
    Game(u32),
    Inputs,
    Outputs,
    Audits,
    Wear,
    /// Those of the coin acceptor with this place in the exhibit's list.
    Credits(u8),
    Crashes,
    Crash(u32),
    /// Asks first. It holds a game, or `EVERY_GAME`.
    Reset(u32),
}

/// A page as it stood when it was filled.
pub(crate) struct Sheet {
    pub title: Text,
    pub rows: Vec<Row, { MAX_ITEMS + 1 }>,
}

impl Sheet {
    pub fn fill(&mut self, page: Page, exhibit: &dyn Exhibit) {
        self.rows.clear();
        let title = match page {
            Page::Top => return self.top(exhibit),
            Page::Game(number) => return self.game(number, exhibit),
            Page::Reset(number) => return self.reset(number, exhibit),
            Page::Level(level) => level.name(),
            Page::Games => self.games(exhibit),
            Page::Inputs => self.inputs(exhibit),
            Page::Outputs => self.outputs(exhibit),
            Page::Audits => self.audits(exhibit),
            Page::Wear => self.wear(exhibit),
            Page::Credits(place) => self.credits(place.into(), exhibit),
            Page::Crashes => self.crashes(exhibit),
            Page::Crash(number) => self.crash(number, exhibit),
        };
        self.title = text!("{title}");
        self.link("back", Action::Back);
    }

    fn top(&mut self, exhibit: &dyn Exhibit) {
        self.title = text!("service");
        let flags = exhibit.entry(kind::BOARD, 0).map_or(0, |board| board.flags);
        if flags & (flag::STORE_FAILED | flag::STORE_IS_NEWER) != 0 {
            let why = if flags & flag::STORE_FAILED != 0 { "FAILED" } else { "NEWER" };
            self.alarm("storage", format_args!("{why}"), Action::None);
        }
        if let count @ 1.. = exhibit.failed_saves() {
            self.alarm("failed saves", format_args!("{count}"), Action::None);
        }
        for level in [Level::Volume, Level::Brightness] {
            if exhibit.obeys(level) {
                let percent = exhibit.levels()[level as usize];
                self.add(
                    level.name(),
                    format_args!("{percent}%"),
                    Action::Open(Page::Level(level)),
                );
            }
        }
        let aside = games(exhibit).filter(|(_, game)| game.flags & flag::SET_ASIDE != 0).count();
        self.count_of("games", aside, " ASIDE", Page::Games);
        let inputs = exhibit.devices().iter().filter(|device| device.method.is_input());
        let stuck = inputs.filter(|device| exhibit.sense(device) == Reading::Stuck).count();
        self.count_of("inputs", stuck, " STUCK", Page::Inputs);
        self.link("outputs", Action::Open(Page::Outputs));
        self.link("audits", Action::Open(Page::Audits));
        if let Some(place) = exhibit.devices().iter().position(|it| it.method == Method::Credits) {
            self.link("credits", Action::Open(Page::Credits(place as u8)));
        }
        self.count_of("crashes", exhibit.crash_total() as usize, "", Page::Crashes);
        self.link("reset scores", Action::Open(Page::Reset(EVERY_GAME)));
        self.link("exit", Action::Exit);
    }

    fn games(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        for (number, entry) in games(exhibit) {
            let (name, action) = (entry.name.as_str(), Action::Open(Page::Game(number)));
            match entry.words[game::HIDDEN] {
                _ if entry.flags & flag::SET_ASIDE != 0 => {
                    self.alarm(name, format_args!("ASIDE"), action)
                }
                0 => self.add(name, format_args!("on"), action),
                _ => self.add(name, format_args!("off"), action),
            }
        }
        "games"
    }

    fn game(&mut self, number: u32, exhibit: &dyn Exhibit) {
        if let Some(Entry { name, words, .. }) = exhibit.entry(kind::GAME, number) {
            self.title = text!("{}", name.as_str());
            self.link("start", Action::Start(number));
            let is_on = words[game::HIDDEN] == 0;
            // Only a launcher offers games: with none, the row would change nothing.
            // This app is the one other that is no game.
            if entries(exhibit, kind::GAME).count() - games(exhibit).count() > 1 {
                let action = Action::Hide { game: number, is_hidden: is_on };
                self.add("offered", format_args!("{}", if is_on { "yes" } else { "no" }), action);
            }
            self.plays(&words, words[game::CRASHES]);
            self.link("reset scores", Action::Open(Page::Reset(number)));
        }
        self.link("back", Action::Back);
    }

    fn reset(&mut self, number: u32, exhibit: &dyn Exhibit) {
        self.title = text!("erase scores?");
        self.link("no", Action::Back);
        let game = exhibit.entry(kind::GAME, number);
        let whose = game.as_ref().map_or("all games", |game| game.name.as_str());
        self.add("yes", format_args!("{whose}"), Action::Reset(number));
    }

    fn inputs(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        for (place, device) in exhibit.devices().iter().enumerate() {
            if device.method.is_input() {
                self.link(&device.name, Action::Watch(place, Reading::Failed));
            }
        }
        self.read_inputs(exhibit);
        "inputs"
    }

    fn outputs(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        for (place, device) in exhibit.devices().iter().enumerate() {
            if !device.method.is_input() {
                self.link(&device.name, Action::Try(place));
            }
        }
        "outputs"
    }

    fn audits(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        let words = exhibit.entry(kind::BOARD, 0).map(|board| board.words).unwrap_or_default();
        let tenths = words[board::POWERED_S] / 360;
        self.add("hours", format_args!("{}.{}", tenths / 10, tenths % 10), Action::None);
        let mut totals = [0_u32; 2];
        for (_, game) in games(exhibit) {
            totals.iter_mut().zip(game.words).for_each(|(sum, it)| *sum = sum.saturating_add(it));
        }
        self.plays(&totals, exhibit.crash_total());
        self.link("wear", Action::Open(Page::Wear));
        let boots = &words[board::BOOTS..][..board::CAUSES.len()];
        self.number("boots", boots.iter().fold(0, |sum, &it| it.saturating_add(sum)));
        for (cause, &count) in board::CAUSES.into_iter().zip(boots).filter(|&(_, &it)| it != 0) {
            self.number(&text!(" {cause}"), count);
        }
        "audits"
    }

    fn wear(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        for device in exhibit.devices() {
            let kind = match device.driver {
                Driver::Button => kind::BUTTON,
                Driver::Servo => kind::SERVO,
                Driver::Coin => kind::COIN,
                _ => continue,
            };
            if let Some(entry) = exhibit.entry(kind, device.index) {
                self.number(&device.name, entry.words[0]);
            }
        }
        "presses, moves"
    }

    fn credits(&mut self, place: usize, exhibit: &dyn Exhibit) -> &'static str {
        self.link("unspent", Action::Watch(place, Reading::Failed));
        self.read_inputs(exhibit);
        self.link("clear", Action::ClearCredits);
        "credits"
    }

    fn read_inputs(&mut self, exhibit: &dyn Exhibit) {
        for row in &mut self.rows {
            row.follow(exhibit);
            row.is_news = false;
        }
    }

    fn crashes(&mut self, exhibit: &dyn Exhibit) -> &'static str {
        for (number, entry) in entries(exhibit, kind::CRASH) {
            let times = format_args!("x{}", entry.words[crash::TIMES]);
            self.add(culprit(&entry), times, Action::Open(Page::Crash(number)));
        }
        if self.rows.is_empty() { "no crashes" } else { "latest crashes" }
    }

    fn crash(&mut self, number: u32, exhibit: &dyn Exhibit) -> &'static str {
        let Some(entry @ Entry { words, .. }) = exhibit.entry(kind::CRASH, number) else {
            return "crash";
        };
        let has = |detail| words[crash::DETAILS] & detail != 0;
        self.link(culprit(&entry), Action::None);
        let cause = crash::CAUSES.get(words[crash::CAUSE] as usize).unwrap_or(&"unknown cause");
        self.alarm(cause, format_args!(""), Action::None);
        for (label, detail, word) in
            [("pc", crash::HAS_PC, crash::PC), ("addr", crash::HAS_ADDRESS, crash::ADDRESS)]
        {
            if has(detail) {
                self.add(label, format_args!("{:#010x}", words[word]), Action::None);
            }
        }
        if has(crash::STACK_OVERFLOWED | crash::STACK_OUTSIDE_RAM) {
            let how = if has(crash::STACK_OVERFLOWED) { "overflow" } else { "astray" };
            self.alarm("stack", format_args!("{how}"), Action::None);
        }
        self.number("times", words[crash::TIMES]);
        self.number("in boot", words[crash::BOOT]);
        if words[crash::CAUSE] > crash::WATCHDOG {
            let seconds = words[crash::UPTIME_S];
            let time =
                format_args!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            self.add("after", time, Action::None);
        }
        "crash"
    }

    fn plays(&mut self, words: &[u32], crashes: u32) {
        self.number("plays", words[game::PLAYS]);
        self.number("abandoned", words[game::ABANDONED]);
        self.number("crashes", crashes);
    }

    /// A link that says how many things behind it need seeing to.
    fn count_of(&mut self, label: &str, count: usize, unit: &str, page: Page) {
        match count {
            0 => self.link(label, Action::Open(page)),
            _ => self.alarm(label, format_args!("{count}{unit}"), Action::Open(page)),
        }
    }

    fn number(&mut self, label: &str, number: u32) {
        self.add(label, format_args!("{number}"), Action::None);
    }

    fn link(&mut self, label: &str, action: Action) {
        self.add(label, format_args!(""), action);
    }

    fn alarm(&mut self, label: &str, value: Arguments, action: Action) {
        self.add(label, value, action);
        self.rows.last_mut().into_iter().for_each(|row| row.is_alarm = true);
    }

    fn add(&mut self, label: &str, value: Arguments, action: Action) {
        let (label, value) = (text!("{label}"), printable(value));
        // There is room for every device and the way back, and no page is longer.
        let _ = self.rows.push(Row { label, value, is_alarm: false, is_news: false, action });
    }
}

fn entries(exhibit: &dyn Exhibit, kind: u16) -> impl Iterator<Item = (u32, Entry)> {
    (0..).map_while(move |number| Some((number, exhibit.entry(kind, number)?)))
}

fn games(exhibit: &dyn Exhibit) -> impl Iterator<Item = (u32, Entry)> {
    entries(exhibit, kind::GAME).filter(|(_, app)| app.flags & flag::NOT_A_GAME == 0)
}

fn culprit(crash: &Entry) -> &str {
    if crash.words[crash::CAUSE] <= crash::WATCHDOG { "kernel" } else { crash.name.as_str() }
}
