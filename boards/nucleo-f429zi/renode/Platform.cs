// The Nucleo-F429ZI's platform: what sits at each address, and how the parts are wired together.

using Antmicro.Renode.Core;

namespace Tockade;

public static class Platform
{
    /// The ST-LINK's clock output, into PH0. The board has no crystal there.
    public const long ExternalClockHz = 8_000_000;

    public static readonly Region Flash = new(0x0800_0000, 2048 * 1024);
    public static readonly Region FlashBank2 = new(0x0810_0000, 1024 * 1024);
    public static readonly Region Ccm = new(0x1000_0000, 64 * 1024);
    public static readonly Region Sram = new(0x2000_0000, 192 * 1024);
    public static readonly Region FmcBus = new(0x6000_0000, 0x1000_0000);
    public static readonly Region SystemControl = new(0xE000_E000, 0x1000);

    /// Where the ST-LINK's serial port sends, always at the one rate.
    public static readonly Pin ConsoleRx = Pin.Named("PD9");

    /// Reserved on silicon. Takes the exception frames that the MPU would have refused.
    public static readonly Region Sink = new(0x3000_0000, 0x400);

    /// Any other address draws a complaint.
    public static IEnumerable<(Region, Peripheral)> Peripherals(Chip chip)
    {
        static Region At(uint address, uint size = 0x400) => new(address, size);

        Timer General(string name, int bit, int bits, GPIO irq, string[] pins) =>
            new(chip, name, new(Bus.Apb1, bit), bits, irq, irq, function: 2, pins);

        Usart Serial(string name, Gate gate, int irq, int function, string tx, string rx) =>
            new(chip, name, gate, irq, function, tx, rx);

        var tim1 = new Timer(chip, "TIM1", new(Bus.Apb2, 0), bits: 16, chip.Irq(25), chip.Irq(27),
            function: 1, ["PA8 PE9", "PA9 PE11", "PA10 PE13", "PA11 PE14"])
        { Advanced = true };
        var tim8 = new Timer(chip, "TIM8", new(Bus.Apb2, 1), bits: 16, chip.Irq(44), chip.Irq(46),
            function: 3, ["PC6", "PC7", "PC8", "PC9"])
        { Advanced = true };
        var spi2 = new Spi(chip, "SPI2", new(Bus.Apb1, 14), 0x4000_3800, function: 5,
            "PB10 PB13 PD3", "PB15 PC3", "PB14 PC2");
        var spi3 = new Spi(chip, "SPI3", new(Bus.Apb1, 15), 0x4000_3C00, function: 6,
            "PB3 PC10", "PB5 PC12 PD6/5", "PB4 PC11");
        var fmc = new Fmc(chip, new(Bus.Ahb3, 0));
        var adcCommon = new AdcCommon(chip);

        yield return (At(0x1FFF_7A10, 12), new UniqueId(chip));
        yield return (At(0x4000_0000), General("TIM2", bit: 0, bits: 32, chip.Irq(28), []));
        yield return (At(0x4000_0400), General("TIM3", bit: 1, bits: 16, chip.Irq(29),
            ["PA6 PB4 PC6", "PA7 PB5 PC7", "PB0 PC8", "PB1 PC9"]));
        yield return (At(0x4000_0800), General("TIM4", bit: 2, bits: 16, chip.Irq(30),
            ["PB6 PD12", "PB7 PD13", "PB8 PD14", "PB9 PD15"]));
        yield return (At(0x4000_2800), new Rtc(chip));
        yield return (At(0x4000_3000), new Watchdog(chip));
        yield return (At(0x4000_3800), spi2);
        yield return (At(0x4000_3C00), spi3);
        yield return (At(0x4000_4400), Serial("USART2", new(Bus.Apb1, 17), 38, 7, "PA2 PD5", "PA3 PD6"));
        yield return (At(0x4000_4800), Serial("USART3", new(Bus.Apb1, 18), 39, 7, "PD8 PB10 PC10", "PD9 PB11 PC11"));
        yield return (At(0x4000_4C00), Serial("UART4", new(Bus.Apb1, 19), 52, 8, "PA0 PC10", "PA1 PC11"));
        yield return (At(0x4000_5000), Serial("UART5", new(Bus.Apb1, 20), 53, 8, "PC12", "PD2"));
        yield return (At(0x4000_5400), new I2c(chip, "I2C1", new(Bus.Apb1, 21), firstIrq: 31, "PB6 PB8", "PB7 PB9"));
        yield return (At(0x4000_5800), new I2c(chip, "I2C2", new(Bus.Apb1, 22), firstIrq: 33, "PB10 PF1", "PB11 PF0"));
        yield return (At(0x4000_7000), new PowerControl(chip, new(Bus.Apb1, 28)));
        yield return (At(0x4000_7800), Serial("UART7", new(Bus.Apb1, 30), 82, 8, "PE8 PF7", "PE7 PF6"));
        yield return (At(0x4001_0000), tim1);
        yield return (At(0x4001_0400), tim8);
        yield return (At(0x4001_1400), Serial("USART6", new(Bus.Apb2, 5), 71, 8, "PC6 PG14", "PC7 PG9"));
        yield return (At(0x4001_2000, 0x100), new Adc(chip, "ADC1", new(Bus.Apb2, 8), adcCommon,
            "PA0 PA1 PA2 PA3 PA4 PA5 PA6 PA7 PB0 PB1 PC0 PC1 PC2 PC3 PC4 PC5"));
        yield return (At(0x4001_2200, 0x100), new Adc(chip, "ADC3", new(Bus.Apb2, 10), adcCommon,
            "PA0 PA1 PA2 PA3 PF6 PF7 PF8 PF9 PF10 PF3 PC0 PC1 PC2 PC3 PF4 PF5"));
        yield return (At(0x4001_2300, 0x100), adcCommon);
        yield return (At(0x4001_3800), new SystemConfiguration(chip, new(Bus.Apb2, 14)));
        for (var port = 0; port < GpioPort.Count; port++)
        {
            yield return (At(GpioPort.AddressOf(port)), chip.Ports[port]);
        }
        yield return (At(0x4002_3800), chip.Rcc);
        yield return (At(0x4002_3C00), new FlashInterface(chip, irq: 4));
        yield return (At(0x4002_6000), new Dma(chip, "DMA1", new(Bus.Ahb1, 21), [11, 12, 13, 14, 15, 16, 17, 47],
        [
            new(Stream: 4, Channel: 0, spi2), new(Stream: 3, Channel: 0, spi2, Receives: true),
            new(Stream: 5, Channel: 0, spi3), new(Stream: 0, Channel: 0, spi3, Receives: true),
            new(Stream: 7, Channel: 0, spi3), new(Stream: 2, Channel: 0, spi3, Receives: true),
        ]));
        yield return (At(0x4002_6400), new Dma(chip, "DMA2", new(Bus.Ahb1, 22), [56, 57, 58, 59, 60, 68, 69, 70],
        [
            // A scan comes before its address stream, because it serves that stream as it catches up.
            new(Stream: 2, Channel: 7, tim8), new(Stream: 1, Channel: 7, tim8, OnUpdate: true),
            new(Stream: 3, Channel: 6, tim1), new(Stream: 5, Channel: 6, tim1, OnUpdate: true),
            new(Stream: 0, Channel: null, fmc),
        ]));
        yield return (At(0x4002_8000, 0x1400), new Ethernet(chip, new(Bus.Ahb1, 25)));
        yield return (At(0x5006_0800), new Rng(chip, new(Bus.Ahb2, 6)));
        yield return (At(0xA000_0000), fmc);
        yield return (At(0xE004_2000), new DebugSupport(chip));
    }
}
