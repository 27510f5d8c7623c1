//! Writes what the bench shows into the feed.

use std::time::Duration;

use tockade_bench::{Bench, Change, Complaint, Error, NO_FAULT, Process, State, TraceLine};
use tokio::sync::watch;

use crate::canvas::Canvas;
use crate::complaints::Recurrences;
use crate::feed::Feed;
use crate::jobs::Banner;
use crate::layout::{Layout, NodeLayout};
use crate::pace::Rate;
use crate::protocol::{self, NodeStatus, Scan, Screen, Sound, Update};
use crate::{Keeper, readings, scene};

pub struct Publisher<'a> {
    layout: &'a Layout,
    feed: &'a watch::Sender<Feed>,
    speed: Rate,
    /// For each node, of its frames and of its pixels.
    display_rates: Vec<[Rate; 2]>,
    /// As last published.
    sounds: Vec<Option<Sound>>,
    recurrences: Recurrences,
}

impl<'a> Publisher<'a> {
    pub fn new(layout: &'a Layout, feed: &'a watch::Sender<Feed>) -> Self {
        let display_rates = vec![Default::default(); layout.nodes.len()];
        let (speed, sounds, recurrences) = Default::default();
        Self { layout, feed, speed, display_rates, sounds, recurrences }
    }

    /// `banners` is given the feed, for what the consoles have printed.
    pub fn banners(&self, banners: impl FnOnce(&Feed) -> Vec<Banner>) {
        let update = Update::Banners { banners: banners(&self.feed.borrow()) };
        self.feed.send_modify(|feed| feed.banners = Some(update.into()));
    }

    pub fn outputs(&mut self, bench: &mut Bench) -> Result<(), Error> {
        let printed = self.layout.nodes.iter().map(|node| bench.take_console(&node.name));
        let printed = printed.collect::<Result<Vec<_>, _>>()?;
        let nodes = bench.nodes();
        let levels = Update::Levels { nodes: nodes.iter().map(readings::levels).collect() }.into();
        let strips = nodes.iter().map(|node| node.first(State::colours)).collect();
        let strips = Update::Strips { nodes: strips }.into();
        let world = scene::world(bench).map(|world| Update::World { world }.into());
        self.feed.send_modify(|feed| {
            for (canvas, node) in feed.canvases.iter_mut().zip(nodes) {
                let Some(picture) = node.picture() else { continue };
                let new = || Canvas::new(picture.width(), picture.pixels());
                canvas.get_or_insert_with(new).show(picture.pixels());
            }
            if let Some(canvas) = self.layout.filmed.and_then(|node| feed.canvases[node].as_ref()) {
                feed.film.shoot(bench.now(), canvas);
            }
            (feed.strips, feed.world) = (Some(strips), world);
            feed.levels = Some(levels);
            feed.consoles.iter_mut().zip(&printed).for_each(|(console, text)| console.push(text));
        });
        Ok(())
    }

    /// What buzzers and decoders have played. `trace` has even a click that fell between two looks.
    pub fn noises(&self, bench: &mut Bench, trace: &[TraceLine]) -> Result<(), Error> {
        let mut noises = Vec::new();
        for (node, NodeLayout { name, .. }) in self.layout.nodes.iter().enumerate() {
            for line in trace.iter().filter(|line| line.node == *name) {
                if let Change::Tone { hz } = line.change {
                    noises.push(Update::Tone { node, at_s: line.at.as_secs_f64(), hz }.into());
                }
            }
            noises.extend(protocol::audio(node, &bench.take_audio(name)?));
        }
        if !noises.is_empty() {
            self.feed.send_modify(|feed| noises.into_iter().for_each(|it| feed.noises.push(it)));
        }
        Ok(())
    }

    pub fn sounds(&mut self, bench: &Bench, even_if_unchanged: bool) {
        let sounds: Vec<_> = bench.nodes().iter().map(readings::sound).collect();
        if even_if_unchanged || sounds != self.sounds {
            let update = Update::Sounds { now_s: bench.now().as_secs_f64(), nodes: &sounds };
            self.feed.send_modify(|feed| feed.sounds = Some(update.into()));
            self.sounds = sounds;
        }
    }

    /// `tables` are the nodes' processes.
    pub fn status(
        &mut self,
        bench: &Bench,
        tables: Vec<Vec<Process>>,
        keeper: &dyn Keeper,
        wall_time: Duration,
    ) {
        let now = bench.now();
        let mut nodes = Vec::new();
        for (index, processes) in tables.into_iter().enumerate() {
            let [frame_rate, pixel_rate] = &mut self.display_rates[index];
            let node = &bench.nodes()[index];
            let scan = node.scan().map(|figures| Scan {
                frames_per_second: frame_rate
                    .sample(now, figures.frames_shown as f64)
                    .unwrap_or(0.0),
                figures,
            });
            let screen = node.first(State::screen).map(|figures| {
                let sample = |rate: &mut Rate, total| rate.sample(now, total as f64).unwrap_or(0.0);
                Screen {
                    frames_per_second: sample(frame_rate, figures.frames_shown),
                    pixels_per_second: sample(pixel_rate, figures.pixels_written),
                    flickers: figures.flickers,
                }
            });
            nodes.push(NodeStatus {
                powered: node.powered(),
                resets: node.resets(),
                processes,
                apps: readings::apps(keeper.app_flash(index)),
                scan,
                screen,
                devices: readings::devices(node),
            });
        }
        let has_fault = |Complaint { node, device, .. }: &Complaint| {
            let fault = bench.node(node).ok().and_then(|node| node.fault(device));
            fault.is_some_and(|fault| fault != NO_FAULT)
        };
        let complaints = self.recurrences.sort(bench.complaints(), now, has_fault);
        let speed = self.speed.sample(wall_time, now.as_secs_f64());
        let status =
            Update::Status { now_ms: now.as_millis(), speed, complaints, air: bench.air(), nodes }
                .into();
        self.feed.send_modify(|feed| feed.status = Some(status));
    }
}
