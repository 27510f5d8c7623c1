// A DMA controller's shared registers, and the request lines into its streams.

namespace Tockade;

/// One of a timer's or an SPI's requests, and where the controller takes it in. A copy to the FMC
/// needs no request, and so has no channel.
public sealed record DmaRequest(
    int Stream, int? Channel, Peripheral Source, bool Receives = false, bool OnUpdate = false);

public sealed class Dma : Peripheral
{
    const long Lisr = 0x00, Hisr = 0x04, Lifcr = 0x08, Hifcr = 0x0C, FirstStream = 0x10, StreamBytes = 0x18;

    /// Where four streams' flags sit in one status register.
    static readonly int[] FlagShifts = [0, 6, 16, 22];

    readonly DmaStream[] streams;

    /// The few that can move, with one to stand for all that serve the same peripheral.
    readonly DmaStream[] paced;

    readonly ScanStream[] scans;

    public Dma(Chip chip, string name, Gate gate, int[] irqs, DmaRequest[] requests) : base(chip, name, gate)
    {
        streams = [.. irqs.Select((irq, at) =>
        {
            var request = requests.SingleOrDefault(line => line.Stream == at);
            var place = new StreamPlace(chip, this, $"{name} stream {at}", chip.Irq(irq), request?.Channel);
            return request?.Source switch
            {
                Timer timer when request.OnUpdate => new AddressStream(place, timer),
                Timer timer => new ScanStream(place, timer),
                Spi spi => new SpiStream(place, spi, request.Receives),
                Fmc fmc => new CopyStream(place, fmc),
                _ => new DmaStream(place),
            };
        })];
        paced = [.. requests.DistinctBy(line => (line.Source, line.OnUpdate)).Select(line => streams[line.Stream])];
        scans = [.. streams.OfType<ScanStream>()];
    }

    public override void Reset()
    {
        foreach (var stream in streams)
        {
            stream.Reset();
        }
    }

    public override void CatchUp()
    {
        foreach (var stream in paced)
        {
            stream.CatchUp();
        }
    }

    public override void Replan()
    {
        foreach (var stream in paced)
        {
            stream.Replan();
        }
    }

    /// The core has begun an access to a peripheral on this bus.
    public void ShareBus(Bus bus)
    {
        foreach (var scan in scans)
        {
            scan.ShareBus(bus);
        }
    }

    /// Another master has begun a burst of so many words, at this address in SRAM.
    public void ShareRam(uint address, uint words)
    {
        foreach (var scan in scans)
        {
            scan.ShareRam(address, words);
        }
    }

    /// Reports what has gone out so far, because something else is about to change a port.
    public void Cut(GpioPort port)
    {
        foreach (var stream in paced)
        {
            stream.Cut(port);
        }
    }

    protected override uint Read(long offset)
    {
        if (offset >= FirstStream)
        {
            return StreamAt(offset)?.Read((offset - FirstStream) % StreamBytes) ?? UnknownRegister(offset);
        }
        var flags = 0u;
        for (var place = 0; offset is Lisr or Hisr && place < 4; place++)
        {
            flags |= streams[(offset == Hisr ? 4 : 0) + place].Flags << FlagShifts[place];
        }
        return flags;
    }

    protected override void Write(long offset, uint value)
    {
        if (offset < FirstStream)
        {
            for (var place = 0; offset is Lifcr or Hifcr && place < 4; place++)
            {
                streams[(offset == Hifcr ? 4 : 0) + place].Flags &= ~value.Field(FlagShifts[place], 6);
            }
        }
        else if (StreamAt(offset) is { } stream)
        {
            stream.Write((offset - FirstStream) % StreamBytes, value);
        }
        else
        {
            UnknownRegister(offset);
        }
    }

    DmaStream? StreamAt(long offset) => streams.ElementAtOrDefault((int)((offset - FirstStream) / StreamBytes));
}
