// An SPI master that only sends, eight bits at a time, after RM0090 section 28.3.

using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Tockade;

/// How a burst's bytes reach the wires.
public readonly record struct SpiRoute(Pin? Clock, Pin Data, byte Mode, long BitTime);

public sealed class Spi : Peripheral
{
    const long Cr1 = 0x00, Cr2 = 0x04, Sr = 0x08, Dr = 0x0C;
    const int Mstr = 2, Spe = 6, Ssi = 8, Ssm = 9, Bidioe = 14, Bidimode = 15, Txdmaen = 1, Ssoe = 2;
    const uint Rxne = 1, Txe = 1 << 1, Overrun = 1 << 6, Bsy = 1 << 7;

    readonly Pinout sck, mosi;
    readonly Timeline.Alarm alarm;
    readonly List<byte> burst = [];
    uint control, requests, receiverFlags;
    byte? waiting, sending;
    long burstStart, sentAt;

    /// Null while no pin carries the data.
    SpiRoute? route;

    public Spi(Chip chip, string name, Gate gate, uint address, int function, string sck, string mosi)
        : base(chip, name, gate)
    {
        (this.sck, this.mosi) = (new(chip, function, sck), new(chip, function, mosi));
        DataAddress = address + (uint)Dr;
        alarm = NewAlarm();
    }

    public uint DataAddress { get; }

    /// The streams that its transmit request reaches.
    public List<SpiStream> Feeders { get; } = [];

    long BitTime => BusCycle << ((int)control.Field(3, 3) + 1);

    public override void Reset()
    {
        Flush(Now);
        (control, requests, receiverFlags, waiting, sending) = (0, 0, 0, null, null);
        Replan();
    }

    public override void CatchUp()
    {
        while (sending is { } value && sentAt <= Now)
        {
            burst.Add(value);
            sending = null;
            receiverFlags |= control.Bit(Bidimode) ? 0 : (receiverFlags & Rxne) != 0 ? Overrun : Rxne;
            Shift(sentAt);
            if (sending is null)
            {
                Flush(sentAt);
            }
        }
    }

    public override void Replan()
    {
        if (sending is not null && (!Clocked || !control.Bit(Spe) || FindRoute() != route))
        {
            Complain("it was stopped, or its clock, mode or pins were changed, in mid-byte");
            Flush(Now);
            sending = null;
        }
        Shift(Now);
        var bytes = waiting is null ? 0 : 1 + (Feeder()?.Remaining ?? 0);
        alarm.Set(sending is null ? Timeline.Never : sentAt + (bytes * 8 * BitTime));
    }

    /// Reports the whole bytes so far.
    public void Flush(long time)
    {
        if (burst.Count > 0 && route is { } to)
        {
            Chip.Probe.Spi(time, to, burstStart, CollectionsMarshal.AsSpan(burst));
            burstStart += burst.Count * 8 * to.BitTime;
        }
        burst.Clear();
    }

    protected override uint Read(long offset)
    {
        switch (offset)
        {
            case Cr1: return control;
            case Cr2: return requests;
            case Sr:
                // An overrun clears when DR and then SR have been read.
                var status = receiverFlags | (waiting is null ? Txe : 0) | (sending is null ? 0 : Bsy);
                receiverFlags = (receiverFlags & Rxne) != 0 ? receiverFlags : 0;
                return status;
            case Dr:
                receiverFlags &= ~Rxne;
                return 0;
            default: return UnknownRegister(offset);
        }
    }

    protected override void Write(long offset, uint value)
    {
        switch (offset)
        {
            case Cr1:
                control = (ushort)value;
                Refuse(value & 0x3C80, "CRC, 16-bit frames, the lowest bit first or receiving alone");
                CheckRole();
                break;
            case Cr2:
                requests = (ushort)value;
                Refuse(value & 0xF1, "an interrupt, a receive request or the TI format");
                break;
            case Sr: break;
            case Dr:
                if (waiting is not null)
                {
                    Complain("DR was written while TXE was clear, which loses a byte");
                }
                waiting = (byte)value;
                break;
            default: UnknownRegister(offset); break;
        }
    }

    void CheckRole()
    {
        if (!control.Bit(Spe))
        {
            return;
        }
        if (!control.Bit(Mstr) || (control.Bit(Bidimode) && !control.Bit(Bidioe)))
        {
            NotModelled("anything but a master that sends");
            control &= ~(1u << Spe);
        }
        else if (control.Bit(Ssm) ? !control.Bit(Ssi) : !requests.Bit(Ssoe))
        {
            Complain("a master needs SSM and SSI, or SSOE, or it stops with a mode fault");
            control &= ~((1u << Spe) | (1u << Mstr));
        }
    }

    SpiStream? Feeder() => requests.Bit(Txdmaen) && Clocked ? Feeders.Find(stream => stream.Remaining > 0) : null;

    SpiRoute? FindRoute() => mosi.Routed is { } data ? new(sck.Routed, data, (byte)control.Field(0, 2), BitTime) : null;

    /// Moves bytes along, from memory to the buffer and from there to the shift register.
    void Shift(long time)
    {
        waiting ??= Feeder()?.Take();
        if (sending is not null || waiting is null || !control.Bit(Spe) || !Clocked)
        {
            return;
        }
        if (burst.Count == 0)
        {
            (burstStart, route) = (time, FindRoute());
            CheckPins();
        }
        (sending, sentAt) = (waiting, time + (8 * BitTime));
        waiting = Feeder()?.Take();
    }

    void CheckPins()
    {
        bool Slow(Pin? pin) => pin is { } it && Chip.Ports[it.Port].Slow.Bit(it.Number);
        if ((Slow(mosi.Require(this, "MOSI")) || Slow(sck.Routed)) && BitTime < GpioPort.SlowPinPeriod)
        {
            Complain("a pin at the lowest output speed cannot follow a clock above 4 MHz");
        }
    }
}
