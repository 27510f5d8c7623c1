//! Constructors for the devices that take more than one expression to set up: those that need DMA
//! RAM, pins set to safe levels in order, or the short watchdog timeout. The wiring makes the rest.

use tockade_abi::map::DMA_RAM;
use tockade_abi::panel::Panel;
use tockade_abi::settings;
use tockade_capsules_core::Switch;
use tockade_capsules_extra::ds3231::{self, Ds3231};
use tockade_capsules_extra::ethernet::{self, Ethernet};
use tockade_capsules_extra::ht16k33::Ht16k33;
use tockade_capsules_extra::ibutton::{self, IButton};
use tockade_capsules_extra::matrix::{Matrix, Tuner};
use tockade_capsules_extra::max7219::{self, Max7219};
use tockade_capsules_extra::mma8452q::Mma8452q;
use tockade_capsules_extra::mp3::Mp3;
use tockade_capsules_extra::nt35510::{self, Nt35510};
use tockade_capsules_extra::output::Output;
use tockade_capsules_extra::pwm::PwmOutput;
use tockade_capsules_extra::sd_card::{self, SdCard};
use tockade_capsules_extra::serial::SerialPort;
use tockade_capsules_extra::vs1053::{self, Vs1053};
use tockade_capsules_extra::ws2812::{self, Ws2812};
use tockade_capsules_extra::xbee::Xbee;
use tockade_hil::ScanMemory;
use tockade_stm32f4::ethernet::Mac;
use tockade_stm32f4::fmc::Fmc;
use tockade_stm32f4::gpio::{self, Input, Pin, Pull, Speed};
use tockade_stm32f4::i2c::{I2cAddress, I2cBus};
use tockade_stm32f4::identity;
use tockade_stm32f4::pwm::{PwmPin, PwmTimer};
use tockade_stm32f4::scan::{Pacer, Scan};
use tockade_stm32f4::spi::{DuplexSpi, Spi, SpiUnit};
use tockade_stm32f4::usart::{Buffers, Uart, Usart};
use zerocopy::{FromBytes, IntoBytes, TryFromBytes};

use super::{Board, switch};

/// The Nucleo's LAN8742A has its address pin tied low.
const PHY_ADDRESS: u8 = 0;
const MP3_BAUD: u32 = 9600;
/// 186 ms at a CD's rate, which outlasts an SD card's longest pause.
const VS1053_BACKLOG_BYTES: usize = 32 * 1024;

/// The bytes that a serial port can queue, to send and then to receive.
type QueueBytes = [usize; 2];
const XBEE_QUEUES: QueueBytes = [256, 1024];
const MP3_QUEUES: QueueBytes = [128, 128];
/// A read of a key is 72 bytes each way.
const IBUTTON_QUEUES: QueueBytes = [128, 128];
const SERIAL_QUEUES: QueueBytes = [0, 512];

// DMA RAM holds the largest buffers of any node. `tockade check` allows a node one screen and one
// of each other kind here, and refuses a VS1053 beside a panel.
const _: () = {
    use settings::{Max7219, Ws2812};

    let tft = (nt35510::BUFFER_PIXELS + nt35510::COPY_PIXELS) * size_of::<u16>();
    let modules = max7219::buffer_bytes(Max7219 { modules: Max7219::MAX_MODULES, brightness: 0 });
    let decoder = vs1053::CHUNK_BYTES + VS1053_BACKLOG_BYTES;
    let strip = ws2812::buffer_bytes(Ws2812 { leds: Ws2812::MAX_LEDS, limit_ma: 0 });
    let mut others = strip.next_multiple_of(4) + sd_card::BUFFER_BYTES.next_multiple_of(4);
    let mut ports: &[QueueBytes] = &[XBEE_QUEUES, MP3_QUEUES, IBUTTON_QUEUES, SERIAL_QUEUES];
    while let [[to_send, received], rest @ ..] = ports {
        (others, ports) = (others + *to_send + *received, rest);
    }
    assert!(ScanMemory::BYTES + others <= DMA_RAM.len as usize);
    assert!(tft + modules.next_multiple_of(4) + decoder + others <= DMA_RAM.len as usize);
};

#[allow(dead_code, clippy::unused_self, reason = "an exhibit's wiring calls those that it needs")]
impl Board {
    pub fn settings<T: TryFromBytes>(&self, device: usize) -> T {
        self.manifest.settings(device).expect("the manifest was written with this kernel")
    }

    /// `bus` ends with OE.
    pub fn hub75<'a>(
        &mut self,
        [others @ .., oe]: [Pin; 13],
        clock: Pin,
        pacer: Pacer,
        canvas: &'a mut [u32],
        settings: Panel,
    ) -> Matrix<'a, Scan> {
        // Blank the panel first, since its latches hold random data at power-up.
        let oe = oe.into_output(true, Speed::UpTo25Mhz);
        for pin in others {
            pin.into_output(false, Speed::UpTo25Mhz);
        }
        let memory = ScanMemory::divide(self.take_dma_ram(ScanMemory::BYTES), settings.is_wide());
        let tuner =
            &*cortex_m::singleton!(: Tuner = Tuner::new(settings)).expect("there is one panel");
        self.device_command = Some(tuner);
        Matrix::new(Scan::new(&oe, clock, pacer, settings.clock_hz, memory), canvas, tuner)
    }

    pub fn button(&self, pin: Pin, settings: settings::Button) -> Switch<Input> {
        switch(pin, settings)
    }

    pub fn xbee(&mut self, uart: Uart, tx: Pin, rx: Pin, settings: settings::Xbee) -> Xbee<Usart> {
        Xbee::new(Usart::new(uart, tx, rx, settings.baud, self.take_queues(XBEE_QUEUES)), settings)
    }

    pub fn mp3(&mut self, uart: Uart, tx: Pin, rx: Pin, settings: settings::Mp3) -> Mp3<Usart> {
        Mp3::new(Usart::new(uart, tx, rx, MP3_BAUD, self.take_queues(MP3_QUEUES)), settings)
    }

    pub fn mma8452q(&self, bus: &I2cBus, settings: settings::Mma8452q) -> Mma8452q<I2cAddress> {
        Mma8452q::new(bus.device(settings.address))
    }

    pub fn ht16k33(&self, bus: &I2cBus, settings: settings::Ht16k33) -> Ht16k33<I2cAddress> {
        Ht16k33::new(bus.device(settings.address), settings)
    }

    pub fn ds3231(&self, bus: &I2cBus) -> Ds3231<I2cAddress> {
        Ds3231::new(bus.device(ds3231::ADDRESS))
    }

    pub fn pwm(
        &mut self,
        pin: Pin,
        timer: PwmTimer,
        channel: u8,
        hz: u32,
        settings: settings::Pwm,
    ) -> PwmOutput<PwmPin> {
        self.has_actuators = true;
        PwmOutput::new(PwmPin::new(pin, timer, channel, hz), settings)
    }

    pub fn output(&mut self, pin: Pin, settings: settings::Output) -> Output<gpio::Output> {
        // The output may switch a pump or a solenoid.
        self.has_actuators = true;
        Output::new(pin.into_output(!settings.active_high, Speed::UpTo2Mhz), settings)
    }

    pub fn max7219(
        &mut self,
        unit: SpiUnit,
        data: Pin,
        clock: Pin,
        load: Pin,
        settings: settings::Max7219,
    ) -> Max7219<Spi, gpio::Output> {
        // LOAD goes low first, since a rising edge would latch whatever the modules hold.
        let load = load.into_output(false, Speed::UpTo25Mhz);
        let buffer = self.take_dma_ram(max7219::buffer_bytes(settings));
        Max7219::new(Spi::new(unit, data, Some(clock), buffer), load, settings)
    }

    pub fn ws2812(&mut self, unit: SpiUnit, data: Pin, settings: settings::Ws2812) -> Ws2812<Spi> {
        let buffer = self.take_dma_ram(ws2812::buffer_bytes(settings));
        Ws2812::new(Spi::new(unit, data, None, buffer), settings)
    }

    pub fn ibutton(&mut self, uart: Uart, pin: Pin) -> IButton<Usart> {
        IButton::new(Usart::single_wire(
            uart,
            pin,
            ibutton::RESET_BAUD,
            self.take_queues(IBUTTON_QUEUES),
        ))
    }

    /// `select` comes with its bank's number, and `rs` with its address line's.
    pub fn nt35510<'a>(
        &mut self,
        bus: [Pin; 18],
        select: (Pin, u8),
        rs: (Pin, u8),
        reset: Pin,
        backlight: Pin,
        canvas: &'a mut [u32],
    ) -> Nt35510<'a, Fmc, gpio::Output> {
        let [reset, backlight] =
            [reset, backlight].map(|it| it.into_output(false, Speed::UpTo2Mhz));
        let bus = Fmc::new(bus, select, rs, self.take_dma_ram(nt35510::BUFFER_PIXELS));
        Nt35510::new(bus, reset, backlight, canvas, self.take_dma_ram(nt35510::COPY_PIXELS))
    }

    pub fn serial(&mut self, uart: Uart, rx: Pin, settings: settings::Serial) -> SerialPort<Usart> {
        SerialPort::new(Usart::receiver(uart, rx, settings.baud, self.take_queues(SERIAL_QUEUES)))
    }

    /// `bus` is SCK, MISO and MOSI.
    pub fn sd_card(
        &mut self,
        unit: SpiUnit,
        bus: [Pin; 3],
        select: Pin,
    ) -> SdCard<DuplexSpi, gpio::Output> {
        let select = select.into_output(true, Speed::UpTo25Mhz);
        SdCard::new(DuplexSpi::new(unit, bus, self.take_dma_ram(sd_card::BUFFER_BYTES)), select)
    }

    /// `bus` is SCK, MISO and MOSI.
    pub fn vs1053(
        &mut self,
        unit: SpiUnit,
        bus: [Pin; 3],
        [xcs, xdcs, dreq, reset]: [Pin; 4],
        settings: settings::Vs1053,
    ) -> Vs1053<'static, DuplexSpi, Input, gpio::Output> {
        let pins = vs1053::Pins {
            // Held in reset, the decoder is silent, even after a panic.
            reset: reset.into_output(false, Speed::UpTo2Mhz),
            xcs: xcs.into_output(true, Speed::UpTo25Mhz),
            xdcs: xdcs.into_output(true, Speed::UpTo25Mhz),
            dreq: dreq.into_input(Pull::Down),
        };
        let bus = DuplexSpi::new(unit, bus, self.take_dma_ram(vs1053::CHUNK_BYTES));
        let backlog = self.take_dma_ram(VS1053_BACKLOG_BYTES);
        Vs1053::new(bus, pins, backlog, settings)
    }

    pub fn ethernet(&mut self, pins: [Pin; 9]) -> Ethernet<Mac> {
        let mac = Mac::new(pins, PHY_ADDRESS, self.regions.take_ethernet_ram());
        Ethernet::new(mac, ethernet::mac_address(identity::unique_id()))
    }

    /// No DMA reads a serial port's queues, but the kernel's own RAM has no room for them.
    fn take_queues(&mut self, [to_send, received]: QueueBytes) -> Buffers {
        Buffers { to_send: self.take_dma_ram(to_send), received: self.take_dma_ram(received) }
    }

    /// The items start on a word, as DMA's widest reads need.
    fn take_dma_ram<T: FromBytes + IntoBytes>(&mut self, len: usize) -> &'static mut [T] {
        let words = (len * size_of::<T>()).div_ceil(4);
        let memory = self.regions.dma.split_off_mut(..words).map(IntoBytes::as_mut_bytes);
        let items = memory.and_then(|bytes| <[T]>::mut_from_prefix_with_elems(bytes, len).ok());
        items.expect("DMA RAM holds all that a node can have").0
    }
}
