//! A room with three balloons on strings, a laser pointer and a prize behind a gate.

use std::time::Duration;

use super::{Balloons, read};
use crate::Node;
use crate::devices::{Knob, Servo, USUAL_LIGHT};

pub const CONTROLS: [(&str, Knob); 2] = [
    (Balloons::LASER, Knob { value: 0, max: 3 }),
    (Balloons::ROOM_LIGHT, Knob { value: 100, max: 400 }),
];
const LASER_COUNTS: i32 = 1600;
/// A prize drops when the gate is open this far, and the next falls in when it is nearly shut.
const GATE_DROPS: f64 = 0.9;
const GATE_LOADS: f64 = 0.1;

pub struct Room {
    main: usize,
    loaded: bool,
    pub view: Balloons,
}

impl Room {
    pub fn new(main: usize) -> Self {
        Self { main, loaded: false, view: Balloons { heights: [1.0; 3], ..Balloons::default() } }
    }

    pub fn shine(&self, now: Duration, nodes: &mut [Node]) {
        let main = &mut nodes[self.main];
        let percent = read(main, Balloons::ROOM_LIGHT, Knob::value);
        let room = i32::from(USUAL_LIGHT) * (percent - 100) / 100;
        let aim = read(main, Balloons::LASER, Knob::value);
        for (number, sensor) in (1..).zip(["light1", "light2", "light3"]) {
            main.shine(now, sensor, room + if aim == number { LASER_COUNTS } else { 0 });
        }
    }

    /// A longer pulse lets a balloon down, and shuts the gate.
    pub fn watch(&mut self, nodes: &[Node]) {
        let shortness = |servo| 1.0 - read(&nodes[self.main], servo, Servo::travel);
        self.view.heights = ["balloon1", "balloon2", "balloon3"].map(shortness);
        self.swing(shortness("prize"));
    }

    fn swing(&mut self, gate: f64) {
        self.view.gate = gate;
        self.loaded |= gate <= GATE_LOADS;
        if gate >= GATE_DROPS && std::mem::take(&mut self.loaded) {
            self.view.prizes += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use tockade_config::Exhibit;

    use super::*;
    use crate::Action;
    use crate::devices::testing::ms;
    use crate::emulator::Input;

    #[test]
    fn one_prize_drops_for_each_whole_stroke() {
        let mut room = Room::new(0);
        let prizes = [0.0, 0.8, 0.0, 1.0, 0.5, 1.0, 0.0, 1.0].map(|gate| {
            room.swing(gate);
            room.view.prizes
        });
        assert_eq!(prizes, [0, 0, 0, 1, 1, 1, 1, 2]);
    }

    #[test]
    fn the_room_lights_every_sensor_and_the_laser_one() {
        let mut nodes = Node::unwired(&Exhibit::load("balloons").unwrap());
        nodes[0].inputs_before(ms(1));
        for (control, to) in [("room-light", 200), ("laser", 2), ("light3", 4000)] {
            nodes[0].apply(ms(1), &Action::set(control, to)).unwrap();
        }
        nodes[0].inputs_before(ms(2));
        Room::new(0).shine(ms(2), &mut nodes);
        let counts = nodes[0].inputs_before(ms(3)).into_iter().map(|(_, input)| match input {
            Input::Analog { counts, .. } => counts,
            other => panic!("{other:?}"),
        });
        assert_eq!(counts.collect::<Vec<_>>(), [1600, 3200, 4095]);
    }
}
