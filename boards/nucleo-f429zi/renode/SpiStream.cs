// A DMA stream that feeds an SPI master from memory.

namespace Tockade;

/// The master takes each byte as it has room for it.
public sealed class SpiStream : DmaStream
{
    /// Bytes from successive addresses to a peripheral, once, with no interrupt.
    const uint Checked = ShapeMask | InterruptEnables | (1 << Circ), BytesOut = 0x0440;

    readonly Spi spi;

    public SpiStream(StreamPlace place, Spi spi) : base(place)
    {
        this.spi = spi;
        spi.Feeders.Add(this);
    }

    /// The bytes that it stands ready to give.
    public int Remaining => Enabled && Clocked ? Count : 0;

    public byte? Take()
    {
        var next = new Region(Buffer + (uint)(Length - Count), 1);
        if (!Reaches(next))
        {
            return null;
        }
        Moved(1);
        return Chip.Memory[next][0];
    }

    public override void CatchUp() => spi.CatchUp();

    public override void Replan() => spi.Replan();

    public override void Cut(GpioPort port) => spi.Flush(Chip.Time.Now);

    protected override string? Refusal() => (Control & Checked) == BytesOut && Direct && Destination == spi.DataAddress
        ? null
        : $"only bytes from memory to {spi.Name}'s DR, once, in direct mode and with no interrupt, are modelled";
}
