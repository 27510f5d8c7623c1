// An up-counting timer, worked out from the time of each access rather than ticked.

using System;
using System.Linq;
using Antmicro.Renode.Core;

namespace Tockade;

/// The pins that each channel of an advanced timer can drive, and their alternate function.
public sealed record TimerOutputs(int Function, string[] Channels)
{
    public Pin[][] Pins { get; } = [.. Channels.Select(Pin.List)];
}

public sealed class Timer : Peripheral
{
    const long Cr1 = 0x00, Cr2 = 0x04, Smcr = 0x08, Dier = 0x0C, Sr = 0x10, Egr = 0x14, Ccmr1 = 0x18, Ccmr2 = 0x1C;
    const long Ccer = 0x20, Cnt = 0x24, Psc = 0x28, Arr = 0x2C, Rcr = 0x30, Ccr1 = 0x34, Ccr4 = 0x40, Bdtr = 0x44;
    const int Cen = 0, Urs = 2, Arpe = 7, Ude = 8, Moe = 15;
    const uint UpdateFlag = 0x01, CompareFlags = 0x1E;
    const uint Pwm1 = 6, Pwm2 = 7;

    readonly GPIO updateIrq, compareIrq;
    readonly Timeline.Alarm alarm;
    readonly uint top;

    /// As last written, by offset.
    readonly uint[] registers = new uint[(Bdtr / 4) + 1];

    /// In force. The preloaded ones follow their registers only at an update.
    readonly uint[] compare = new uint[4];
    uint prescaler, reload;

    uint flags;
    bool running;

    /// The counter reached `count` at `countedAt`, and steps every `step` ticks.
    long count, countedAt, step;

    public Timer(Chip chip, string name, Gate gate, int bits, GPIO updateIrq, GPIO compareIrq) : base(chip, name, gate)
    {
        (this.updateIrq, this.compareIrq) = (updateIrq, compareIrq);
        top = uint.MaxValue >> (32 - bits);
        alarm = chip.Time.NewAlarm(() =>
        {
            CatchUp();
            Replan();
        });
    }

    public TimerOutputs? Outputs { get; init; }

    /// When the next update asks for a DMA transfer, and how often; null if none will.
    public (long Next, long Period)? Requests
    {
        get
        {
            CatchUp();
            return running && this[Dier].Bit(Ude) ? (After(CountsToUpdate), Period) : null;
        }
    }

    /// The pin, if any, that rises at every update and falls again before the next.
    public Pin? ClockPin => Outputs?.Pins
        .Where((_, channel) => RisesAtUpdate(channel))
        .SelectMany(pins => pins)
        .Where(pin => Chip.Ports[pin.Port].HasFunction(pin.Number, Outputs.Function))
        .Cast<Pin?>()
        .FirstOrDefault();

    ref uint this[long offset] => ref registers[offset / 4];

    long Period => (reload + 1L) * step;

    /// A counter that is already past the reload value runs on to the top.
    long CountsToUpdate => (count <= reload ? reload : top) - count + 1;

    bool Preloading =>
        prescaler != this[Psc] || reload != this[Arr] || !compare.AsSpan().SequenceEqual(CompareRegisters);

    Span<uint> CompareRegisters => registers.AsSpan((int)Ccr1 / 4, 4);

    public override void Reset()
    {
        Array.Clear(registers);
        this[Arr] = top;
        (flags, count, running) = (0, 0, false);
        TakePreloads();
        Replan();
    }

    public override void CatchUp()
    {
        // Words are due by the old settings, and whoever reads a timer can tell where they are.
        Chip.Dma.CatchUp();
        var now = Now;
        while (running && now - countedAt >= step)
        {
            var counts = Math.Min((now - countedAt) / step, CountsToUpdate);
            var updates = counts == CountsToUpdate;
            Match(count + 1, count + counts - (updates ? 1 : 0));
            (count, countedAt) = (updates ? 0 : count + counts, After(counts));
            if (updates)
            {
                flags |= UpdateFlag;
                TakePreloads();
                var laps = (now - countedAt) / step / (reload + 1L);
                Match(0, laps > 0 ? reload : 0);
                countedAt += laps * (reload + 1L) * step;
            }
        }
    }

    public override void Replan()
    {
        var runs = this[Cr1].Bit(Cen) && reload != 0 && Clocked;
        (running, countedAt, step) = (runs, running ? countedAt : Now, Step());
        var raised = flags & this[Dier];
        if (updateIrq == compareIrq)
        {
            updateIrq.Set(raised != 0);
        }
        else
        {
            updateIrq.Set((raised & UpdateFlag) != 0);
            compareIrq.Set((raised & CompareFlags) != 0);
        }
        alarm.Set(running ? NextInterrupt() : Timeline.Never);
        if (Outputs is not null)
        {
            Chip.Dma.Replan();
        }
    }

    protected override uint Read(long offset) => offset switch
    {
        Sr => flags,
        Cnt => (uint)count,
        <= Bdtr => this[offset],
        _ => UnknownRegister(offset),
    };

    protected override void Write(long offset, uint value)
    {
        switch (offset)
        {
            case Sr: flags &= value; break;
            case Egr: Generate(value); break;
            case Cnt: count = value & top; break;
            case Arr:
                this[Arr] = value & top;
                reload = this[Cr1].Bit(Arpe) ? reload : this[Arr];
                break;
            case >= Ccr1 and <= Ccr4:
                var channel = (int)(offset - Ccr1) / 4;
                this[offset] = value & top;
                compare[channel] = Mode(channel).Bit(3) ? compare[channel] : this[offset];
                break;
            case <= Bdtr:
                this[offset] = (ushort)value;
                if (Unmodelled(offset) is var (bits, feature) && (value & bits) != 0)
                {
                    NotModelled(feature);
                }
                break;
            default: UnknownRegister(offset); break;
        }
    }

    static (uint Bits, string Feature)? Unmodelled(long offset) => offset switch
    {
        Cr1 => (0x007A, "counting down, once or without updates"),
        Cr2 or Smcr => (0xFFFF, "master or slave mode"),
        Dier => (0x7EE0, "a request other than update or compare"),
        Ccmr1 or Ccmr2 => (0x0303, "input capture"),
        Rcr => (0x00FF, "the repetition counter"),
        _ => null,
    };

    /// A channel's byte of CCMR1 or CCMR2.
    uint Mode(int channel) => this[channel < 2 ? Ccmr1 : Ccmr2].Field(8 * (channel % 2), 8);

    bool RisesAtUpdate(int channel)
    {
        var (enabled, inverted) = (this[Ccer].Bit(4 * channel), this[Ccer].Bit((4 * channel) + 1));
        var pulses = compare[channel] > 0 && compare[channel] <= reload;
        return this[Bdtr].Bit(Moe) && enabled && pulses && Mode(channel).Field(4, 3) == (inverted ? Pwm2 : Pwm1);
    }

    long Step() => Chip.Rcc.TimerCycle(Gate!.Value.Bus) * (prescaler + 1L);

    long After(long counts) =>
        counts > (Timeline.Never - countedAt) / step ? Timeline.Never : countedAt + (counts * step);

    void TakePreloads()
    {
        (prescaler, reload) = (this[Psc], this[Arr]);
        CompareRegisters.CopyTo(compare);
        step = Step();
    }

    void Generate(uint events)
    {
        flags |= events & CompareFlags;
        if ((events & UpdateFlag) != 0)
        {
            flags |= this[Cr1].Bit(Urs) ? 0 : UpdateFlag;
            (count, countedAt) = (0, Now);
            TakePreloads();
        }
    }

    /// Flags the channels whose value the counter met on its way from `first` to `last`.
    void Match(long first, long last)
    {
        for (var channel = 0; channel < 4; channel++)
        {
            flags |= compare[channel] >= first && compare[channel] <= last ? 2u << channel : 0;
        }
    }

    /// When to look again: at an awaited match, or at an update that may bring one nearer.
    long NextInterrupt()
    {
        var awaited = this[Dier] & ~flags & (UpdateFlag | CompareFlags);
        var counts = awaited != 0 || Preloading ? CountsToUpdate : long.MaxValue;
        for (var channel = 0; channel < 4; channel++)
        {
            if (awaited.Bit(channel + 1) && compare[channel] > count)
            {
                counts = Math.Min(counts, compare[channel] - count);
            }
        }
        return After(counts);
    }
}
