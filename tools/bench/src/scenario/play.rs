//! Plays a scenario on the bench, as fast as it will go.

use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

use tockade_image::Builder;

use super::expect::{Expectation, Observation};
use super::install::Installs;
use super::{Failure, NodeReport, Report, Scenario, Snapshot, Step, Verb, snapshot};
use crate::emulator::Emulator;
use crate::{Action, Bench, Cards, Error, Firmware, TraceLine};

/// The longest between two writes of the trace, in virtual time.
const STRIDE: Duration = Duration::from_secs(1);
/// About 100 minutes of printing without a pause.
const MAX_CONSOLE_MIB: usize = 64;

impl Scenario {
    /// Builds what the scenario needs and plays it. One emulator can play many in turn.
    pub fn play(&self, emulator: &mut Emulator, builder: &Builder) -> Result<Report, Error> {
        self.play_images(emulator, self.build(builder)?, |_| Ok(()))
    }

    /// As [`play`](Self::play), and gives the trace too.
    pub fn play_traced(
        &self,
        emulator: &mut Emulator,
        builder: &Builder,
    ) -> Result<(Report, Vec<TraceLine>), Error> {
        let mut trace = Vec::new();
        let report = self.play_images(emulator, self.build(builder)?, |line| {
            trace.push(line);
            Ok(())
        })?;
        Ok((report, trace))
    }

    /// Plays what [`build`](Self::build) gave, and hands each line of the trace over as it comes.
    pub fn play_images(
        &self,
        emulator: &mut Emulator,
        images: Vec<Firmware>,
        trace: impl FnMut(TraceLine) -> io::Result<()>,
    ) -> Result<Report, Error> {
        let cards = self.cards.clone().map_or_else(|| Cards::read(&self.exhibit), Ok)?;
        let mut run = Run {
            bench: Bench::with_cards(emulator, &self.exhibit, images, cards)?,
            trace,
            consoles: self
                .exhibit
                .nodes
                .iter()
                .map(|it| (it.name.clone(), String::new()))
                .collect(),
            installs: Installs::default(),
            failures: Vec::new(),
            snapshots: Vec::new(),
        };
        run.bench.seed(self.seed);
        run.bench.open_ports(&self.open_ports);
        self.waves.clone().map_or(Ok(()), |waves| run.bench.capture(waves))?;
        let started = Instant::now();
        for step in &self.steps {
            run.advance_to(step.at)?;
            run.take(step)?;
        }
        run.advance_to(self.until)?;
        run.report(started.elapsed())
    }
}

struct Run<'a, T> {
    bench: Bench<'a>,
    trace: T,
    consoles: BTreeMap<String, String>,
    installs: Installs,
    failures: Vec<Failure>,
    snapshots: Vec<Snapshot>,
}

impl<T: FnMut(TraceLine) -> io::Result<()>> Run<'_, T> {
    fn advance_to(&mut self, time: Duration) -> Result<(), Error> {
        while self.bench.now() < time {
            let now = self.bench.now();
            let pause = self.installs.due(now).unwrap_or(now + STRIDE);
            let lines = self.bench.advance_to(time.min(pause))?;
            lines.into_iter().try_for_each(&mut self.trace).map_err(Error::Trace)?;
            for (node, console) in &mut self.consoles {
                self.failures.extend(self.installs.attend(&mut self.bench, node)?);
                console.extend(self.bench.take_console(node)?.split('\r'));
                if console.len() > MAX_CONSOLE_MIB << 20 {
                    let message = format!("node `{node}` printed over {MAX_CONSOLE_MIB} MiB");
                    return Err(Error::Refused { message, help: "lower `until_ms`".into() });
                }
            }
        }
        Ok(())
    }

    fn take(&mut self, &Step { at, ref node, ref verb }: &Step) -> Result<(), Error> {
        match verb {
            Verb::Do(action) => self.bench.apply(node, action)?,
            &Verb::Noise { ref device, count, seed } => {
                let mut noise = fastrand::Rng::with_seed(seed);
                let bytes = (0..count).map(|_| noise.u8(..)).collect();
                self.bench.apply(node, &Action::Inject { device: device.clone(), bytes })?;
            }
            Verb::Install(file) => self.installs.queue(node, file)?,
            Verb::Expect(expectation) => {
                let processes = match expectation {
                    Expectation::Process { .. } => self.bench.processes(node)?,
                    _ => Vec::new(),
                };
                let seen = Observation {
                    devices: &self.bench.node(node)?.devices,
                    console: &self.consoles[node],
                    processes: &processes,
                    balloons: self.bench.balloons(),
                    pond: self.bench.pond(),
                };
                let failure = |message| Failure { at, node: node.clone(), message };
                self.failures.extend(expectation.fault(&seen).map(failure));
            }
            Verb::Snapshot(path) => {
                let picture = self.bench.node(node)?.picture().expect("checked on reading").clone();
                snapshot::save(path, &picture)?;
                self.snapshots.push(Snapshot { at, path: path.clone(), picture });
            }
        }
        Ok(())
    }

    fn report(mut self, wall_time: Duration) -> Result<Report, Error> {
        self.bench.finish().into_iter().try_for_each(&mut self.trace).map_err(Error::Trace)?;
        self.failures.extend(self.installs.unfinished(self.bench.now()));
        let mut nodes = BTreeMap::new();
        for (name, console) in self.consoles {
            let processes = self.bench.processes(&name)?;
            let scores = self.bench.scores(&name)?;
            let node = self.bench.node(&name)?;
            let report = NodeReport {
                console,
                resets: node.resets(),
                watchdog_resets: node.watchdog_resets(),
                processes,
                scores,
                scan: node.scan(),
                picture: node.picture().cloned(),
                devices: node.report(),
            };
            nodes.insert(name, report);
        }
        let factor = self.bench.now().div_duration_f64(wall_time.max(Duration::from_nanos(1)));
        Ok(Report {
            realtime_factor: (factor * 100.0).round() / 100.0,
            complaints: self.bench.complaints().to_vec(),
            failed_expectations: self.failures,
            nodes,
            balloons: self.bench.balloons().copied(),
            pond: self.bench.pond().cloned(),
            snapshots: self.snapshots,
            waves: self.bench.take_waves(),
        })
    }
}
