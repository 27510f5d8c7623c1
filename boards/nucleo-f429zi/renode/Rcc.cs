// The clock tree: Renode's registers, the rates that they give, and the datasheet's limits on those.

using Antmicro.Renode.Peripherals.Miscellaneous;

namespace Tockade;

public sealed class Rcc(Chip chip) : Peripheral(chip, "RCC", null)
{
    const long Cr = 0x00, PllCfgr = 0x04, Cfgr = 0x08, Resets = 0x10, Enables = 0x30, SleepEnables = 0x50;
    const long Bdcr = 0x70, Csr = 0x74;
    const int HseOn = 16, HseReady = 17, HseByp = 18, PllOn = 24, CcmEnable = 20, Rmvf = 24;
    const uint BorFlag = 1 << 25, PinFlag = 1 << 26, PorFlag = 1 << 27, SoftwareFlag = 1 << 28, WatchdogFlag = 1 << 29;
    const long Megahertz = 1_000_000, InternalHz = 16 * Megahertz;

    /// Five wait states on every instruction, as with no flash accelerator.
    const int SlowInstructionCycles = 6;

    static readonly int[] AhbShifts = [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 6, 7, 8, 9];
    static readonly int[] ApbShifts = [0, 0, 0, 0, 1, 2, 3, 4];

    readonly STM32F4_RCC registers = new(chip.Machine, rtcPeripheral: null);
    readonly uint[] enabled = new uint[6];
    uint bypass, resetFlags;
    int apb1Shift, apb2Shift;

    public long CoreHz { get; private set; } = InternalHz;

    /// The PLL's Q output, which runs the RNG. Zero while the PLL is off.
    public long PllQHz { get; private set; }

    public bool LsiOn { get; private set; }

    public bool Enabled(Gate gate) => enabled[(int)gate.Bus / 4].Bit(gate.Bit);

    /// One period of a bus's clock, in ticks.
    public long Cycle(Bus bus) => (Timeline.Second / CoreHz) << Shift(bus);

    /// Timers run at twice the rate of a bus that is divided down.
    public long TimerCycle(Bus bus) => Shift(bus) == 0 ? Cycle(bus) : Cycle(bus) / 2;

    public void NotePowerOn() => resetFlags = BorFlag | PinFlag | PorFlag;

    /// Every reset pulls the pin low. The flags add up until RMVF.
    public void NoteReset(ResetCause cause) => resetFlags |= PinFlag | cause switch
    {
        ResetCause.Requested => SoftwareFlag,
        ResetCause.Watchdog => WatchdogFlag,
        ResetCause.BrownOut => BorFlag,
        _ => 0,
    };

    public override void Reset()
    {
        registers.Reset();
        registers.WriteDoubleWord(Enables, 1 << CcmEnable);
        (bypass, LsiOn) = (0, false);
        Derive();
    }

    protected override uint Read(long offset) => offset switch
    {
        Bdcr => Chip.Rtc.Control,
        Csr => resetFlags | (LsiOn ? 3u : 0),
        Cr when Chip.Defect == Defect.NoClockInput => (registers.ReadDoubleWord(Cr) & ~(1u << HseReady)) | bypass,
        Cr => registers.ReadDoubleWord(Cr) | bypass,
        _ => Known(offset) ? registers.ReadDoubleWord(offset) : UnknownRegister(offset),
    };

    protected override void Write(long offset, uint value)
    {
        if (offset == Bdcr)
        {
            Chip.Rtc.WriteControl(value);
            return;
        }
        if (!Known(offset))
        {
            UnknownRegister(offset);
            return;
        }
        var control = registers.ReadDoubleWord(Cr);
        if (offset == PllCfgr && control.Bit(PllOn))
        {
            Chip.Complain("RCC: PLLCFGR was written while the PLL was on");
            return;
        }
        Chip.CatchUpAll();
        if (offset == Csr)
        {
            var clears = value.Bit(Rmvf) && Chip.Defect != Defect.StuckResetFlags;
            (resetFlags, LsiOn) = (clears ? 0 : resetFlags, value.Bit(0));
        }
        if (offset == Cr)
        {
            bypass = control.Bit(HseOn) ? bypass : value & (1 << HseByp);
            value &= ~(1u << HseByp);
        }
        registers.WriteDoubleWord(offset, value);
        Derive();
        foreach (var peripheral in Chip.Peripherals)
        {
            if (peripheral.Gate is { } gate && offset == Resets + (long)gate.Bus && value.Bit(gate.Bit))
            {
                peripheral.Reset();
            }
        }
        Chip.ReplanAll();
    }

    static bool Known(long offset) => offset is Cr or PllCfgr or Cfgr or (>= Resets and < SleepEnables) or Csr;

    int Shift(Bus bus) => bus switch
    {
        Bus.Apb1 => apb1Shift,
        Bus.Apb2 => apb2Shift,
        _ => 0,
    };

    void Derive()
    {
        foreach (var bus in (IEnumerable<Bus>)[Bus.Ahb1, Bus.Ahb2, Bus.Ahb3, Bus.Apb1, Bus.Apb2])
        {
            enabled[(int)bus / 4] = registers.ReadDoubleWord(Enables + (long)bus);
        }
        var (control, config) = (registers.ReadDoubleWord(Cr), registers.ReadDoubleWord(Cfgr));
        var externalHz = control.Bit(HseOn) && Chip.Defect != Defect.NoClockInput ? Platform.ExternalClockHz : 0;
        (var pllHz, PllQHz) = control.Bit(PllOn) ? PllOutputs(externalHz) : (0, 0);
        var systemHz = config.Field(0, 2) switch
        {
            0 => InternalHz,
            1 => externalHz,
            _ => pllHz,
        };
        CoreHz = (systemHz == 0 ? InternalHz : systemHz) >> AhbShifts[config.Field(4, 4)];
        (apb1Shift, apb2Shift) = (ApbShifts[config.Field(10, 3)], ApbShifts[config.Field(13, 3)]);
        Chip.Time.SetCycle(Cycle(Bus.Ahb1) * (Chip.Defect == Defect.Slow ? SlowInstructionCycles : 1));

        Require(externalHz == 0 || bypass != 0, "HSE is on without HSEBYP, and the board has no crystal");
        Require(systemHz != 0, "the system clock was switched to a source that is not running");
        Require(CoreHz <= 168 * Megahertz, "the core runs above 168 MHz");
        Require(CoreHz >> apb1Shift <= 42 * Megahertz, "APB1 runs above 42 MHz");
        Require(CoreHz >> apb2Shift <= 84 * Megahertz, "APB2 runs above 84 MHz");
        Require(Enabled(new(Bus.Ahb1, CcmEnable)), "the core-coupled RAM's clock was turned off");
    }

    (long P, long Q) PllOutputs(long externalHz)
    {
        var config = registers.ReadDoubleWord(PllCfgr);
        var (m, n, p, q) = (config.Field(0, 6), config.Field(6, 9), (config.Field(16, 2) * 2) + 2, config.Field(24, 4));
        var sourceHz = config.Bit(22) ? externalHz : InternalHz;
        var locks = m >= 2 && q >= 2
            && sourceHz / m is >= 1 * Megahertz and <= 2 * Megahertz
            && sourceHz * n / m is >= 100 * Megahertz and <= 432 * Megahertz;
        Require(locks, "the PLL cannot lock: it needs 1 to 2 MHz in, and 100 to 432 MHz at the VCO");
        return locks ? (sourceHz * n / m / p, sourceHz * n / m / q) : (0, 0);
    }

    void Require(bool holds, string otherwise)
    {
        if (!holds)
        {
            Chip.Complain($"RCC: {otherwise}");
        }
    }
}

/// Renode's own model, behind a clock gate.
public sealed class PowerControl(Chip chip, Gate gate) : Peripheral(chip, "PWR", gate)
{
    const long Cr = 0x00, Csr = 0x04;
    const uint SupplyIsLow = 1 << 2;
    const int Dbp = 8;

    readonly STM32_PWR registers = new(chip.Machine);

    public bool BackupIsWritable => registers.ReadDoubleWord(Cr).Bit(Dbp);

    public override void Reset() => registers.Reset();

    protected override uint Read(long offset) =>
        registers.ReadDoubleWord(offset) | (offset == Csr && Chip.Defect == Defect.LowSupply ? SupplyIsLow : 0);

    protected override void Write(long offset, uint value) => registers.WriteDoubleWord(offset, value);
}
