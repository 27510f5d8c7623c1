//! Builds, installs and uninstalls, and what the page says of them.
//!
//! No banner is stored. All are worked out afresh from the builds, the orders and each board's
//! flash and process table, so a banner goes as soon as it stops being true.

mod banner;
mod crashes;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::time::Duration;

use tockade_bench::Process;
use tockade_loader::{Change, Layout};

use self::banner::past_participle;
pub use self::banner::{Banner, Stage};
use self::crashes::Crashes;
use crate::port::{Finished, Progress};
use crate::remote::{Order, Origin};
use crate::watch::Build;

/// How long a finished order is news, in the board's time. A swap that failed does not expire.
const SUCCESS_SHOWN: Duration = Duration::from_secs(10);
const FAILURE_SHOWN: Duration = Duration::from_secs(60);

/// A node as it is now.
pub struct Board<'a> {
    pub is_powered: bool,
    pub processes: &'a [Process],
    pub app_flash: &'a [u8],
    /// The end of what it has printed.
    pub console: &'a str,
    pub orders: Vec<(&'a Order, Progress)>,
}

pub struct Jobs {
    /// Of each watched game.
    builds: BTreeMap<String, Build>,
    nodes: Vec<Node>,
    /// A failure that has nothing to do with a board, and when it came.
    warning: Option<(&'static str, Duration)>,
}

#[derive(Default)]
struct Node {
    /// What follows an app's name, if the exhibit has several nodes.
    suffix: String,
    /// As last seen.
    app_flash: Vec<u8>,
    /// The last order for each app.
    reports: BTreeMap<String, Report>,
    /// Of each app that is watched, or that the page has installed.
    crashes: BTreeMap<String, Crashes>,
}

struct Report {
    order: Order,
    message: Result<String, String>,
    at: Duration,
}

impl Jobs {
    pub fn new(nodes: &[&str]) -> Self {
        let suffix = |name| if nodes.len() > 1 { format!(" on {name}") } else { String::new() };
        let nodes = nodes.iter().map(|name| Node { suffix: suffix(name), ..Node::default() });
        Self { builds: BTreeMap::new(), nodes: nodes.collect(), warning: None }
    }

    pub fn warn(&mut self, message: &'static str, now: Duration) {
        self.warning = Some((message, now));
    }

    pub fn note_build(&mut self, game: String, build: Build) {
        for node in &mut self.nodes {
            node.crashes.entry(game.clone()).or_default();
            if matches!(build, Build::Running) {
                node.reports.remove(&game);
            }
        }
        self.builds.insert(game, build);
    }

    /// Takes a node's apps as they are now. If they have changed, every process has restarted, and
    /// an order that failed might now succeed. Gives the swaps to try again.
    pub fn note_apps(&mut self, node: usize, app_flash: &[u8]) -> Vec<Order> {
        let node = &mut self.nodes[node];
        if node.app_flash == app_flash {
            return Vec::new();
        }
        node.app_flash = app_flash.into();
        node.crashes.values_mut().for_each(|crashes| *crashes = Crashes::default());
        let failures = node.reports.extract_if(.., |_, report| report.message.is_err());
        failures.map(|(_, report)| report.order).filter(Order::is_swap).collect()
    }

    /// Tells whoever gave an order how it ended, and keeps that for the banners.
    pub fn note_finished(&mut self, finished: Finished, now: Duration) {
        let Finished { mut order, outcome, load_time } = finished;
        let (node, name) = (&mut self.nodes[order.node], order.change.app_name().to_owned());
        let (app, done) = (format!("{name}{}", node.suffix), past_participle(&order.change));
        let message = match (outcome, &order.origin) {
            (Err(error), _) => Err(format!("{app} was not {done}: {}.", error.reason())),
            (Ok(()), Origin::Page(_)) => Ok(format!("{app} is {done}.")),
            (Ok(()), Origin::Save { build_time }) => {
                let (build, load) = (build_time.as_secs_f64(), load_time.as_secs_f64());
                let all = build + load;
                Ok(format!(
                    "Swapped {app} in {all:.1} s: {build:.1} s to build, {load:.1} s to load."
                ))
            }
        };
        match &mut order.origin {
            Origin::Page(reply) => _ = reply.take().map(|it| it.send(message.clone().map(drop))),
            Origin::Save { .. } => eprintln!("{}", message.as_ref().unwrap_or_else(|it| it)),
        }
        if message.is_ok() {
            node.crashes.entry(name.clone()).or_default();
        }
        node.reports.insert(name, Report { order, message, at: now });
    }

    /// `boards` are in the exhibit's order.
    pub fn banners(&mut self, boards: &[Board], now: Duration) -> Vec<Banner> {
        let builds = self.builds.iter().filter_map(|(game, build)| match build {
            Build::Running => Some(Banner::new(Stage::Working, &format!("Building {game}…"))),
            Build::Failed(errors) => Some(Banner::new(Stage::Failed, errors)),
            Build::Done => None,
        });
        let mut banners: Vec<_> = builds.collect();
        for (node, board) in self.nodes.iter_mut().zip(boards) {
            node.crashes.iter_mut().for_each(|(app, it)| it.observe(board.process(app), now));
            banners.extend(board.orders.iter().map(|&(Order { change, .. }, progress)| {
                let app = format!("{}{}", change.app_name(), node.suffix);
                Banner::of_order(change, &app, progress, board.is_powered)
            }));
            node.reports.retain(|app, report| {
                let is_outdated =
                    report.order.is_swap() && !matches!(self.builds.get(app), Some(Build::Done));
                !is_outdated && report.stands(board, node.crashes.get(app), now)
            });
            banners.extend(node.reports.values().map(|report| match &report.message {
                Ok(message) => Banner::new(Stage::Done, message),
                Err(message) => Banner::new(Stage::Failed, message),
            }));
            banners.extend(node.crashes.iter().filter_map(|(app, crashes)| {
                let trouble = crashes.trouble(board.process(app)?, now)?;
                let message = format!("{app}{} {trouble}.\n{}", node.suffix, board.last_fault(app));
                Some(Banner::new(Stage::Failed, &message))
            }));
        }
        let warning = self.warning.filter(|&(_, at)| now - at < FAILURE_SHOWN);
        banners.extend(warning.map(|(message, _)| Banner::new(Stage::Failed, message)));
        banners
    }
}

impl Report {
    /// Whether it is still both true and news.
    fn stands(&self, board: &Board, crashes: Option<&Crashes>, now: Duration) -> bool {
        let (app, age) = (self.order.change.app_name(), now - self.at);
        if board.orders.iter().any(|(order, _)| order.change.app_name() == app) {
            return false;
        }
        match &self.order.change {
            _ if self.message.is_err() => self.order.is_swap() || age < FAILURE_SHOWN,
            _ if age >= SUCCESS_SHOWN => false,
            Change::Uninstall(_) => Layout::of(board.app_flash).find(app).is_none(),
            Change::Install(build) => {
                let is_in_trouble = crashes.is_some_and(|crashes| {
                    let trouble = board.process(app).and_then(|it| crashes.trouble(it, now));
                    crashes.latest >= Some(self.at) || trouble.is_some()
                });
                build.is_in(board.app_flash) && !is_in_trouble
            }
        }
    }
}

impl Board<'_> {
    fn process(&self, app: &str) -> Option<&Process> {
        self.processes.iter().find(|process| process.name == app)
    }

    /// What the kernel said of the app's latest crash, less what it then did about it. A panic's
    /// message is above that, and the backtrace below.
    fn last_fault(&self, app: &str) -> String {
        let (whole_lines, _) = self.console.rsplit_once('\n').unwrap_or_default();
        let start = whole_lines.rfind(&format!("{app} faulted"));
        let (before, report) = whole_lines.split_at(start.unwrap_or(whole_lines.len()));
        let mut lines = report.lines();
        let line = lines.next().unwrap_or_default();
        let cause = line.rsplit_once(';').map_or(line, |(cause, _)| cause);
        let is_call = |line: &&str| line.starts_with("  in ") || line.starts_with("  ... ");
        let backtrace = lines.take_while(is_call).map(str::trim_end);
        let since_last_fault = before.lines().rev().take_while(|it| !it.contains(" faulted: "));
        let mut messages = since_last_fault.filter(|it| it.starts_with("panicked"));
        let message = messages.next().filter(|_| cause.contains("faulted: panic"));
        Vec::from_iter(message.into_iter().chain([cause]).chain(backtrace)).join("\n")
    }
}
