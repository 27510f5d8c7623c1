// What can be wrong with one chip or board from the day that it is bought, and the chip's IDs.

namespace Tockade;

/// `Defect` in `signal.rs` describes each. A defect lasts through resets and power cuts.
public enum Defect
{
    None,
    OldRevision,
    OtherChip,
    NoBrownOutReset,
    LowSupply,
    NoClockInput,
    StuckResetFlags,
    DeadWatchdog,
    NoMpu,
    WornFlash,
    DeadRng,
    BiasedRng,
    PatternedRng,
    Slow,
    DeadCrystal,
}

/// The debug support's registers, of which only IDCODE is modelled (RM0090 section 38.6.1).
public sealed class DebugSupport(Chip chip) : Peripheral(chip, "DBGMCU", null)
{
    const uint Stm32F42x = 0x419, Stm32F40x = 0x413, Revision3 = 0x2001, RevisionY = 0x1003;

    public override void Reset() { }

    protected override uint Read(long offset) => (offset, Chip.Defect) switch
    {
        (0, Defect.OldRevision) => (RevisionY << 16) | Stm32F42x,
        (0, Defect.OtherChip) => (RevisionY << 16) | Stm32F40x,
        (0, _) => (Revision3 << 16) | Stm32F42x,
        _ => UnknownRegister(offset),
    };

    protected override void Write(long offset, uint value) => UnknownRegister(offset);
}

/// The chip's 96-bit unique id (RM0090 section 39.1). The last word is part of a lot number.
public sealed class UniqueId(Chip chip) : Peripheral(chip, "UID", null)
{
    public override void Reset() { }

    protected override uint Read(long offset) => offset switch
    {
        0 => Chip.UniqueId.Low,
        4 => Chip.UniqueId.Middle,
        _ => 0x3037_3533,
    };

    protected override void Write(long offset, uint value) => UnknownRegister(offset);
}
