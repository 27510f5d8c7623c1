// Written by `tockade` from an exhibit's file.

use {crate::board::Board, tockade_capsules_extra as capsules, tockade_stm32f4 as chip};

pub const DEVICE_CAPSULES: usize = 9;

pub fn run(pins: chip::gpio::Pins) -> ! {
    let mut board = Board::start([pins.pb10, pins.pb11], [pins.pb0, pins.pb7, pins.pb14], pins.pc13);
    let xbee_0 = board.xbee(chip::usart::Uart::Usart6, pins.pg14, pins.pg9, board.settings(0));
    let pad_2 = capsules::nes_pad::NesPad::default();
    let mut nes_pad_2 =
        capsules::nes_pad::NesReader::new(&pad_2, chip::shift::ShiftRegister::new(pins.pf0, pins.pf1, pins.pf2));
    let mut canvas = [0; 3072];
    let mut nt35510_3 = board.nt35510(
        [
            pins.pd14, pins.pd15, pins.pd0, pins.pd1, pins.pe7, pins.pe8,
            pins.pe9, pins.pe10, pins.pe11, pins.pe12, pins.pe13, pins.pe14,
            pins.pe15, pins.pd8, pins.pd9, pins.pd10, pins.pd4, pins.pd5,
        ],
        (pins.pg12, 4),
        (pins.pf12, 6),
        pins.pg2,
        pins.pg3,
        &mut canvas,
    );
    let mut buzzer_4 =
        capsules::buzzer::Buzzer::new(chip::pwm::TonePin::new(pins.pd13, chip::pwm::PwmTimer::Tim4, 2));
    let mut serial_5 =
        board.serial(chip::usart::Uart::Usart2, pins.pa3, board.settings(5));
    let mut sd_card_6 =
        board.sd_card(chip::spi::SpiUnit::Spi3, [pins.pc10, pins.pc11, pins.pc12], pins.pd2);
    let mut vs1053_7 = board.vs1053(
        chip::spi::SpiUnit::Spi2,
        [pins.pd3, pins.pc2, pins.pc3],
        [pins.pf3, pins.pf4, pins.pf5, pins.pf10],
        board.settings(7),
    );
    let i2c_8 = chip::i2c::I2cBus::new(chip::i2c::I2cUnit::I2c1, pins.pb8, pins.pb9);
    let radio_pad_1 = capsules::radio_pads::RadioPad::stream();
    let mut ds3231_9 = board.ds3231(&i2c_8);
    board.run(
        &[],
        &[],
        [
            &mut capsules::radio_pads::StreamPad::new(xbee_0, &radio_pad_1),
            &mut capsules::gamepad::Gamepads::new(&[&radio_pad_1, &pad_2]),
            &mut nes_pad_2,
            &mut nt35510_3,
            &mut buzzer_4,
            &mut serial_5,
            &mut sd_card_6,
            &mut vs1053_7,
            &mut ds3231_9,
        ],
    )
}

// Each device fits the RAM that `tockade check` allowed for it.
const _: () = {
    assert!(size_of::<(capsules::gamepad::Gamepads<1>, capsules::nes_pad::NesPad, &dyn Send, capsules::nes_pad::NesReader<chip::shift::ShiftRegister>)>() + size_of::<&dyn Send>() <= 576);
    assert!(size_of::<(capsules::gamepad::Gamepads<1>, capsules::radio_pads::RadioPad)>() + size_of::<&dyn Send>() <= 208);
    assert!(size_of::<capsules::buzzer::Buzzer<chip::pwm::TonePin>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::ds3231::Ds3231<chip::i2c::I2cAddress>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::nt35510::Nt35510<chip::fmc::Fmc, chip::gpio::Output>>() + size_of::<&dyn Send>() + 12288 <= 14336);
    assert!(size_of::<capsules::sd_card::SdCard<chip::spi::DuplexSpi, chip::gpio::Output>>() + size_of::<&dyn Send>() <= 768);
    assert!(size_of::<capsules::serial::SerialPort<chip::usart::Usart>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::vs1053::Vs1053<chip::spi::DuplexSpi, chip::gpio::Input, chip::gpio::Output>>() + size_of::<&dyn Send>() <= 224);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio::Radio<chip::usart::Usart>>() <= 3712);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio_pads::PolledPads<chip::usart::Usart>>() <= 3712);
    assert!(size_of::<capsules::xbee::Xbee<chip::usart::Usart>>() + size_of::<&dyn Send>() + size_of::<capsules::radio_pads::StreamPad<chip::usart::Usart>>() <= 3712);
    assert!(size_of::<chip::i2c::I2cBus>() + size_of::<&dyn Send>() <= 16);
};
