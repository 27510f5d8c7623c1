//! The Ethernet controller, its DMA and the PHY.

use std::time::Duration;

use tockade_abi::map::{DMA_RAM, ETHERNET_RAM, KERNEL_RAM};
use tockade_bench::emulator::{Input, LinkMode, PhyFault, Signal};
use tockade_config::nucleo;

use crate::firmware::{CYCLES_PER_US, Firmware};
use crate::scan::scanning;
use crate::{Run, ms, st, us};

const MACCR: &str = "ETH.ethernet_mac.MACCR";
const MIIAR: &str = "ETH.ethernet_mac.MACMIIAR";
const MIIDR: &str = "ETH.ethernet_mac.MACMIIDR";
const DMABMR: &str = "ETH.ethernet_dma.DMABMR";
const DMAOMR: &str = "ETH.ethernet_dma.DMAOMR";
const MISSED: &str = "ETH.ethernet_dma.DMAMFBOCR";

const OWN: u32 = 1 << 31;
const OWN_ADDRESS: [u8; 6] = [2, 3, 4, 5, 6, 7];
const FULL_100: &str = "FES DM";
/// The PHY has negotiated by then.
const LINKED: Duration = ms(1600);

/// A ring of one descriptor each way, and then their buffers.
#[derive(Clone, Copy)]
struct Rings(u32);

impl Rings {
    const USUAL: Self = Self(ETHERNET_RAM.start);

    fn receiver(self) -> u32 {
        self.0
    }

    fn sender(self) -> u32 {
        self.0 + 16
    }

    fn buffer(self) -> u32 {
        self.0 + 32
    }
}

fn connect(firmware: &mut Firmware) -> &mut Firmware {
    firmware.enable("SYSCFG").write("SYSCFG.PMC", "MII_RMII_SEL");
    for pin in nucleo::ETHERNET {
        let mut all = st::peripheral("ETH").pins.iter();
        let function = all.find(|it| it.pin == pin.to_string()).unwrap().af.unwrap();
        firmware.alternate((pin, function)).set_pin(pin, "OSPEEDR", 2);
    }
    firmware.enable("ETH").set("RCC.AHB1ENR", "ETHTXEN ETHRXEN")
}

fn reset(firmware: &mut Firmware) -> &mut Firmware {
    firmware.set(DMABMR, "SR").wait_until_clear(DMABMR, "SR")
}

fn ready() -> Firmware {
    let mut firmware = Firmware::at_full_speed();
    reset(connect(&mut firmware));
    firmware
}

fn record_phy(firmware: &mut Firmware, address: u32, register: u32) -> &mut Firmware {
    firmware.write(MIIAR, &format!("MB CR=4 PA={address} MR={register}"));
    firmware.wait_until_clear(MIIAR, "MB").record(MIIDR)
}

/// What follows runs at [`LINKED`].
fn sleep_until_linked(firmware: &mut Firmware) -> &mut Firmware {
    firmware.enable("TIM2").put("TIM2.ARR", u32::MAX);
    firmware.put("TIM2.CCR[0]", 84 * LINKED.as_micros() as u32).write("TIM2.DIER", "CCIE[0]");
    firmware.write("TIM2.CR1", "CEN").on_interrupt("TIM2")
}

fn start<'a>(firmware: &'a mut Firmware, rings: Rings, mode: &str) -> &'a mut Firmware {
    let [first @ .., e, f] = OWN_ADDRESS;
    firmware.put("ETH.ethernet_mac.MACA0HR", u16::from_le_bytes([e, f]).into());
    firmware.put("ETH.ethernet_mac.MACA0LR", u32::from_le_bytes(first));
    for (offset, word) in [(0, OWN), (4, 1 << 15 | 1524), (8, rings.buffer())] {
        firmware.store(rings.receiver() + offset, word);
    }
    firmware.store(rings.sender(), 0).put("ETH.ethernet_dma.DMARDLAR", rings.receiver());
    firmware.put("ETH.ethernet_dma.DMATDLAR", rings.sender());
    firmware.write(DMAOMR, "RSF TSF SR ST").set(MACCR, &format!("RE TE {mode}"))
}

fn send(firmware: &mut Firmware, rings: Rings, len: u32) -> &mut Firmware {
    const WHOLE_FRAME_AND_LAST_IN_RING: u32 = 3 << 28 | 1 << 21;
    firmware.store(rings.sender() + 4, len).store(rings.sender() + 8, rings.buffer());
    firmware.store(rings.sender(), OWN | WHOLE_FRAME_AND_LAST_IN_RING).new_block();
    firmware.put("ETH.ethernet_dma.DMATPDR", 0)
}

/// With a cable from the start, and these inputs 100 microseconds after [`LINKED`].
fn linked(firmware: &mut Firmware, partner: LinkMode, inputs: impl Iterator<Item = Input>) -> Run {
    let mut all = vec![(us(0), Input::Cable(Some(partner)))];
    all.extend(inputs.map(|input| (LINKED + us(100), input)));
    Run::lasting(LINKED + ms(3), firmware, &all, &mut ())
}

fn frame_to(destination: [u8; 6], mark: u8) -> Vec<u8> {
    [&destination[..], &[mark; 58]].concat()
}

#[test]
fn the_phy_answers_at_its_own_address_and_says_what_was_negotiated() {
    for (partner, outcome) in [(LinkMode::Full100, 0b110), (LinkMode::Half10, 0b001)] {
        let mut firmware = ready();
        record_phy(record_phy(record_phy(&mut firmware, 0, 3), 1, 3), 0, 1);
        record_phy(record_phy(sleep_until_linked(&mut firmware), 0, 1), 0, 31);
        let run = linked(&mut firmware, partner, [].into_iter()).without_complaint();
        assert_eq!(run.records[..4], [0xC131, 0xFFFF, 0x7809, 0x782D]);
        assert_eq!(run.records[4] >> 2 & 0b111, outcome);
        assert_eq!(run.times(|signal| *signal == Signal::Link(Some(partner))), [1_500_000]);
    }
}

#[test]
fn the_reset_does_not_end_without_the_phys_clock() {
    for (fault, is_resetting) in [(None, 0), (Some(PhyFault::NoClock), 1)] {
        let mut firmware = Firmware::at_full_speed();
        connect(&mut firmware).set(DMABMR, "SR").spin(100 * CYCLES_PER_US).record(DMABMR);
        let run = Run::clean(&mut firmware, &[(us(0), Input::Phy(fault))]);
        assert_eq!(run.records[0] & st::bits(DMABMR, "SR"), is_resetting);
    }
}

#[test]
fn a_frame_for_the_board_is_stored_and_one_that_is_sent_takes_its_time() {
    let (mut firmware, rings) = (ready(), Rings::USUAL);
    start(sleep_until_linked(&mut firmware), rings, FULL_100).spin(200 * CYCLES_PER_US);
    firmware.record_at(rings.receiver()).record(MISSED).record(MISSED);
    send(&mut firmware, rings, 14).record_at(rings.sender());
    firmware.spin(10 * CYCLES_PER_US).record_at(rings.sender());

    let frames = [frame_to([2; 6], 1), frame_to(OWN_ADDRESS, 2), frame_to([0xFF; 6], 3)];
    let inputs = frames.iter().flat_map(|frame| Input::frame(frame));
    let run = linked(&mut firmware, LinkMode::Full100, inputs).without_complaint();
    assert_eq!(run.records[..3], [68 << 16 | 3 << 8, 1, 0], "with its CRC; the third was missed");
    assert_eq!([run.records[3] & OWN, run.records[4] & OWN], [OWN, 0]);
    let padded = [&frames[1][..14], &[0; 46]].concat();
    assert_eq!(run.times(|signal| *signal == Signal::Frame(padded.clone())).len(), 1);
}

#[test]
fn a_flood_comes_at_the_full_rate_of_the_wire() {
    let mut firmware = ready();
    start(sleep_until_linked(&mut firmware), Rings::USUAL, FULL_100).spin(200 * CYCLES_PER_US);
    firmware.read(MISSED).spin(2000 * CYCLES_PER_US).record(MISSED);
    let run = linked(&mut firmware, LinkMode::Full100, Input::flood(&[0xFF; 60]));
    // 148,810 a second.
    assert!(matches!(run.without_complaint().records[..], [297 | 298]));
}

#[test]
fn a_controller_set_up_wrongly() {
    type Mistake = fn(&mut Firmware) -> &mut Firmware;
    let mistakes: [(Mistake, _); _] = [
        (|it| it.write("SYSCFG.PMC", ""), "after the Ethernet controller had its clock"),
        (|it| it.set("RCC.AHB1ENR", "ETHRXEN=0").set(DMABMR, "SR"), "its reset cannot end"),
        (|it| it.set(DMABMR, "SR").set(MACCR, "FES"), "before the reset had ended"),
        (|it| it.set(MACCR, "FES").set(MACCR, "DM"), "twice within four of the wire's clocks"),
        (|it| it.write(MIIAR, "MB CR=0"), "MDC runs above 2.5 MHz"),
        (|it| it.write(MIIAR, "MB CR=4").read(MIIDR), "read while MB was set"),
        (|it| it.write(DMAOMR, "SR"), "its FIFOs can corrupt frames"),
        (|it| it.set("GPIOG.OSPEEDR", "OSPEEDR[11]=1").set(MACCR, "TE"), "PG11 is too slow"),
        (|it| it.set("GPIOC.MODER", "MODER[4]=0").set(MACCR, "RE"), "no pin carries RXD0"),
        (|it| it.write("ETH.ethernet_dma.DMAIER", "RIE"), "its interrupt is not modelled"),
        (|it| start(it, Rings(KERNEL_RAM.start), FULL_100), "0x10000010 is not in SRAM"),
        (|it| start(it, Rings::USUAL, "").put("ETH.ethernet_dma.DMATDLAR", 0), "DMA was running"),
        (
            |it| {
                it.put(MIIDR, 0x8000).write(MIIAR, "MB MW CR=4").wait_until_clear(MIIAR, "MB");
                it.put(MIIDR, 0x1200).write(MIIAR, "MB MW CR=4").wait_until_clear(MIIAR, "MB")
            },
            "LAN8742A: a register was written during its reset",
        ),
    ];
    for (mistake, complaint) in mistakes {
        Run::of(mistake(&mut ready()), &[]).complains_only(complaint);
    }
}

#[test]
fn a_speed_or_a_duplex_that_is_not_the_phys() {
    for mode in ["FES", "DM"] {
        let mut firmware = ready();
        send(start(sleep_until_linked(&mut firmware), Rings::USUAL, mode), Rings::USUAL, 60);
        let run = linked(&mut firmware, LinkMode::Full100, [].into_iter());
        run.complains_only("not what the PHY has negotiated");
        assert_eq!(run.times(|signal| matches!(signal, Signal::Frame(_))).len(), 0);
    }
}

#[test]
fn only_long_bursts_in_the_scans_own_sram_make_a_word_late() {
    let beside_the_scan = Rings(DMA_RAM.start + 4096);
    for (rings, burst_words, is_late) in
        [(beside_the_scan, 32, true), (beside_the_scan, 4, false), (Rings::USUAL, 32, false)]
    {
        let mut firmware = scanning(|firmware| {
            sleep_until_linked(reset(connect(firmware)));
            start(firmware.write(DMABMR, &format!("PBL={burst_words}")), rings, FULL_100);
            // Sixteen cycles a word, as at the panel's default clock.
            firmware.put("TIM8.ARR", 15).put("TIM8.CCR[0]", 8).put("TIM8.CNT", 8)
        });
        let run = linked(&mut firmware, LinkMode::Full100, Input::flood(&[0xFF; 1514]));
        if is_late {
            run.complains_only("Ethernet's bursts in the same SRAM");
        } else {
            run.without_complaint();
        }
    }
}
