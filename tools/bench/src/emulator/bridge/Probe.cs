// Writes what one chip does to the bench, stamped with virtual time, and waits for any answer.

using System.IO;
using System.Text;

namespace Tockade;

public enum Report : byte
{
    End,
    Port,
    Uart,
    Scan,
    ScanStopped,
    Reset,
    Complaint,
    Pwm,
    OddPulse,
    Spi,
    I2cAddress,
    I2cWrite,
    I2cRead,
    I2cStop,
    OneWire,
    PowerCut,
    Reached,
    Bus,
    AskBus,
    AskSpi,
    AskLevel,
    Crashed,
    AskDebugger,
    Link,
    Frame,
}

public sealed class Probe(BinaryWriter bench, BinaryReader answers, byte node)
{
    /// Firmware that has run wild can give endless different ones.
    const int MostComplaints = 50;
    const byte NoPort = 0xFF, Pulses = 3;

    readonly HashSet<string> complaints = [];
    readonly ushort[] lastWords = new ushort[ushort.MaxValue];
    int lastCount;
    BinaryWriter writer = BinaryWriter.Null;

    /// Drops reports until `Begin`.
    public void Mute() => writer = BinaryWriter.Null;

    /// Starts a run, with no memory of the last.
    public void Begin()
    {
        (writer, lastCount) = (bench, 0);
        complaints.Clear();
    }

    public bool Repeats(ReadOnlySpan<ushort> words) => words.SequenceEqual(lastWords.AsSpan(0, lastCount));

    public void Port(long time, PortState state) => Write(Report.Port, time, state);

    public void ScanStopped(long time, PortState state) => Write(Report.ScanStopped, time, state);

    public void PowerCut(long time) => Write(Report.PowerCut, time);

    public void Reset(long time, ResetCause cause)
    {
        Write(Report.Reset, time);
        writer.Write((byte)cause);
    }

    public void Reached(long time, uint address, ulong instructions)
    {
        Write(Report.Reached, time);
        writer.Write(address);
        writer.Write(instructions);
    }

    public void Crashed(long time, Crash crash, uint[] registers, uint ramStart, ReadOnlySpan<byte> ram)
    {
        Write(Report.Crashed, time);
        writer.Write((byte)crash);
        WriteDump(registers, ramStart, ram);
    }

    /// Replaces the registers and the RAM with those that came back.
    public (Motion, uint[] Breakpoints) AskDebugger(
        long time, HaltCause cause, ReadOnlySpan<byte> code, uint[] registers, uint ramStart, Span<byte> ram)
    {
        Write(Report.AskDebugger, time);
        writer.Write((byte)cause);
        WriteBytes(code);
        WriteDump(registers, ramStart, ram);
        writer.Flush();
        answers.BaseStream.ReadExactly(MemoryMarshal.AsBytes(registers.AsSpan()));
        answers.BaseStream.ReadExactly(ram);
        var (motion, breakpoints) = ((Motion)answers.ReadByte(), new uint[answers.ReadInt32()]);
        answers.BaseStream.ReadExactly(MemoryMarshal.AsBytes(breakpoints.AsSpan()));
        return (motion, breakpoints);
    }

    public void Uart(long time, Pin pin, byte value, uint baud)
    {
        Write(Report.Uart, time);
        WriteSerial(pin, value, baud);
    }

    public void Link(long time, LinkMode mode)
    {
        Write(Report.Link, time);
        writer.Write((byte)mode);
    }

    public void Frame(long time, ReadOnlySpan<byte> bytes)
    {
        Write(Report.Frame, time);
        WriteBytes(bytes);
    }

    public void Pwm(long time, Pin pin, Wave wave)
    {
        Write(Report.Pwm, time);
        WritePin(pin);
        writer.Write(wave.Period == 0 ? (byte)wave.Level : Pulses);
        if (wave.Period != 0)
        {
            WriteTime(wave.LastRise(time + wave.Period - 1));
            WriteTime(wave.Period);
            WriteTime(wave.High);
        }
    }

    public void OddPulse(long time, Pin pin, long high)
    {
        Write(Report.OddPulse, time);
        WritePin(pin);
        WriteTime(high);
    }

    public void Spi(long time, SpiRoute route, long start, ReadOnlySpan<byte> bytes)
    {
        Write(Report.Spi, time);
        WriteBurst(route, start, bytes);
    }

    /// Replaces the bytes with those that came back. False if no part drives the pin.
    public bool AskSpi(long time, SpiRoute route, long start, Span<byte> bytes, Pin miso)
    {
        Write(Report.AskSpi, time);
        WriteBurst(route, start, bytes);
        WritePin(miso);
        writer.Flush();
        // A new load cuts the last one's burst short, and nobody is listening.
        var driven = writer == bench && answers.ReadBoolean();
        answers.BaseStream.ReadExactly(driven ? bytes : []);
        return driven;
    }

    public Promise AskLevel(long time, Pin pin)
    {
        Write(Report.AskLevel, time);
        WritePin(pin);
        writer.Flush();
        var (level, lasts) = ((Level)answers.ReadByte(), answers.ReadUInt32() * Timeline.Nanosecond);
        return new(level, time + lasts, answers.ReadUInt32());
    }

    public void Bus(long time, BusRoute route, long start, ReadOnlySpan<BusRun> runs)
    {
        Write(Report.Bus, time);
        WriteRoute(route);
        WriteTime(start);
        WriteBytes(MemoryMarshal.AsBytes(runs));
    }

    public ushort AskBus(long time, BusRoute route, uint address)
    {
        Write(Report.AskBus, time);
        WriteRoute(route);
        writer.Write(address);
        writer.Flush();
        return answers.ReadUInt16();
    }

    public void Tell(Report step, long time, (Pin Scl, Pin Sda) bus, byte value)
    {
        Write(step, time);
        WritePin(bus.Scl);
        WritePin(bus.Sda);
        writer.Write(value);
    }

    public byte Ask(Report step, long time, (Pin Scl, Pin Sda) bus, byte value)
    {
        Tell(step, time, bus, value);
        writer.Flush();
        return answers.ReadByte();
    }

    /// Null if the wire is held low.
    public byte? AskOneWire(long time, Pin pin, byte value, uint baud)
    {
        Write(Report.OneWire, time);
        WriteSerial(pin, value, baud);
        writer.Flush();
        var heard = answers.ReadByte();
        return answers.ReadBoolean() ? heard : null;
    }

    /// Words that repeat the last span go as a count of zero.
    public void Scan(long time, Route route, long start, ReadOnlySpan<ushort> words)
    {
        Write(Report.Scan, time);
        writer.Write((byte)route.Port.Index);
        WritePin(route.Clock);
        writer.Write(route.Driven);
        WriteTime(start);
        writer.Write((double)route.Period / Timeline.Nanosecond);
        if (Repeats(words))
        {
            writer.Write(0);
            return;
        }
        words.CopyTo(lastWords);
        lastCount = words.Length;
        WriteBytes(MemoryMarshal.AsBytes(words));
    }

    public void Complaint(long time, string text)
    {
        if (complaints.Count < MostComplaints && complaints.Add(text))
        {
            Write(Report.Complaint, time);
            WriteBytes(Encoding.UTF8.GetBytes(text));
        }
    }

    void Write(Report report, long time)
    {
        writer.Write([(byte)report, node]);
        WriteTime(time);
    }

    void Write(Report report, long time, PortState state)
    {
        Write(report, time);
        writer.Write((byte)state.Port);
        writer.Write(state.Driven);
        writer.Write(state.High);
    }

    void WriteTime(long ticks) => writer.Write(ticks / Timeline.Nanosecond);

    void WritePin(Pin? pin) => writer.Write([(byte)(pin?.Port ?? NoPort), (byte)(pin?.Number ?? 0)]);

    void WriteBurst(SpiRoute route, long start, ReadOnlySpan<byte> bytes)
    {
        WritePin(route.Clock);
        WritePin(route.Data);
        writer.Write(route.Mode);
        WriteTime(start);
        writer.Write((double)route.BitTime / Timeline.Nanosecond);
        WriteBytes(bytes);
    }

    void WriteRoute(BusRoute route)
    {
        WritePin(route.Select);
        writer.Write((byte)route.AddressPins.Length);
        Array.ForEach(route.AddressPins, pin => WritePin(pin));
        WriteTime(route.Low);
        WriteTime(route.High);
    }

    void WriteDump(uint[] registers, uint ramStart, ReadOnlySpan<byte> ram)
    {
        Array.ForEach(registers, writer.Write);
        writer.Write(ramStart);
        WriteBytes(ram);
    }

    void WriteSerial(Pin pin, byte value, uint baud)
    {
        WritePin(pin);
        writer.Write(value);
        writer.Write(baud);
    }

    void WriteBytes(ReadOnlySpan<byte> bytes)
    {
        writer.Write(bytes.Length);
        writer.Write(bytes);
    }
}
