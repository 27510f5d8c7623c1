//! What the console is told about the way to the broker. A fault that goes on is told once.

use core::net::Ipv4Addr;

use heapless::Vec;
use tockade_abi::driver::gallery::Settings;

use crate::Machine;

#[derive(Clone, Copy, PartialEq)]
pub enum Notice {
    NoLink,
    NoDhcp,
    Address(Ipv4Addr),
    NoSuchName,
    NoAnswer,
    Refused,
    NotMqtt5,
    BadPassword,
    /// With MQTT's reason code.
    Rejected(u8),
    Connected,
    NoSubscription,
    Lost,
}

pub struct Notices<'a> {
    machine: &'a dyn Machine,
    settings: &'a Settings,
    /// Since the board last had a new address or a steady connection.
    said: Vec<Notice, 8>,
    last: Option<Notice>,
}

impl<'a> Notices<'a> {
    pub fn new(machine: &'a dyn Machine, settings: &'a Settings) -> Self {
        Self { machine, settings, said: Vec::new(), last: None }
    }

    /// So a broker that takes the board and drops it, again and again, fills no log.
    pub fn say(&mut self, notice: Notice) {
        if !self.said.contains(&notice) && self.said.push(notice).is_ok() {
            self.print(notice);
        }
    }

    /// Says how things now stand, after which any notice is news again.
    pub fn start_afresh(&mut self, notice: Notice) {
        self.print(notice);
        self.said.clear();
    }

    fn print(&mut self, notice: Notice) {
        if self.last.replace(notice) == Some(notice) {
            return;
        }
        let (host, port) = (self.settings.broker.as_str(), self.settings.broker_port);
        let say = |line| self.machine.say(line);
        let of_broker = |news: &dyn core::fmt::Display| {
            self.machine.say(format_args!("the broker {host}:{port} {news}"));
        };
        match notice {
            Notice::NoLink => say(format_args!("no link")),
            Notice::NoDhcp => say(format_args!("no DHCP server answers")),
            Notice::Address(address) => self.machine.say(format_args!("address {address}")),
            Notice::NoSuchName => of_broker(&"was not found by DNS"),
            Notice::NoAnswer => of_broker(&"does not answer"),
            Notice::Refused => of_broker(&"refuses the connection"),
            Notice::NotMqtt5 => of_broker(&"does not answer in MQTT 5"),
            Notice::BadPassword => of_broker(&"refuses the username or password"),
            Notice::Rejected(code) => of_broker(&format_args!("refuses with reason code {code}")),
            Notice::Connected => self.machine.say(format_args!("connected to {host}:{port}")),
            Notice::NoSubscription => of_broker(&"refuses a subscription"),
            Notice::Lost => self.machine.say(format_args!("lost the connection to {host}:{port}")),
        }
    }
}
