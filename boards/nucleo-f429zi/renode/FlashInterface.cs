// The flash interface's wait states.

namespace Tockade;

public sealed class FlashInterface(Chip chip) : Peripheral(chip, "FLASH", null)
{
    const long Acr = 0x00;

    /// With a supply of 2.7 V or more.
    const long HzPerWaitState = 30_000_000;

    uint access;

    public override void Reset() => access = 0;

    public override void Replan()
    {
        var (hz, set) = (Chip.Rcc.CoreHz, access.Field(0, 4));
        var needed = (hz - 1) / HzPerWaitState;
        if (set < needed)
        {
            Chip.Complain($"FLASH: {hz / 1_000_000} MHz needs {needed} wait states, and {set} are set");
        }
    }

    protected override uint Read(long offset) => offset == Acr ? access : UnknownRegister(offset);

    protected override void Write(long offset, uint value)
    {
        if (offset == Acr)
        {
            access = value;
        }
        else
        {
            UnknownRegister(offset);
        }
    }
}
