//! Writes what the bench shows into the feed.

use std::time::Duration;

use tockade_bench::{
    Bench, Change, Complaint, Description, Error, NO_FAULT, Playback, Process, TraceLine,
};
use tokio::sync::watch;

use crate::canvas::Canvas;
use crate::complaints::Recurrences;
use crate::feed::Feed;
use crate::jobs::Banner;
use crate::layout::{Layout, NodeLayout};
use crate::pace::Rate;
use crate::protocol::{self, NodeStatus, Update};
use crate::{Keeper, readings, scene};

pub struct Publisher<'a> {
    layout: &'a Layout,
    feed: &'a watch::Sender<Feed>,
    speed: Rate,
    /// For each node.
    counters: Vec<readings::Counters>,
    /// As last published.
    sounds: Vec<Option<Playback>>,
    recurrences: Recurrences,
}

impl<'a> Publisher<'a> {
    pub fn new(layout: &'a Layout, feed: &'a watch::Sender<Feed>) -> Self {
        let counters = vec![Default::default(); layout.nodes.len()];
        let (speed, sounds, recurrences) = Default::default();
        Self { layout, feed, speed, counters, sounds, recurrences }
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
        let strips = nodes.iter().map(|node| node.first(Description::colours)).collect();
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

    /// Publishes tones and audio. Tones come from `trace`, which has even one shorter than a step.
    pub fn noises(&self, bench: &mut Bench, trace: &[TraceLine]) -> Result<(), Error> {
        let mut noises = Vec::new();
        for (node, NodeLayout { name, .. }) in self.layout.nodes.iter().enumerate() {
            for line in trace.iter().filter(|line| line.node == *name) {
                if let Change::Tone { hz } = line.change {
                    let (device, at_s) = (&line.device, line.at.as_secs_f64());
                    noises.push(Update::Tone { node, device, at_s, hz }.into());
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
        let sounds: Vec<_> =
            bench.nodes().iter().map(|node| node.first(Description::playback).cloned()).collect();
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
            let node = &bench.nodes()[index];
            nodes.push(NodeStatus {
                powered: node.powered(),
                resets: node.resets(),
                processes,
                apps: readings::apps(keeper.app_flash(index)),
                devices: readings::devices(node, now, &mut self.counters[index]),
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
