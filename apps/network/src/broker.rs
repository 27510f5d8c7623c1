//! Keeps the board connected to its broker, and serves each connection.

use core::convert::Infallible;
use core::net::{Ipv4Addr, SocketAddrV4};

use embassy_futures::yield_now;
use embassy_time::{Duration, Instant, with_timeout};
use tockade_abi::driver::gallery::Settings;
use tockade_gallery_wire::command::BoardId;

use crate::backoff::Backoff;
use crate::commands::Commands;
use crate::mqtt::{self, Heard, Link, Lost};
use crate::notices::{Notice, Notices};
use crate::reporter::Reporter;
use crate::stack::{Stack, Unconnected};
use crate::{Exhibit, Machine, until};

/// With the time that a try takes, every board is back within 30 s of its broker.
const LONGEST_BACKOFF_S: u32 = 20;
/// A connection that ends sooner counts as one more failure.
const STEADY_AFTER: Duration = Duration::from_secs(10);
/// A link and a lease each take some seconds when all is well.
const PATIENCE: Duration = Duration::from_secs(8);

struct Client<'s, 'a> {
    stack: &'s Stack<'a>,
    exhibit: &'s dyn Exhibit,
    settings: &'s Settings,
    board: &'s BoardId,
    notices: Notices<'s>,
    backoff: Backoff,
}

pub async fn stay_connected(
    stack: &Stack<'_>,
    machine: &dyn Machine,
    exhibit: &dyn Exhibit,
    settings: &Settings,
    board: &BoardId,
) -> Infallible {
    let mut client = Client {
        stack,
        exhibit,
        settings,
        board,
        notices: Notices::new(machine, settings),
        backoff: Backoff::new(1, LONGEST_BACKOFF_S, stack.fork_rng()),
    };
    loop {
        let address = client.wait_for_address().await;
        client.notices.start_afresh(Notice::Address(address));
        client.backoff.reset();
        let has_moved = || (stack.address() != Some(address)).then_some(());
        while has_moved().is_none() {
            let Err(failure) = client.connect(address).await;
            // A pulled cable is not the broker's fault.
            if failure == Notice::Lost || has_moved().is_none() {
                client.notices.say(failure);
            }
            with_timeout(client.backoff.next_delay(), until(has_moved)).await.ok();
        }
    }
}

impl Client<'_, '_> {
    async fn wait_for_address(&mut self) -> Ipv4Addr {
        let stack = self.stack;
        loop {
            let had_link = stack.has_link();
            let change =
                || (stack.has_link() != had_link || stack.address().is_some()).then_some(());
            if with_timeout(PATIENCE, until(change)).await.is_err() {
                self.notices.say(if had_link { Notice::NoDhcp } else { Notice::NoLink });
            }
            if let Some(address) = stack.address() {
                return address;
            }
        }
    }

    /// Makes one connection, serves it for as long as it lasts, and says why it ended.
    async fn connect(&mut self, own_address: Ipv4Addr) -> Result<Infallible, Notice> {
        let Self { stack, settings, board, .. } = *self;
        let host = stack.resolve(settings.broker.as_str()).await.ok_or(Notice::NoSuchName)?;
        let stream = match stack.connect(SocketAddrV4::new(host, settings.broker_port)).await {
            Ok(stream) => stream,
            Err(Unconnected::Refused) => return Err(Notice::Refused),
            Err(Unconnected::NoAnswer) => return Err(Notice::NoAnswer),
        };
        let mut buffers = mqtt::Buffers::EMPTY;
        let mut session = buffers.session(board, settings);
        let mut link = Link::open(&mut session, stream, board).await?;
        self.notices.say(Notice::Connected);
        self.serve(&mut link, own_address).await.map_err(|Lost| Notice::Lost)
    }

    async fn serve(
        &mut self,
        link: &mut Link<'_, '_, '_>,
        own: Ipv4Addr,
    ) -> Result<Infallible, Lost> {
        let mut steady_at = Some(Instant::now() + STEADY_AFTER);
        link.subscribe().await?;
        link.announce().await?;
        let mut reporter = Reporter::new(self.exhibit, own, &self.settings.key);
        let mut commands = Commands::resume(self.exhibit, link).await?;
        loop {
            commands.relay(link).await?;
            reporter.report(link).await?;
            if steady_at.take_if(|time| Instant::now() >= *time).is_some() {
                self.backoff.reset();
                self.notices.start_afresh(Notice::Connected);
            }
            let heard = if commands.is_holding_back() { None } else { link.listen()? };
            match heard {
                Some(Heard::Command(command)) => commands.submit(command),
                Some(Heard::Retained(item)) => reporter.note_retained(item),
                Some(Heard::SubscriptionRefused) => self.notices.say(Notice::NoSubscription),
                Some(Heard::Other) => {}
                None => yield_now().await,
            }
        }
    }
}
