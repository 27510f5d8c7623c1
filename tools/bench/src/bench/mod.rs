//! An exhibit on the bench: emulated boards, wired to models of their devices.

mod buses;
mod probe;

use std::path::Path;
use std::time::Duration;

use tockade_abi::map::APP_FLASH;
use tockade_config::{Exhibit, names};
use tockade_image::{NodeImage, Symbols};

use self::buses::Buses;
pub use self::probe::Process;
use crate::air::Ether;
use crate::emulator::{Emulator, FLASH_BYTES, Halt, Input, Resume};
use crate::model::Model;
use crate::scene::{Scene, TICK};
use crate::{
    Action, Air, Audio, Balloons, Cards, Complaint, Error, Node, Pond, Station, TraceLine,
};

/// The most that the emulator runs at a time, which bounds the events held in memory.
const LONGEST_SLICE: Duration = Duration::from_millis(100);

/// What a node boots.
pub struct Firmware {
    /// Flash from its start, up to all 2 MiB. The rest is erased.
    pub flash: Vec<u8>,
    pub symbols: Symbols,
}

impl Firmware {
    /// An image file, which has no source lines.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let help = "`tockade build` writes images under target/exhibits";
        let refuse = |message| Error::Refused { message, help: help.into() };
        let unreadable = |error| refuse(format!("cannot read {}: {error}", path.display()));
        let len = path.metadata().map_err(unreadable)?.len();
        if !(1..=FLASH_BYTES as u64).contains(&len) {
            return Err(refuse(format!("an image has 1 to {FLASH_BYTES} bytes, not {len}")));
        }
        Ok(Self { flash: std::fs::read(path).map_err(unreadable)?, symbols: Symbols::default() })
    }
}

impl From<NodeImage> for Firmware {
    fn from(image: NodeImage) -> Self {
        Self { flash: image.flash, symbols: image.symbols }
    }
}

pub struct Bench<'a> {
    emulator: &'a mut Emulator,
    nodes: Vec<Node>,
    stations: Vec<Station>,
    ether: Ether,
    scene: Option<Scene>,
    cards: Cards,
    complaints: Vec<Complaint>,
}

impl<'a> Bench<'a> {
    /// Replaces whatever the emulator held. Every node is switched on, at time zero.
    ///
    /// # Panics
    /// Unless there is one image for each of the exhibit's nodes, in its order.
    pub fn new(
        emulator: &'a mut Emulator,
        exhibit: &Exhibit,
        images: impl IntoIterator<Item: Into<Firmware>>,
    ) -> Result<Self, Error> {
        Self::with_cards(emulator, exhibit, images, Cards::read(exhibit)?)
    }

    /// As [`new`](Self::new), with these sounds in place of those of the exhibit's apps.
    pub fn with_cards(
        emulator: &'a mut Emulator,
        exhibit: &Exhibit,
        images: impl IntoIterator<Item: Into<Firmware>>,
        cards: Cards,
    ) -> Result<Self, Error> {
        let images: Vec<Firmware> = images.into_iter().map(Into::into).collect();
        assert_eq!(images.len(), exhibit.nodes.len(), "each node needs one image");
        emulator.load(&images.iter().map(|image| image.flash.as_slice()).collect::<Vec<_>>())?;
        let mut nodes = Vec::new();
        for (node, image) in exhibit.nodes.iter().zip(images) {
            let card = cards.modules.get(&node.name).cloned().unwrap_or_default();
            let mut node = Node::new(node, image.symbols, &card).in_scene(exhibit);
            node.parts().try_for_each(|(model, _)| model.load_card(&cards.socket))?;
            node.symbols_as_of = emulator.counters(nodes.len())?.flash_changes;
            nodes.push(node);
        }
        let scene = Scene::of(exhibit, &nodes);
        let (stations, complaints) = Default::default();
        let mut bench =
            Self { emulator, nodes, stations, ether: Ether::new(0), scene, cards, complaints };
        bench.name_chips(&exhibit.title);
        Ok(bench)
    }

    /// Gives each node's chip a unique id that depends only on `seed` and on the node's name. The
    /// seed starts as the exhibit's title, so that a scenario repeats on any computer. Firmware reads
    /// the id as it boots.
    pub fn name_chips(&mut self, seed: &str) {
        const HASH: crc::Crc<u64> = crc::Crc::<u64>::new(&crc::CRC_64_XZ);
        for (index, node) in self.nodes.iter().enumerate() {
            let id = HASH.checksum(format!("{seed}/{}", node.name()).as_bytes());
            self.emulator.send(self.emulator.now(), index, Input::UniqueId(id));
        }
    }

    /// Lets boards with Ethernet reach these ports of this computer's loopback. They start with none.
    pub fn open_ports(&mut self, ports: &[u16]) {
        for node in &mut self.nodes {
            node.parts().for_each(|(model, _)| model.open_ports(ports));
        }
    }

    /// What the cards held at the start.
    pub fn cards(&self) -> &Cards {
        &self.cards
    }

    /// Virtual time.
    pub fn now(&self) -> Duration {
        self.emulator.now()
    }

    /// In the exhibit's order.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node(&self, name: &str) -> Result<&Node, Error> {
        Ok(&self.nodes[self.index_of(name)?])
    }

    pub fn balloons(&self) -> Option<&Balloons> {
        if let Some(Scene::Balloons(room)) = &self.scene { Some(&room.view) } else { None }
    }

    pub fn pond(&self) -> Option<&Pond> {
        if let Some(Scene::Pond(regatta)) = &self.scene { Some(&regatta.view) } else { None }
    }

    pub fn air(&self) -> Air {
        self.ether.air
    }

    /// Chooses the luck of the air, which starts from seed 0.
    pub fn seed(&mut self, seed: u64) {
        self.ether.seed(seed);
    }

    /// Puts a factory-fresh XBee of the caller's own on the air, and gives its number.
    pub fn add_station(&mut self) -> usize {
        let number = self.stations.len();
        self.stations.push(Station::new(self.now(), &format!("station {number}")));
        number
    }

    /// # Panics
    /// Unless [`add_station`](Self::add_station) gave this number.
    pub fn station(&mut self, number: usize) -> &mut Station {
        &mut self.stations[number]
    }

    /// Every complaint so far, oldest first. One that recurs is listed once.
    pub fn complaints(&self) -> &[Complaint] {
        &self.complaints
    }

    /// Does something now. [`Error::Refused`] leaves the bench as it was.
    pub fn apply(&mut self, node: &str, action: &Action) -> Result<(), Error> {
        let (now, index) = (self.now(), self.index_of(node)?);
        if let Action::Air(air) = *action {
            if !air.is_valid() {
                let (message, help) = (format!("the air cannot be {air:?}"), "use 0 to 1".into());
                return Err(Error::Refused { message, help });
            }
            self.ether.air = air;
        }
        let node = &mut self.nodes[index];
        let was_powered = node.powered();
        node.apply(now, action)?;
        if node.powered() != was_powered {
            self.emulator.send(now, index, Input::Power(node.powered()));
        }
        match (&mut self.scene, action) {
            (Some(Scene::Pond(regatta)), &Action::Row { left, right }) => {
                regatta.row(index, [left, right]);
            }
            (Some(scene), _) => scene.notice(now, &mut self.nodes),
            (None, _) => {}
        }
        Ok(())
    }

    /// Lets virtual time pass, and gives the changes at devices since the last call, in order of
    /// time. It stops on a whole millisecond, where a stop leaves no mark on the run, so that a
    /// recording replays exactly.
    pub fn advance(&mut self, span: Duration) -> Result<Vec<TraceLine>, Error> {
        self.advance_debugged(span, &mut |_| Resume::default())
    }

    /// The same, with a debugger to answer each halt that follows a [`probe`](Self::probe).
    pub fn advance_debugged(
        &mut self,
        span: Duration,
        debugger: &mut dyn FnMut(&mut Halt) -> Resume,
    ) -> Result<Vec<TraceLine>, Error> {
        let end_ms = (self.now() + span).as_nanos().div_ceil(1_000_000);
        self.run_until(Duration::from_millis(end_ms as u64), debugger)
    }

    pub(crate) fn advance_to(&mut self, end: Duration) -> Result<Vec<TraceLine>, Error> {
        self.run_until(end, &mut |_| Resume::default())
    }

    fn run_until(
        &mut self,
        end: Duration,
        debugger: &mut dyn FnMut(&mut Halt) -> Resume,
    ) -> Result<Vec<TraceLine>, Error> {
        while self.now() < end {
            let tick = self.next_tick();
            let until = tick.unwrap_or(end).min(end).min(self.horizon());
            for (index, node) in self.nodes.iter_mut().enumerate() {
                for (at, input) in node.inputs_before(until) {
                    debug_assert!(at >= self.emulator.now(), "a model reacted sooner than it said");
                    self.emulator.send(at, index, input);
                }
            }
            for event in self.emulator.run_until(until, &mut Buses(&mut self.nodes, debugger))? {
                self.nodes[event.node].sense(event.at, &event.signal, until);
            }
            self.run_radios(until);
            self.nodes.iter_mut().for_each(|node| node.wait(until));
            if let Some(scene) = self.scene.as_mut().filter(|_| tick == Some(until)) {
                scene.tick(until, &mut self.nodes);
            }
        }
        Ok(self.collect())
    }

    fn next_tick(&self) -> Option<Duration> {
        let ticks = self.now().as_nanos() / TICK.as_nanos() + 1;
        self.scene.as_ref().map(|_| Duration::from_nanos((ticks * TICK.as_nanos()) as u64))
    }

    /// The last whole millisecond before any model might have something new to tell a chip.
    fn horizon(&mut self) -> Duration {
        let now = self.now();
        let wired = self.nodes.iter_mut().flat_map(Node::parts).map(|(it, _)| it.reaction(now));
        let stations = self.stations.iter().map(|station| station.xbee.reaction(now));
        let slice = wired.chain(stations).flatten().fold(LONGEST_SLICE, Duration::min);
        Duration::from_millis((now + slice).as_millis() as u64)
    }

    fn run_radios(&mut self, until: Duration) {
        let parts = self.nodes.iter_mut().flat_map(Node::parts);
        let wired = parts.filter_map(|(model, wires)| Some((model.radio()?, wires)));
        let stations = self.stations.iter_mut().map(|station| station.radio(until));
        self.ether.run(until, &mut wired.chain(stations).collect::<Vec<_>>());
    }

    /// Ends the trace, with the lines that were being held back for more to follow.
    pub fn finish(&mut self) -> Vec<TraceLine> {
        let now = self.now();
        self.nodes.iter_mut().for_each(|node| node.finish(now));
        self.collect()
    }

    /// What a node has printed since the last call, with the source line after each `pc 0x...`
    /// and a backtrace after each crash.
    pub fn take_console(&mut self, node: &str) -> Result<String, Error> {
        let index = self.index_of(node)?;
        // Apps can be replaced by any client of the loader, or by a boot that finishes its work.
        if self.nodes[index].has_address_to_locate() {
            let changes = self.counters(node)?.flash_changes;
            if std::mem::replace(&mut self.nodes[index].symbols_as_of, changes) != changes {
                let apps = self.read_memory(node, APP_FLASH)?;
                self.nodes[index].symbols.reread(APP_FLASH, &apps);
            }
        }
        Ok(self.nodes[index].take_console())
    }

    /// Every byte that a node's console port has sent since the last call. Unlike
    /// [`take_console`](Self::take_console), which it does not disturb, this has the loader's replies.
    pub fn take_console_bytes(&mut self, node: &str) -> Result<Vec<u8>, Error> {
        let index = self.index_of(node)?;
        Ok(std::mem::take(&mut self.nodes[index].received))
    }

    /// What a node's decoder has played since the last call, or in the last second if that is less.
    pub fn take_audio(&mut self, node: &str) -> Result<Vec<Audio>, Error> {
        let index = self.index_of(node)?;
        Ok(self.nodes[index].parts().flat_map(|(model, _)| model.take_audio()).collect())
    }

    /// For when a node has been given other programs.
    pub fn set_symbols(&mut self, node: &str, symbols: Symbols) -> Result<(), Error> {
        let index = self.index_of(node)?;
        self.nodes[index].symbols = symbols;
        Ok(())
    }

    fn index_of(&self, name: &str) -> Result<usize, Error> {
        self.nodes.iter().position(|node| node.name() == name).ok_or_else(|| Error::Refused {
            message: format!("unknown node `{name}`"),
            help: names::suggest(name, self.nodes.iter().map(Node::name)),
        })
    }

    fn collect(&mut self) -> Vec<TraceLine> {
        let (mut trace, mut complaints) = (Vec::new(), Vec::new());
        for node in &mut self.nodes {
            node.collect(&mut trace, &mut complaints);
        }
        for (number, station) in self.stations.iter_mut().enumerate() {
            complaints.extend(station.wires.complaints.drain(..).map(|(at, message)| Complaint {
                at,
                node: "station".into(),
                device: number.to_string(),
                message,
                times: 1,
            }));
        }
        complaints.sort_by_key(|complaint| complaint.at);
        for new in complaints {
            let same = |old: &&mut Complaint| {
                (&old.message, &old.device, &old.node) == (&new.message, &new.device, &new.node)
            };
            match self.complaints.iter_mut().find(same) {
                Some(old) => old.times += new.times,
                None => self.complaints.push(new),
            }
        }
        trace.sort_by_key(|line| line.at);
        trace
    }
}
