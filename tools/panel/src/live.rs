//! The real-time loop: take the tabs' requests, run the bench a step, publish what it shows.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tockade_bench::{Action, Bench, Error, Recorder, State, key_rom};

use crate::control::Control;
use crate::layout::Layout;
use crate::pace::{Pacer, Rate};
use crate::protocol::{
    self, Addressed, Command, Hazard, Level, NodeStatus, Request, Scan, Sound, TabId, Update,
};
use crate::server::Server;
use crate::typist::Typist;
use crate::{readings, scene};

/// Half a frame of a game at 50 a second, so that no picture is missed.
const STEP: Duration = Duration::from_millis(10);
const STATUS_PERIOD: Duration = Duration::from_millis(200);
const MAX_COMPLAINTS_SHOWN: usize = 50;

pub struct Live<'a, 'emulator> {
    bench: Bench<'emulator>,
    recorder: Option<Recorder>,
    layout: &'a Layout,
    server: &'a Server,
    /// By node and name.
    controls: BTreeMap<(usize, String), Control>,
    typists: Vec<Typist>,
    speed: Rate,
    frame_rates: Vec<Rate>,
    /// As last published.
    sounds: Vec<Option<Sound>>,
}

impl<'a, 'emulator> Live<'a, 'emulator> {
    pub fn new(
        bench: Bench<'emulator>,
        recorder: Option<Recorder>,
        layout: &'a Layout,
        server: &'a Server,
    ) -> Self {
        let mut controls = BTreeMap::new();
        for (index, node) in layout.nodes.iter().enumerate() {
            for input in &node.inputs {
                controls.insert((index, input.name.clone()), Control::new(input.rest, input.dwell));
            }
        }
        let frame_rates = vec![Rate::default(); layout.nodes.len()];
        let typists = layout.nodes.iter().map(|_| Typist::default()).collect();
        let (speed, sounds) = Default::default();
        Self { bench, recorder, layout, server, controls, typists, speed, frame_rates, sounds }
    }

    pub fn run(mut self, stop: &AtomicBool) -> Result<(), Error> {
        let outcome = self.step_until(stop);
        outcome.and(self.extend_recording())
    }

    fn step_until(&mut self, stop: &AtomicBool) -> Result<(), Error> {
        let start = Instant::now();
        let (mut pacer, mut status_due) = (Pacer::new(start), start);
        while !stop.load(Ordering::Relaxed) {
            self.take_requests()?;
            self.move_controls()?;
            self.bench.advance(STEP)?;
            self.publish_outputs()?;
            let is_status_due = Instant::now() >= status_due;
            self.publish_sounds(is_status_due);
            if is_status_due {
                status_due = Instant::now() + STATUS_PERIOD;
                self.publish_status(start.elapsed())?;
                self.extend_recording()?;
            }
            thread::sleep(pacer.rest_after(STEP, Instant::now()));
        }
        Ok(())
    }

    fn take_requests(&mut self) -> Result<(), Error> {
        for request in self.server.requests.try_iter() {
            match request {
                Request::Gone(tab) => self.controls.values_mut().for_each(|it| it.release(tab)),
                Request::Command(tab, Addressed { node, command }) => {
                    self.obey(tab, node, command)?;
                }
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
            Command::Keys { text } => self.apply(node, &Action::console(text)),
            Command::AppKeys { text } => {
                self.typists[node].ask(text);
                Ok(())
            }
            Command::Crash { process } => self.apply(node, &at_the_prompt("fault", &process)),
            Command::Boot { process } => self.apply(node, &at_the_prompt("boot", &process)),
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
            self.apply(node, &self.action(node, device, level))?;
        }
        for node in 0..self.typists.len() {
            if let Some(text) = self.typists[node].poll(now) {
                self.apply(node, &Action::console(text))?;
            }
        }
        Ok(())
    }

    /// The layout has checked the level against the input's range.
    fn action(&self, node: usize, device: String, level: Level) -> Action {
        match self.bench.nodes()[node].device(&device) {
            Some(State::Tilt { .. }) => Action::Tilt { device, to: level as i16 },
            Some(State::Probe { .. }) => {
                let rom = (level > 0).then(|| key_rom(level as u16));
                Action::Touch { device, rom, bounce: Duration::ZERO }
            }
            Some(_) => Action::set(&device, level as u16),
            // The one input that has no model.
            None => scene::row(level),
        }
    }

    fn apply(&mut self, node: usize, action: &Action) -> Result<(), Error> {
        let node = &self.layout.nodes[node].name;
        match (self.bench.apply(node, action), &mut self.recorder) {
            (Ok(()), Some(recorder)) => recorder.record(self.bench.now(), node, action),
            // Such as more typing than a slow emulator can take. No tab may end the run.
            (Err(Error::Refused { message, .. }), _) => {
                eprintln!("Ignored: {message}");
                Ok(())
            }
            (outcome, _) => outcome,
        }
    }

    fn extend_recording(&mut self) -> Result<(), Error> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        recorder.end_at(self.bench.now())?;
        if recorder.is_full() {
            eprintln!("The recording ends here: it is as long as a scenario can be.");
            self.recorder = None;
        }
        Ok(())
    }

    fn publish_outputs(&mut self) -> Result<(), Error> {
        let printed = self.layout.nodes.iter().map(|node| self.bench.take_console(&node.name));
        let printed = printed.collect::<Result<Vec<_>, _>>()?;
        let nodes = self.bench.nodes();
        let levels = Update::Levels { nodes: nodes.iter().map(readings::levels).collect() }.into();
        let pictures = nodes.iter().enumerate();
        let pictures =
            pictures.map(|(index, node)| Some(protocol::picture(index, node.picture()?)));
        let pictures = pictures.collect();
        let strips = nodes.iter().map(|node| node.first(State::colours)).collect();
        let strips = Update::Strips { nodes: strips }.into();
        let world = scene::world(&self.bench).map(|world| Update::World { world }.into());
        self.server.feed.send_modify(|feed| {
            (feed.strips, feed.world) = (Some(strips), world);
            (feed.levels, feed.pictures) = (Some(levels), pictures);
            feed.consoles.iter_mut().zip(&printed).for_each(|(console, text)| console.push(text));
        });
        Ok(())
    }

    fn publish_sounds(&mut self, even_if_unchanged: bool) {
        let sounds: Vec<_> = self.bench.nodes().iter().map(readings::sound).collect();
        if even_if_unchanged || sounds != self.sounds {
            let update = Update::Sounds { now_s: self.bench.now().as_secs_f64(), nodes: &sounds };
            self.server.feed.send_modify(|feed| feed.sounds = Some(update.into()));
            self.sounds = sounds;
        }
    }

    fn publish_status(&mut self, wall_time: Duration) -> Result<(), Error> {
        let now = self.bench.now();
        let mut nodes = Vec::new();
        for (index, frame_rate) in self.frame_rates.iter_mut().enumerate() {
            let processes = self.bench.processes(&self.layout.nodes[index].name)?;
            let node = &self.bench.nodes()[index];
            let scan = node.scan().map(|figures| Scan {
                frames_per_second: frame_rate
                    .sample(now, figures.frames_shown as f64)
                    .unwrap_or(0.0),
                figures,
            });
            nodes.push(NodeStatus {
                powered: node.powered(),
                resets: node.resets(),
                processes,
                scan,
                devices: readings::devices(node),
            });
        }
        let complaints = self.bench.complaints();
        let complaints = &complaints[..complaints.len().min(MAX_COMPLAINTS_SHOWN)];
        let speed = self.speed.sample(wall_time, now.as_secs_f64());
        let status = Update::Status { speed, complaints, air: self.bench.air(), nodes }.into();
        self.server.feed.send_modify(|feed| feed.status = Some(status));
        Ok(())
    }
}

/// Ctrl-] first takes the console back from an app, and Ctrl-U clears a half-typed line.
fn at_the_prompt(command: &str, process: &str) -> Action {
    Action::console(format!("\x1d\x15{command} {process}\r"))
}
