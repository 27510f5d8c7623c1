// A DMA stream that a timer paces from memory to a GPIO port.

namespace Tockade;

/// What is to befall the next word. `signal.rs` describes each.
public enum ScanFault : byte
{
    None,
    Error,
    ErrorAlways,
    Stall,
    StallUntilReset,
    WordLost,
    WordLate,
}

/// Words are moved in batches, whenever something could tell that they had not been.
public sealed class ScanStream : DmaStream
{
    const int Htie = 3;

    /// Items from successive addresses to a peripheral.
    const uint BytesOut = 0x0440, HalfWordsOut = 0x0C40;

    readonly Timer timer;
    readonly Timeline.Alarm alarm;
    readonly ScanRecorder recorder;
    readonly ushort[] widened = new ushort[ushort.MaxValue];

    /// Null while no word is on its way.
    Route? route;
    long nextWordAt;

    /// When the request was made for a word that the bus will delay past its clock edge.
    long lateWordAt = Timeline.Never;

    /// It ignores requests, with no flag to show for it, until it is disabled.
    bool stalled;

    public ScanStream(StreamPlace place, Timer timer) : base(place)
    {
        this.timer = timer;
        recorder = new ScanRecorder(Chip, place.Name);
        // The timeline catches up before it rings any alarm.
        alarm = Chip.Time.NewAlarm(Replan);
    }

    /// A byte goes to the port's upper half.
    uint WordBytes => (Control & ShapeMask) == BytesOut ? 1u : 2u;

    long NextByteAt => timer.AddressStream?.NextByteAt ?? Timeline.Never;

    Region RestOfPass => new(Buffer + (WordBytes * (uint)(Length - Count)), WordBytes * (uint)Count);

    public override void CatchUp()
    {
        if (route is not { } to)
        {
            return;
        }
        var now = Chip.Time.Now;
        while (Enabled && !stalled && nextWordAt <= now && Reaches(RestOfPass))
        {
            timer.AddressStream?.CatchUpTo(nextWordAt);
            var fault = nextWordAt == lateWordAt ? ScanFault.WordLate : TakeFault();
            if (fault is not (ScanFault.None or ScanFault.WordLate))
            {
                Suffer(fault, to);
                continue;
            }
            // A late word misses its clock edge, which samples the one before again.
            var until = Math.Min(now, NextByteAt - 1);
            until = lateWordAt > nextWordAt ? Math.Min(until, lateWordAt - 1) : until;
            var count = fault == ScanFault.WordLate ? 1 : (int)Math.Min(Count, ((until - nextWordAt) / to.Period) + 1);
            var words = fault == ScanFault.WordLate ? [to.Port.Output] : NextWords(count, to.Port);
            recorder.Add(to, nextWordAt, words);
            to.Port.Scanned(words[^1]);
            nextWordAt += count * to.Period;
            if (count == Count)
            {
                recorder.EndPass(nextWordAt - to.Period);
            }
            Moved(count);
        }
    }

    /// Finds where words go now, if anywhere, and when the next one that matters is due.
    public override void Replan()
    {
        stalled &= Enabled;
        var (found, next) = FindRoute();
        if (route is { } old && (found != old || next != nextWordAt))
        {
            recorder.Flush(Chip.Time.Now);
            if (found is null)
            {
                recorder.Stop(old.Port);
            }
        }
        (route, nextWordAt, lateWordAt) = (found, next, found is null ? Timeline.Never : lateWordAt);
        UpdateInterrupt();
        var awaitsHalf = Control.Bit(Htie) && Count > Length / 2;
        var falters = Chip.ScanFault != ScanFault.None || !Memory.DmaReaches(RestOfPass);
        var words = falters ? 1 : Count - (awaitsHalf ? Length / 2 : 0);
        alarm.Set(route is { } to ? nextWordAt + ((words - 1) * to.Period) : Timeline.Never);
    }

    /// Makes a word late if the core's access, which begins now, holds it up for too long.
    public void ShareBus(Bus bus)
    {
        if (route is not { } to)
        {
            return;
        }
        var (cycle, held) = (Chip.Rcc.Cycle(Bus.Ahb1), BusDelay.HeldFor(Chip.Rcc, bus));
        var transfer = BusDelay.TransferCycles * cycle;
        var longestWait = to.Period - transfer - (BusDelay.PathCycles * cycle);
        if (held + (NextByteAt == Timeline.Never ? 0 : transfer) <= longestWait)
        {
            return;
        }
        Chip.Dma2.CatchUp();
        var coreDoneAt = Chip.Time.Now + held;
        var isAddressAhead = NextByteAt < Math.Min(coreDoneAt, nextWordAt);
        if (coreDoneAt + (isAddressAhead ? transfer : 0) - nextWordAt > longestWait)
        {
            lateWordAt = nextWordAt;
            Complain("by estimate, the busy bus made a word miss the panel's clock; lower `clock_mhz`");
        }
    }

    /// Makes a word late if a burst, which begins now, outlasts what the stream has read ahead.
    public void ShareRam(uint address, uint words)
    {
        if (route is not { } to || Memory.SramNumber(address) != Memory.SramNumber(RestOfPass.Start))
        {
            return;
        }
        var held = (BusDelay.BurstCycles(words) + BusDelay.TransferCycles) * Chip.Rcc.Cycle(Bus.Ahb1);
        if (held > (Direct ? 1 : BusDelay.FifoBytes / WordBytes) * to.Period)
        {
            Chip.Dma2.CatchUp();
            lateWordAt = nextWordAt;
            Complain("by estimate, Ethernet's bursts in the same SRAM made a word miss the panel's clock");
        }
    }

    public override void Cut(GpioPort port)
    {
        if (route?.Port == port)
        {
            recorder.Flush(Chip.Time.Now);
        }
    }

    protected override string? Refusal()
    {
        // In direct mode, memory is read in the port's size.
        var readBytes = Direct ? WordBytes : 1u << (int)Control.Field(13, 2);
        return (Control & ShapeMask) is not (BytesOut or HalfWordsOut) || Port() is null
                ? "only half-words from memory to a port's ODR, or bytes to its upper half, are modelled"
            : Buffer % readBytes != 0 || Length * WordBytes % readBytes != 0
                ? "its buffer's address and length are not multiples of the size that it reads"
            : null;
    }

    ReadOnlySpan<ushort> NextWords(int count, GpioPort port)
    {
        var memory = Chip.Memory[RestOfPass];
        if (WordBytes == 2)
        {
            return MemoryMarshal.Cast<byte, ushort>(memory)[..count];
        }
        var lower = port.Output & 0xFF;
        for (var at = 0; at < count; at++)
        {
            widened[at] = (ushort)((memory[at] << 8) | lower);
        }
        return widened.AsSpan(0, count);
    }

    ScanFault TakeFault()
    {
        var fault = Chip.ScanFault;
        Chip.ScanFault = fault is ScanFault.ErrorAlways or ScanFault.StallUntilReset ? fault : ScanFault.None;
        return fault;
    }

    void Suffer(ScanFault fault, Route to)
    {
        switch (fault)
        {
            // A request is missed, so every word from here on is a clock behind.
            case ScanFault.WordLost:
                recorder.Add(to, nextWordAt, [to.Port.Output]);
                nextWordAt += to.Period;
                break;
            case ScanFault.Error or ScanFault.ErrorAlways: StopWithError(); break;
            default: stalled = true; break;
        }
    }

    (Route?, long) FindRoute()
    {
        if (!Enabled || stalled || !Clocked || timer.CompareRequests is not var (next, period))
        {
            return (null, 0);
        }
        var port = Port()!;
        if (!port.Clocked)
        {
            Complain($"{port.Name} was written with its clock off");
            return (null, 0);
        }
        return (new Route(port, port.PushPull, timer.ClockPin, period), next);
    }

    GpioPort? Port() => Chip.PortWithOutputAt(WordBytes == 1 ? Destination - 1 : Destination);
}
