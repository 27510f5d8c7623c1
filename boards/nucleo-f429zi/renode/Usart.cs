// A serial port whose bytes take the time that its real baud rate gives them.

using System;
using Antmicro.Renode.Core;

namespace Tockade;

public sealed class Usart : Peripheral
{
    const long Sr = 0x00, Dr = 0x04, Brr = 0x08, Cr1 = 0x0C, Cr2 = 0x10, Cr3 = 0x14;
    const uint Overrun = 1 << 3, Rxne = 1 << 5, Tc = 1 << 6, Txe = 1 << 7;
    const int Re = 2, Te = 3, Ue = 13, Over8 = 15, TwoStopBits = 13;

    /// How far apart the two ends' rates may be, from RM0090's table of receiver tolerance.
    const double Tolerance = 0.033;

    readonly GPIO irq;
    readonly Timeline.Alarm alarm;
    readonly int function;
    readonly Pin transmitPin, receivePin;
    uint status, divider, control, framing;
    byte received, waiting;
    byte? sending;
    long sentAt;
    bool overrunSeen;

    public Usart(Chip chip, int number, Gate gate, GPIO irq, int function, string transmit, string receive)
        : base(chip, $"USART{number}", gate)
    {
        (Number, this.irq, this.function) = (number, irq, function);
        (transmitPin, receivePin) = (Pin.Named(transmit), Pin.Named(receive));
        alarm = chip.Time.NewAlarm(() =>
        {
            CatchUp();
            Replan();
        });
    }

    public int Number { get; }

    long BitTime
    {
        get
        {
            var cycles = control.Bit(Over8) ? (divider >> 4 << 3) | (divider & 7) : divider;
            return Math.Max(cycles, 1) * Chip.Rcc.Cycle(Gate!.Value.Bus);
        }
    }

    uint Baud => (uint)((Timeline.Second + (BitTime / 2)) / BitTime);

    public void Receive(byte value, uint baud)
    {
        if (!Clocked || !control.Bit(Ue) || !control.Bit(Re) || !Connected(receivePin))
        {
            return;
        }
        if (Math.Abs((double)Baud - baud) > Tolerance * baud)
        {
            Chip.Complain($"{Name} listens at {Baud} baud, and was sent a byte at {baud}");
        }
        else if ((status & Rxne) != 0)
        {
            status |= Overrun;
        }
        else
        {
            (received, status) = (value, status | Rxne);
        }
        Replan();
    }

    public override void Reset()
    {
        (status, divider, control, framing) = (Txe | Tc, 0, 0, 0);
        (received, sending, overrunSeen) = (0, null, false);
        Replan();
    }

    public override void CatchUp()
    {
        while (sending is { } value && sentAt <= Now)
        {
            if (Connected(transmitPin))
            {
                Chip.Probe.Uart(sentAt, Number, value, Baud);
            }
            sending = null;
            status |= (status & Txe) != 0 ? Tc : 0;
            Shift(sentAt);
        }
    }

    public override void Replan()
    {
        // Each flag has its enable at the same place in CR1. An overrun shares RXNE's.
        var causes = (status & (Rxne | Tc | Txe)) | ((status & Overrun) != 0 ? Rxne : 0);
        irq.Set((causes & control) != 0);
        alarm.Set(sending is null ? Timeline.Never : sentAt);
    }

    protected override uint Read(long offset)
    {
        switch (offset)
        {
            case Sr:
                overrunSeen = (status & Overrun) != 0;
                Replan();
                return status;
            case Dr:
                // An overrun clears only when SR was read first.
                status &= ~(Rxne | (overrunSeen ? Overrun : 0));
                overrunSeen = false;
                Replan();
                return received;
            case Brr: return divider;
            case Cr1: return control;
            case Cr2: return framing;
            case Cr3: return 0;
            default: return UnknownRegister(offset);
        }
    }

    protected override void Write(long offset, uint value)
    {
        switch (offset)
        {
            case Sr: status &= value | ~(Rxne | Tc); break;
            case Dr: Transmit((byte)value); break;
            case Brr: divider = (ushort)value; break;
            case Cr1:
                control = (ushort)value;
                Refuse(value & 0x1713, "parity, a ninth bit, a break or idle detection");
                break;
            case Cr2:
                framing = (ushort)value;
                Refuse(framing & ~(1u << TwoStopBits), "CR2, beyond a second stop bit,");
                break;
            case Cr3: Refuse(value, "CR3"); break;
            default: UnknownRegister(offset); break;
        }
    }

    void Refuse(uint bits, string feature)
    {
        if (bits != 0)
        {
            NotModelled(feature);
        }
    }

    bool Connected(Pin pin)
    {
        var connected = Chip.Ports[pin.Port].HasFunction(pin.Number, function);
        if (!connected)
        {
            Chip.Complain($"{Name}: {pin} is not set to alternate function {function}");
        }
        return connected;
    }

    void Transmit(byte value)
    {
        if (!control.Bit(Ue) || !control.Bit(Te) || divider < 16)
        {
            Chip.Complain($"{Name}: DR was written before UE, TE and the baud rate were set");
            return;
        }
        if ((status & Txe) == 0)
        {
            Chip.Complain($"{Name}: DR was written while TXE was clear, which loses a byte");
        }
        (waiting, status) = (value, status & ~(Txe | Tc));
        Shift(Now);
    }

    /// Moves a waiting byte into the shift register, if that is free.
    void Shift(long time)
    {
        if (sending is null && (status & Txe) == 0)
        {
            (sending, status) = (waiting, status | Txe);
            sentAt = time + ((framing.Bit(TwoStopBits) ? 11 : 10) * BitTime);
        }
    }
}
