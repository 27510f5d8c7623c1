// A DMA stream that a timer paces from memory to a GPIO port, after RM0090 section 10.3.

using System;
using System.Linq;
using System.Runtime.InteropServices;
using Antmicro.Renode.Core;

namespace Tockade;

/// Words are moved in batches, whenever something could tell that they had not been.
public sealed class DmaStream
{
    const long Cr = 0x00, Ndtr = 0x04, Par = 0x08, M0ar = 0x0C, M1ar = 0x10, Fcr = 0x14;
    const int En = 0, Htie = 3, Circ = 8, Dbm = 18, Ct = 19, Dmdis = 2;
    const uint InterruptEnables = 0x1E, TransferError = 1 << 3, HalfTransfer = 1 << 4, TransferComplete = 1 << 5;

    /// PFCTRL, DIR, PINC, MINC and PSIZE, set for half-words from successive addresses to a peripheral.
    const uint ShapeMask = 0x1EE0, HalfWordsOut = 0x0C40;

    readonly Chip chip;
    readonly string name;
    readonly GPIO irq;
    readonly DmaRequest? request;
    readonly Timeline.Alarm alarm;
    readonly ScanRecorder recorder;
    readonly uint[] buffers = new uint[2];
    uint control, fifoControl, destination;
    int length, remaining;

    /// Null while no word is on its way.
    Route? route;
    long nextWordAt;

    public DmaStream(Chip chip, string name, GPIO irq, DmaRequest? request)
    {
        (this.chip, this.name, this.irq, this.request) = (chip, name, irq, request);
        recorder = new ScanRecorder(chip, name);
        // The timeline catches up before it rings any alarm.
        alarm = chip.Time.NewAlarm(Replan);
    }

    public uint Flags { get; set; }

    bool Enabled => control.Bit(En);

    int Target => control.Bit(Dbm) && control.Bit(Ct) ? 1 : 0;

    Region RestOfPass => new(buffers[Target] + (2 * (uint)(length - remaining)), 2 * (uint)remaining);

    public void Reset()
    {
        (control, fifoControl, destination, length, remaining, Flags) = (0, 0x21, 0, 0, 0, 0);
        Array.Clear(buffers);
        Replan();
    }

    public uint Read(long offset) => offset switch
    {
        Cr => control,
        Ndtr => (uint)remaining,
        Par => destination,
        M0ar => buffers[0],
        M1ar => buffers[1],
        _ => fifoControl,
    };

    /// An enabled stream ignores writes to most of its registers.
    public void Write(long offset, uint value)
    {
        switch (offset)
        {
            case Cr when Enabled:
                control = (control & ~(InterruptEnables | 1)) | (value & (InterruptEnables | 1));
                Flags |= Enabled ? 0 : TransferComplete;
                break;
            case Cr:
                control = value;
                if (Enabled)
                {
                    Start();
                }
                break;
            case M0ar or M1ar:
                WriteAddress(offset == M1ar ? 1 : 0, value);
                break;
            case Ndtr when !Enabled: length = remaining = (ushort)value; break;
            case Par when !Enabled: destination = value; break;
            case Fcr when !Enabled: fifoControl = (value & 0x87) | 0x20; break;
        }
    }

    public void CatchUp()
    {
        if (route is not { } to)
        {
            return;
        }
        var now = chip.Time.Now;
        while (Enabled && nextWordAt <= now)
        {
            if (!Memory.DmaReaches(RestOfPass))
            {
                Fail($"DMA cannot reach the buffer at 0x{buffers[Target]:x8}");
                break;
            }
            var count = (int)Math.Min(remaining, ((now - nextWordAt) / to.Period) + 1);
            var words = MemoryMarshal.Cast<byte, ushort>(chip.Memory[RestOfPass])[..count];
            recorder.Add(to, nextWordAt, words);
            to.Port.Scanned(words[^1]);
            Flags |= remaining > length / 2 && remaining - count <= length / 2 ? HalfTransfer : 0;
            nextWordAt += count * to.Period;
            remaining -= count;
            if (remaining == 0)
            {
                EndPass(nextWordAt - to.Period);
            }
        }
    }

    /// Finds where words go now, if anywhere, and when the next one that matters is due.
    public void Replan()
    {
        var (found, next) = FindRoute();
        if (route is { } old && (found != old || next != nextWordAt))
        {
            recorder.Flush(chip.Time.Now);
            if (found is null)
            {
                recorder.Stop(old.Port);
            }
        }
        (route, nextWordAt) = (found, next);
        irq.Set((Flags & ((control & InterruptEnables) << 1)) != 0);
        var awaitsHalf = control.Bit(Htie) && remaining > length / 2;
        var words = !Memory.DmaReaches(RestOfPass) ? 1 : remaining - (awaitsHalf ? length / 2 : 0);
        alarm.Set(route is { } to ? nextWordAt + ((words - 1) * to.Period) : Timeline.Never);
    }

    public void Cut(GpioPort port)
    {
        if (route?.Port == port)
        {
            recorder.Flush(chip.Time.Now);
        }
    }

    (Route?, long) FindRoute()
    {
        if (!Enabled || !chip.Dma.Clocked || request?.Timer.Requests is not var (next, period))
        {
            return (null, 0);
        }
        var port = Port()!;
        if (!port.Clocked)
        {
            chip.Complain($"{name}: {port.Name} was written with its clock off");
            return (null, 0);
        }
        return (new Route(port, port.PushPull, request.Timer.ClockPin, period), next);
    }

    GpioPort? Port() => chip.Ports.FirstOrDefault(port => destination == GpioPort.AddressOf(port.Index) + GpioPort.Odr);

    void Start()
    {
        length = remaining = remaining == 0 ? length : remaining;
        control |= control.Bit(Dbm) ? 1u << Circ : 0;
        var channel = (int)control.Field(25, 3);
        var refusal =
            request?.Channel != channel ? $"channel {channel} has no timer's update request"
            : (control & ShapeMask) != HalfWordsOut || fifoControl.Bit(Dmdis) || Port() is null
                ? "only half-words from memory to a port's ODR, in direct mode, are modelled"
            : Flags != 0 ? "it was enabled before its flags were cleared"
            : length == 0 ? "it was enabled with nothing to transfer"
            : null;
        if (refusal is not null)
        {
            chip.Complain($"{name}: {refusal}");
            control &= ~1u;
        }
    }

    void WriteAddress(int buffer, uint address)
    {
        if (!Enabled || (control.Bit(Dbm) && buffer != Target))
        {
            buffers[buffer] = address & ~1u;
        }
        else if (control.Bit(Dbm))
        {
            Fail($"M{buffer}AR was written while it was the active address");
        }
    }

    void EndPass(long time)
    {
        recorder.EndPass(time);
        Flags |= TransferComplete;
        if (control.Bit(Circ))
        {
            remaining = length;
            control ^= control.Bit(Dbm) ? 1u << Ct : 0;
        }
        else
        {
            control &= ~1u;
        }
    }

    void Fail(string cause)
    {
        chip.Complain($"{name} stopped with a transfer error: {cause}");
        Flags |= TransferError;
        control &= ~1u;
    }
}
