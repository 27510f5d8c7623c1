//! The real-time loop: take the tabs' requests, run the bench a step, publish what it shows.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::thread;
use std::time::{Duration, Instant};

use tockade_abi::status;
use tockade_bench::{Action, Bench, Change, Error, TraceLine};
use tockade_loader as loader;
use tokio::sync::watch;

use crate::control::Control;
use crate::feed::Feed;
use crate::jobs::{Banner, Board, Jobs, Stage};
use crate::layout::{Input, Layout};
use crate::pace::Pacer;
use crate::port::{Finished, Port};
use crate::protocol::{Addressed, Command, Hazard, Request, TabId};
use crate::publisher::Publisher;
use crate::remote::{Order, Origin};
use crate::typist::Typist;
use crate::{Gdb, Keeper, Recording};

/// Half a frame of a game at 50 a second, so that no picture is missed.
pub const STEP: Duration = Duration::from_millis(10);
const STATUS_PERIOD: Duration = Duration::from_millis(200);
/// Of those from the page, for one node.
const MAX_ORDERS: usize = 4;

pub struct Live<'a, 'emulator> {
    bench: Bench<'emulator>,
    recording: Recording,
    ports: Vec<Port>,
    keeper: &'a mut dyn Keeper,
    gdb: Option<Gdb>,
    layout: &'a Layout,
    publisher: Publisher<'a>,
    jobs: Jobs,
    /// By node and name.
    controls: BTreeMap<(usize, String), Control>,
    typists: Vec<Typist>,
}

impl<'a, 'emulator> Live<'a, 'emulator> {
    pub fn new(
        bench: Bench<'emulator>,
        recording: Recording,
        ports: Vec<Port>,
        keeper: &'a mut dyn Keeper,
        gdb: Option<Gdb>,
        layout: &'a Layout,
        feed: &'a watch::Sender<Feed>,
    ) -> Self {
        let mut controls = BTreeMap::new();
        for (index, node) in layout.nodes.iter().enumerate() {
            for input in &node.inputs {
                controls.insert((index, input.name.clone()), Control::new(input.rest, input.dwell));
            }
        }
        let typists = layout.nodes.iter().map(|_| Typist::default()).collect();
        let publisher = Publisher::new(layout, feed);
        let jobs = Jobs::new(&Vec::from_iter(layout.nodes.iter().map(|node| node.name.as_str())));
        Self { bench, recording, ports, keeper, gdb, layout, publisher, jobs, controls, typists }
    }

    pub fn run(mut self, requests: Receiver<Request>, stop: &AtomicBool) -> Result<(), Error> {
        let outcome = self.step_until(&requests, stop);
        self.recording.recorder().end_at(self.bench.now());
        outcome?;
        (0..self.ports.len()).try_for_each(|node| self.keeper.tend(&mut self.bench, node))
    }

    fn step_until(&mut self, requests: &Receiver<Request>, stop: &AtomicBool) -> Result<(), Error> {
        let start = Instant::now();
        let (mut pacer, mut status_due) = (Pacer::new(start), start);
        while !stop.load(Ordering::Relaxed) {
            requests.try_iter().try_for_each(|request| self.take(request))?;
            self.move_controls()?;
            let trace = self.advance(stop)?;
            self.publisher.noises(&mut self.bench, &trace)?;
            let is_status_due = Instant::now() >= status_due;
            for node in 0..self.ports.len() {
                let has_spoken = self.serve_port(node, &trace)?;
                if is_status_due || has_spoken && !self.ports[node].is_awaited() {
                    self.keeper.tend(&mut self.bench, node)?;
                }
            }
            // Flat out, drawing every picture would only take the CPU from the emulator.
            let is_hurried = self.ports.iter().any(Port::is_awaited);
            if is_status_due || !is_hurried {
                self.publisher.outputs(&mut self.bench)?;
                self.publisher.sounds(&self.bench, is_status_due);
            }
            if is_status_due {
                status_due = Instant::now() + STATUS_PERIOD;
                self.publish_status(start.elapsed())?;
                self.recording.recorder().end_at(self.bench.now());
            }
            if is_hurried {
                pacer = Pacer::new(Instant::now());
            } else {
                thread::sleep(pacer.rest_after(STEP, Instant::now()));
            }
        }
        Ok(())
    }

    /// One step, which lasts for as long as GDB keeps the game halted.
    fn advance(&mut self, stop: &AtomicBool) -> Result<Vec<TraceLine>, Error> {
        let Some(gdb) = &mut self.gdb else { return self.bench.advance(STEP) };
        if let Some(request) = gdb.poll() {
            self.bench.probe(&self.layout.nodes[gdb.node()].name, request)?;
        }
        self.bench.advance_debugged(STEP, &mut |halt| {
            gdb.halted(halt, |news| {
                self.publisher.banners(|_| vec![Banner::new(Stage::Stopped, news)]);
                !stop.load(Ordering::Relaxed)
            })
        })
    }

    fn publish_status(&mut self, wall_time: Duration) -> Result<(), Error> {
        let tables = self.layout.nodes.iter().map(|node| self.bench.processes(&node.name));
        let tables = tables.collect::<Result<Vec<_>, _>>()?;
        (0..self.ports.len()).for_each(|node| self.note_apps(node, false));
        self.publisher.banners(|feed| {
            let board = |node: usize| Board {
                is_powered: self.bench.nodes()[node].powered(),
                processes: &tables[node],
                app_flash: self.keeper.app_flash(node),
                console: feed.consoles[node].text(),
                orders: self.ports[node].orders().collect(),
            };
            self.jobs.banners(&Vec::from_iter((0..tables.len()).map(board)), self.bench.now())
        });
        self.publisher.status(&self.bench, tables, self.keeper, wall_time);
        Ok(())
    }

    /// Says whether the board had sent anything. `trace` is that of the last step.
    fn serve_port(&mut self, node: usize, trace: &[TraceLine]) -> Result<bool, Error> {
        let name = &self.layout.nodes[node].name;
        let mut changes = trace.iter().filter(|line| line.node == *name).map(|line| &line.change);
        if changes.any(|it| matches!(it, Change::Power { on: false } | Change::Reset { .. })) {
            self.ports[node].interrupt();
        }
        let said = self.bench.take_console_bytes(name)?;
        let is_powered = self.bench.nodes()[node].powered();
        let answer = self.ports[node].answer(self.bench.now(), &said, is_powered);
        if !answer.is_empty() {
            self.apply(node, &Action::console(answer))?;
        }
        if let Some(finished) = self.ports[node].take_finished() {
            self.finish(finished)?;
        }
        Ok(!said.is_empty())
    }

    fn order(&mut self, order: Order) {
        let port = &mut self.ports[order.node];
        if order.is_swap() || port.orders().count() < MAX_ORDERS {
            return port.order(order);
        }
        let (app, reason) = (String::new(), format!("{MAX_ORDERS} changes are waiting already"));
        let outcome = Err(loader::Error::App { app, reason });
        let finished = Finished { order, outcome, load_time: Duration::ZERO };
        self.jobs.note_finished(finished, self.bench.now());
    }

    fn finish(&mut self, finished: Finished) -> Result<(), Error> {
        let (node, is_swap) = (finished.order.node, finished.order.is_swap());
        match finished.outcome {
            Ok(()) => {
                self.keeper.settle(&mut self.bench, node)?;
                self.note_apps(node, true);
                let (name, idle) = (finished.order.change.app_name(), status::State::Terminated);
                let processes = self.bench.processes(&self.layout.nodes[node].name)?;
                if is_swap && processes.iter().any(|it| it.name == name && it.state == idle.name())
                {
                    self.type_in(node, at_the_prompt("boot", name))?;
                }
            }
            // The latest save is always due on the board, whatever becomes of the power.
            Err(loader::Error::Interrupted) if is_swap => {
                self.ports[node].retry(finished.order);
                return Ok(());
            }
            Err(_) => {}
        }
        self.jobs.note_finished(finished, self.bench.now());
        Ok(())
    }

    fn note_apps(&mut self, node: usize, has_loaded: bool) {
        if let Some(gdb) = self.gdb.as_mut().filter(|gdb| gdb.node() == node) {
            gdb.follow(self.keeper.app_flash(node), has_loaded);
        }
        let swaps = self.jobs.note_apps(node, self.keeper.app_flash(node));
        swaps.into_iter().for_each(|order| self.ports[node].retry(order));
    }

    fn take(&mut self, request: Request) -> Result<(), Error> {
        match request {
            Request::Command(tab, Addressed { node, command }) => self.obey(tab, node, command)?,
            Request::Gone(tab) => self.controls.values_mut().for_each(|it| it.release(tab)),
            Request::Order(order) => self.order(order),
            Request::Build { game, build } => self.jobs.note_build(game, build),
            Request::Locate { node, app, reply } => {
                let layout = loader::Layout::of(self.keeper.app_flash(node));
                _ = reply.send(layout.find(&app).map(|app| app.flash.start));
            }
            Request::Scenario(reply) => {
                let mut recorder = self.recording.recorder();
                recorder.end_at(self.bench.now());
                if recorder.is_full() {
                    let message = "The scenario ends early: it can be no longer.";
                    self.jobs.warn(message, self.bench.now());
                }
                _ = reply.send(recorder.text());
            }
        }
        Ok(())
    }

    fn obey(&mut self, tab: TabId, node: usize, command: Command) -> Result<(), Error> {
        let mut work = |input, change: &dyn Fn(&mut Control)| {
            self.controls.get_mut(&(node, input)).map(change);
            Ok(())
        };
        match command {
            Command::Hold { input, level } => work(input, &|it| it.hold(tab, level)),
            Command::Release { input } => work(input, &|it| it.release(tab)),
            Command::Set { input, level } => work(input, &|it| it.set_rest(level)),
            Command::Keys { text } => self.type_in(node, text),
            Command::AppKeys { text } => {
                self.typists[node].ask(text);
                Ok(())
            }
            Command::Byte { device, byte } => {
                self.apply(node, &Action::Inject { device, bytes: vec![byte] })
            }
            Command::Crash { process } => self.type_in(node, at_the_prompt("fault", &process)),
            Command::Boot { process } => self.type_in(node, at_the_prompt("boot", &process)),
            Command::Uninstall { app } => {
                let (change, origin) = (loader::Change::Uninstall(app), Origin::Page(None));
                self.order(Order { node, change, origin });
                Ok(())
            }
            Command::Power { on } => self.apply(node, &Action::Power(on)),
            Command::Fault { device, is } => self.apply(node, &Action::Fault { device, is }),
            Command::Air { hazard, percent } => {
                let mut air = self.bench.air();
                *match hazard {
                    Hazard::Loss => &mut air.loss,
                    Hazard::Duplication => &mut air.duplication,
                    Hazard::Corruption => &mut air.corruption,
                } = f64::from(percent) / 100.0;
                self.apply(self.layout.main, &Action::Air(air))
            }
        }
    }

    fn move_controls(&mut self) -> Result<(), Error> {
        let now = self.bench.now();
        let moved: Vec<_> = (self.controls.iter_mut())
            .filter_map(|(input, control)| Some((input.clone(), control.poll(now)?)))
            .collect();
        for ((node, device), level) in moved {
            self.apply(node, &Input::action(&self.bench.nodes()[node], &device, level))?;
        }
        for node in 0..self.typists.len() {
            if let Some(text) = self.typists[node].poll(now) {
                self.type_in(node, text)?;
            }
        }
        Ok(())
    }

    fn type_in(&mut self, node: usize, text: String) -> Result<(), Error> {
        if self.ports[node].is_loading() {
            return Ok(());
        }
        self.apply(node, &Action::console(text))
    }

    fn apply(&mut self, node: usize, action: &Action) -> Result<(), Error> {
        let node = &self.layout.nodes[node].name;
        match self.bench.apply(node, action) {
            Ok(()) => {
                self.recording.record(self.bench.now(), node, action);
                Ok(())
            }
            // Such as more typing than a slow emulator can take. No tab may end the run.
            Err(Error::Refused { message, .. }) => {
                eprintln!("Ignored: {message}");
                Ok(())
            }
            error => error,
        }
    }
}

/// Ctrl-] first takes the console back from an app, and Ctrl-U clears a half-typed line.
fn at_the_prompt(command: &str, process: &str) -> String {
    format!("\x1d\x15{command} {process}\r")
}
