// The backup domain: the 32,768 Hz crystal and the real-time clock's calendar, after RM0090 sections 6.3.20 and 26.

using System.Globalization;

namespace Tockade;

/// A reset leaves all of this running. The board has no battery, so a power cut clears it.
public sealed class Rtc(Chip chip) : Peripheral(chip, "RTC", null)
{
    const long Tr = 0x00, Dr = 0x04, Isr = 0x0C, Prer = 0x10, Wpr = 0x24, FirstBackup = 0x50, LastBackup = 0x9C;
    const int LseOn = 0, LseReady = 1, LseBypass = 2, RtcSel = 8, RtcEn = 15, DomainReset = 16;
    const int Inits = 4, Rsf = 5, InitF = 6, Init = 7;
    const uint SourceMask = 3u << RtcSel, LseSource = 1u << RtcSel, OneHertz = 0x007F_00FF, AlwaysWritable = 7;
    const uint FirstKey = 0xCA, SecondKey = 0x53;

    /// The datasheet's typical figure. It gives no maximum.
    const long CrystalStart = 2 * Timeline.Second;

    /// Two periods of the crystal, which is how long anything takes to cross between the two clocks.
    const long Crossing = 2 * Timeline.Second / 32_768;

    readonly uint[] backup = new uint[20];
    uint control, tr, dr, prescalers, lastKey;
    bool unlocked, initialising, synchronised;
    long crystalReadyAt, initialisingSince, unsynchronisedSince;

    /// The calendar held `tr` and `dr` at this time.
    long countedAt;

    bool CrystalRuns => control.Bit(LseOn) && Now >= crystalReadyAt && Chip.Defect != Defect.DeadCrystal;

    bool Ticks => CrystalRuns && control.Bit(RtcEn) && (control & SourceMask) == LseSource;

    bool HasStopped => initialising && Ticks && Now >= initialisingSince + Crossing;

    /// RCC_BDCR.
    public uint Control => control | (CrystalRuns ? 1u << LseReady : 0);

    public void ClearDomain()
    {
        Array.Clear(backup);
        (control, tr, dr, prescalers, lastKey) = (0, 0, 0x2101, OneHertz, 0);
        (unlocked, initialising, synchronised) = (false, false, false);
        (countedAt, unsynchronisedSince) = (Now, Now);
    }

    public void WriteControl(uint value)
    {
        if (!MayWrite("RCC_BDCR"))
        {
            return;
        }
        CatchUp();
        if (value.Bit(DomainReset))
        {
            ClearDomain();
            control = 1u << DomainReset;
            return;
        }
        var (source, wanted) = (control & SourceMask, value & SourceMask);
        Refuse(value & (1u << LseBypass), "a clock signal in place of the crystal");
        Refuse(wanted & ~LseSource, "a source other than the crystal");
        if (source != 0 && wanted != source)
        {
            Complain("its source can be changed only by a reset of the backup domain");
        }
        crystalReadyAt = control.Bit(LseOn) ? crystalReadyAt : Now + CrystalStart;
        control = (value & ((1u << LseOn) | (1u << RtcEn))) | (source != 0 ? source : wanted);
    }

    public override void Reset()
    {
        CatchUp();
        (initialising, synchronised, unsynchronisedSince) = (false, false, Now);
    }

    public override void CatchUp()
    {
        if (!Ticks || initialising)
        {
            (countedAt, unsynchronisedSince) = (Now, Now);
            return;
        }
        synchronised |= Now >= unsynchronisedSince + Crossing;
        var seconds = (Now - countedAt) / Timeline.Second;
        if (seconds > 0 && Calendar() is { } before)
        {
            var after = before.AddSeconds(seconds);
            var weekday = ((dr.Field(13, 3) - 1 + (uint)(after.Date - before.Date).Days) % 7) + 1;
            tr = (Bcd(after.Hour) << 16) | (Bcd(after.Minute) << 8) | Bcd(after.Second);
            dr = (Bcd(after.Year % 100) << 16) | (weekday << 13) | (Bcd(after.Month) << 8) | Bcd(after.Day);
            countedAt += seconds * Timeline.Second;
        }
    }

    protected override uint Read(long offset)
    {
        if (offset is Tr or Dr && !synchronised)
        {
            Complain("the calendar was read before RSF was set, when its copy is out of date");
        }
        return offset switch
        {
            Tr => tr,
            Dr => dr,
            Isr => AlwaysWritable | Flag(Inits, dr.Field(16, 8) != 0) | Flag(Rsf, synchronised)
                | Flag(InitF, HasStopped) | Flag(Init, initialising),
            Prer => prescalers,
            >= FirstBackup and <= LastBackup => backup[(offset - FirstBackup) / 4],
            _ => UnknownRegister(offset),
        };
    }

    protected override void Write(long offset, uint value)
    {
        if (!MayWrite("a register"))
        {
            return;
        }
        switch (offset)
        {
            case >= FirstBackup and <= LastBackup: backup[(offset - FirstBackup) / 4] = value; break;
            case Wpr: (unlocked, lastKey) = (lastKey == FirstKey && value == SecondKey, value); break;
            case Tr or Dr or Isr or Prer when !unlocked: Complain("a register was written without the keys"); break;
            case Tr or Dr or Prer when !HasStopped: Complain("the calendar was written before INITF was set"); break;
            case Tr: tr = value; break;
            case Dr: dr = value; break;
            case Prer: prescalers = value; break;
            case Isr: WriteStatus(value); break;
            default: UnknownRegister(offset); break;
        }
    }

    void WriteStatus(uint value)
    {
        if (initialising && !value.Bit(Init))
        {
            Refuse(prescalers ^ OneHertz, "a division that does not give 1 Hz");
            if (Calendar() is null)
            {
                Complain($"it was set to a time that does not exist: TR 0x{tr:x6}, DR 0x{dr:x6}");
            }
        }
        if (!value.Bit(Rsf) || value.Bit(Init))
        {
            (synchronised, unsynchronisedSince) = (false, Now);
        }
        (initialisingSince, initialising) = (initialising ? initialisingSince : Now, value.Bit(Init));
    }

    bool MayWrite(string what)
    {
        if (!Chip.PowerControl.BackupIsWritable)
        {
            Complain($"{what} was written while PWR_CR's DBP was clear");
        }
        return Chip.PowerControl.BackupIsWritable;
    }

    DateTime? Calendar()
    {
        var digits = $"20{dr & 0xFF_1F3F:x6}{tr:x6}";
        var exists = DateTime.TryParseExact(digits, "yyyyMMddHHmmss", CultureInfo.InvariantCulture, 0, out var time);
        return exists && dr.Field(13, 3) != 0 ? time : null;
    }

    static uint Bcd(int number) => (uint)((number / 10 * 16) + (number % 10));

    static uint Flag(int bit, bool isSet) => isSet ? 1u << bit : 0;
}
