// Writes what one chip does to the bench, stamped with virtual time.

using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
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
}

public sealed class Probe(BinaryWriter bench, byte node)
{
    /// Firmware that has run wild can give endless different ones.
    const int MostComplaints = 50;
    const byte NoPort = 0xFF;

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

    public void Reset(long time) => Write(Report.Reset, time);

    public void Uart(long time, Pin pin, byte value, uint baud)
    {
        Write(Report.Uart, time);
        writer.Write([(byte)pin.Port, (byte)pin.Number, value]);
        writer.Write(baud);
    }

    /// Words that repeat the last span go as a count of zero.
    public void Scan(long time, Route route, long start, ReadOnlySpan<ushort> words)
    {
        Write(Report.Scan, time);
        var clock = route.Clock ?? new Pin(NoPort, 0);
        writer.Write([(byte)route.Port.Index, (byte)clock.Port, (byte)clock.Number]);
        writer.Write(route.Driven);
        writer.Write(start / Timeline.Nanosecond);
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
        writer.Write(time / Timeline.Nanosecond);
    }

    void Write(Report report, long time, PortState state)
    {
        Write(report, time);
        writer.Write((byte)state.Port);
        writer.Write(state.Driven);
        writer.Write(state.High);
    }

    void WriteBytes(ReadOnlySpan<byte> bytes)
    {
        writer.Write(bytes.Length);
        writer.Write(bytes);
    }
}
