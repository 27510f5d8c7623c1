// Written by `tockade` from an exhibit's file.

use {crate::board::Board, tockade_capsules_extra as capsules, tockade_stm32f4 as chip};

pub const DEVICE_CAPSULES: usize = 7;

pub fn run(pins: chip::gpio::Pins) -> ! {
    let mut board = Board::start([pins.pd8, pins.pd9], [pins.pb0, pins.pb7, pins.pb14], pins.pc13);
    let mut max7219_0 =
        board.max7219(chip::spi::SpiUnit::Spi2, pins.pb15, pins.pd3, pins.pd4, board.settings(0));
    let xbee_1 = board.xbee(chip::usart::Uart::Uart7, pins.pf7, pins.pe7, board.settings(1));
    let mut mp3_2 =
        board.mp3(chip::usart::Uart::Uart4, pins.pa0, pins.pc11, board.settings(2));
    let encoder_3 = capsules::encoder::Encoder::new(
        chip::quadrature::Quadrature::new([pins.pa6, pins.pb5], chip::pwm::PwmTimer::Tim3),
        board.settings(3),
    );
    let encoder_4 = capsules::encoder::Encoder::new(
        chip::quadrature::Quadrature::new([pins.pe9, pins.pe11], chip::pwm::PwmTimer::Tim1),
        board.settings(4),
    );
    let mut coin_6 =
        capsules::coin::CoinAcceptor::new(chip::gpio::Pin::into_input(pins.pf0, chip::gpio::Pull::Up), board.settings(6));
    let mut ethernet_7 =
        board.ethernet([pins.pa1, pins.pa2, pins.pc1, pins.pa7, pins.pc4, pins.pc5, pins.pg11, pins.pg13, pins.pb13]);
    let gamepad_5 = capsules::gamepad::WiredPad {
        x: Some(&encoder_4),
        y: None,
        a: None,
        b: None,
        start: None,
        settings: board.settings(5),
    };
    board.run(
        &[],
        &[],
        [
            &mut max7219_0,
            &mut capsules::radio::Radio::new(xbee_1),
            &mut mp3_2,
            &mut capsules::encoder::Encoders::new(&[&encoder_3, &encoder_4]),
            &mut capsules::gamepad::Gamepads::new(&[&gamepad_5]),
            &mut coin_6,
            &mut ethernet_7,
        ],
    )
}

// Each device fits the RAM that `tockade check` allowed for it.
const _: () = {
    assert!(size_of::<(capsules::encoder::Encoder<chip::quadrature::Quadrature>, capsules::encoder::Encoders<chip::quadrature::Quadrature>, &dyn Send)>() + size_of::<&dyn Send>() <= 80);
    assert!(size_of::<(capsules::gamepad::Gamepads<1>, capsules::gamepad::WiredPad)>() + size_of::<&dyn Send>() <= 208);
    assert!(size_of::<capsules::coin::CoinAcceptor<chip::gpio::Input>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::ethernet::Ethernet<chip::ethernet::Mac>>() + size_of::<&dyn Send>() <= 128);
    assert!(size_of::<capsules::max7219::Max7219<chip::spi::Spi, chip::gpio::Output>>() + size_of::<&dyn Send>() <= 1152);
    assert!(size_of::<capsules::mp3::Mp3<chip::usart::Usart>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio::Radio<chip::usart::Usart>>() <= 3712);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio_pads::PolledPads<chip::usart::Usart>>() <= 3712);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio_pads::StreamPad<chip::usart::Usart>>() <= 3712);
};
