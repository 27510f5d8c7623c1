//! A craft by itself.

use boats::STEP_MS;
use boats::craft::{Craft, State};
use boats::message::{Heard, Message, Nav, Node, Order, Team};

use crate::{BLUE_KEY, RED_KEY, Sent, from, ordered};

const HELM: Node = Node::Helm(3);
const OTHER_HELM: Node = Node::Helm(4);
const AHEAD: Nav = Nav { speed: 6, direction: 2, water: 15, horn: true, lamp: false };
const MATCHED: (u16, [u8; 3]) = (0xBC03, [0x08, 0x00, 0x02]);

struct Rig(Craft, Sent);

impl Rig {
    fn touched() -> Self {
        let mut craft = Craft::new(5, State::default());
        craft.step(Some(RED_KEY), &mut Sent::default());
        Self(craft, Sent::default())
    }

    fn sailing() -> Self {
        let mut rig = Self::touched();
        rig.hear(from(HELM, Message::Key(RED_KEY)));
        rig.hear(from(HELM, Message::Nav(AHEAD)));
        rig.run(0);
        rig
    }

    fn hear(&mut self, heard: Heard) {
        self.0.hear(heard, &mut self.1);
    }

    fn run(&mut self, ms: u32) -> Vec<(u16, [u8; 3])> {
        (0..ms / STEP_MS).for_each(|_| self.0.step(None, &mut self.1));
        std::mem::take(&mut self.1.0)
    }

    fn is_still(&self) -> bool {
        self.0.nav == Nav::default()
    }
}

#[test]
fn it_pairs_with_the_first_helm_that_has_its_key_and_tells_only_that_one_again() {
    let mut rig = Rig::touched();
    rig.hear(from(OTHER_HELM, Message::Key(BLUE_KEY)));
    assert_eq!((rig.run(200), rig.0.state.team()), (vec![], None));
    for helm in [HELM, OTHER_HELM, HELM] {
        rig.hear(from(helm, Message::Key(RED_KEY)));
    }
    rig.hear(from(OTHER_HELM, Message::Key(BLUE_KEY)));
    assert_eq!((rig.run(200), rig.0.state.team()), (vec![MATCHED; 2], Some(Team::Red)));
}

#[test]
fn it_stops_and_is_free_when_its_helm_takes_another_key() {
    let mut rig = Rig::sailing();
    rig.hear(from(HELM, Message::Key(BLUE_KEY)));
    assert!(rig.is_still() && rig.0.state == State::WaitKey);
}

#[test]
fn another_key_takes_it_only_from_a_helm_that_has_gone_silent() {
    for (silent_ms, is_stood_down, is_taken) in
        [(2800, false, false), (3000, false, true), (5000, true, false)]
    {
        let mut rig = Rig::sailing();
        if is_stood_down {
            rig.hear(ordered(Order::StandDown));
        }
        rig.run(silent_ms);
        rig.0.step(Some(BLUE_KEY), &mut rig.1);
        assert_eq!(rig.0.state == State::WaitHelm { serial: BLUE_KEY }, is_taken, "{silent_ms}");
    }
}

#[test]
fn only_its_own_helm_moves_it_or_holds_off_the_cut_out() {
    let mut rig = Rig::sailing();
    rig.run(2900);
    assert_eq!(rig.0.thrust, [8, 4]);
    rig.hear(from(OTHER_HELM, Message::Nav(Nav { speed: -3, ..AHEAD })));
    rig.hear(from(HELM, Message::Key(RED_KEY)));
    rig.hear(ordered(Order::Start));
    assert_eq!(rig.0.nav, AHEAD);
    rig.run(40);
    assert!(rig.is_still());
    rig.hear(from(HELM, Message::Nav(AHEAD)));
    assert_eq!(rig.0.nav, AHEAD);
}

#[test]
fn a_soft_reset_stops_it_and_a_hard_one_unpairs_it_too() {
    for (order, nav) in [(Order::SoftReset, AHEAD), (Order::HardReset, Nav::default())] {
        let mut rig = Rig::sailing();
        rig.hear(ordered(order));
        assert!(rig.is_still());
        rig.hear(from(HELM, Message::Nav(AHEAD)));
        assert_eq!((rig.0.nav, rig.0.state == State::WaitKey), (nav, order == Order::HardReset));
    }
}

#[test]
fn it_times_a_stand_down_itself_and_tells_its_helm_until_that_answers() {
    let count =
        |sent: Vec<_>| sent.into_iter().filter(|&it| it == (0xBC03, [0x08, 0x00, 0x01])).count();
    for (answerer, later) in [(HELM, 0), (OTHER_HELM, 45)] {
        let mut rig = Rig::sailing();
        rig.hear(ordered(Order::StandDown));
        assert_eq!(count(rig.run(1000)), 5);
        rig.hear(from(answerer, Message::StoodDown.ack()));
        rig.hear(ordered(Order::StandDown));
        assert_eq!(count(rig.run(8980)), later);
        rig.hear(from(HELM, Message::Nav(AHEAD)));
        assert!(rig.is_still());
        assert_eq!(count(rig.run(1000)), 0);
        rig.hear(from(HELM, Message::Nav(AHEAD)));
        assert_eq!(rig.0.nav, AHEAD);
    }
}

#[test]
fn it_answers_a_ping_with_its_partner_and_an_order_with_an_ack() {
    let mut rig = Rig::sailing();
    rig.hear(from(Node::Admiral, Message::Ping));
    rig.hear(ordered(Order::BlueGoal));
    assert_eq!(rig.run(200), [(0xBCFF, [0x10, 0x04, 0x03]), (0xBCFF, [0x80, 0x04, 0x08])]);
}

#[test]
fn a_motor_never_goes_straight_from_ahead_to_astern() {
    let mut rig = Rig::sailing();
    rig.run(STEP_MS);
    rig.hear(from(HELM, Message::Nav(Nav { speed: 0, direction: 3, ..AHEAD })));
    for thrust in [[3, 0], [3, -3]] {
        rig.run(STEP_MS);
        assert_eq!(rig.0.thrust, thrust);
    }
}
