// The Nucleo-F429ZI's platform: what sits at each address, and how the parts are wired together.

using System.Collections.Generic;

namespace Tockade;

public static class Platform
{
    /// The ST-LINK's clock output, into PH0. The board has no crystal there.
    public const long ExternalClockHz = 8_000_000;

    public static readonly Region Flash = new(0x0800_0000, 2048 * 1024);
    public static readonly Region Ccm = new(0x1000_0000, 64 * 1024);
    public static readonly Region Sram = new(0x2000_0000, 192 * 1024);
    public static readonly Region SystemControl = new(0xE000_E000, 0x1000);

    /// Reserved on silicon. Takes the exception frames that the MPU would have refused.
    public static readonly Region Sink = new(0x3000_0000, 0x400);

    /// Any other address draws a complaint.
    public static IEnumerable<(Region, Peripheral)> Peripherals(Chip chip)
    {
        static Region At(uint address, uint size = 0x400) => new(address, size);

        var tim1 = new Timer(chip, "TIM1", new(Bus.Apb2, 0), bits: 16, chip.Irq(25), chip.Irq(27))
        {
            Outputs = new(Function: 1, ["PA8 PE9", "PA9 PE11", "PA10 PE13", "PA11 PE14"]),
        };
        var tim8 = new Timer(chip, "TIM8", new(Bus.Apb2, 1), bits: 16, chip.Irq(44), chip.Irq(46))
        {
            Outputs = new(Function: 3, ["PC6", "PC7", "PC8", "PC9"]),
        };
        var tim2Irq = chip.Irq(28);
        var adcCommon = new AdcCommon(chip);

        yield return (At(0x4000_0000), new Timer(chip, "TIM2", new(Bus.Apb1, 0), bits: 32, tim2Irq, tim2Irq));
        yield return (At(0x4000_4800), new Usart(chip, 3, new(Bus.Apb1, 18), chip.Irq(39), function: 7, "PD8", "PD9"));
        yield return (At(0x4000_7000), new PowerControl(chip, new(Bus.Apb1, 28)));
        yield return (At(0x4001_0000), tim1);
        yield return (At(0x4001_0400), tim8);
        yield return (At(0x4001_2000, 0x100), new Adc(chip, "ADC1", new(Bus.Apb2, 8), adcCommon,
            "PA0 PA1 PA2 PA3 PA4 PA5 PA6 PA7 PB0 PB1 PC0 PC1 PC2 PC3 PC4 PC5"));
        yield return (At(0x4001_2200, 0x100), new Adc(chip, "ADC3", new(Bus.Apb2, 10), adcCommon,
            "PA0 PA1 PA2 PA3 PF6 PF7 PF8 PF9 PF10 PF3 PC0 PC1 PC2 PC3 PF4 PF5"));
        yield return (At(0x4001_2300, 0x100), adcCommon);
        for (var port = 0; port < GpioPort.Count; port++)
        {
            yield return (At(GpioPort.AddressOf(port)), chip.Ports[port]);
        }
        yield return (At(0x4002_3800), chip.Rcc);
        yield return (At(0x4002_3C00), new FlashInterface(chip));
        yield return (At(0x4002_6400), new Dma(chip, "DMA2", new(Bus.Ahb1, 22), [56, 57, 58, 59, 60, 68, 69, 70],
            [new(Stream: 1, Channel: 7, tim8), new(Stream: 5, Channel: 6, tim1)]));
        yield return (At(0x5006_0800), new Rng(chip, new(Bus.Ahb2, 6)));
    }
}
