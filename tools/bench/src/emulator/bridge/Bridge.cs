// Answers the bench's requests, one at a time and on one thread. `wire.rs` is the other end.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Antmicro.Renode.Logging;

namespace Tockade;

public sealed class Bridge(BinaryReader requests, BinaryWriter replies)
{
    /// Renode is slow to make a machine, so they are kept from one load to the next.
    readonly List<Chip> chips = [];
    readonly List<(Chip Chip, long Time, Action? Deliver)> steps = [];
    int loaded;

    enum Request : byte
    {
        Load,
        Run,
        ReadMemory,
        CountInstructions,
    }

    enum Input : byte
    {
        End,
        Power,
        Pin,
        Analog,
        Uart,
    }

    /// Returns when the bench hangs up.
    public static void Serve(Stream socket)
    {
        Logger.AddBackend(ConsoleBackend.Instance, "console");
        Logger.SetLogLevel(ConsoleBackend.Instance, LogLevel.Error, -1);
        using var requests = new BinaryReader(new BufferedStream(socket));
        using var replies = new BinaryWriter(new BufferedStream(socket, 1 << 16));
        var bridge = new Bridge(requests, replies);
        for (int request; (request = requests.BaseStream.ReadByte()) >= 0; replies.Flush())
        {
            bridge.Answer((Request)request);
        }
    }

    void Answer(Request request)
    {
        switch (request)
        {
            case Request.Load:
                Load();
                replies.Write((byte)Report.End);
                break;
            case Request.Run:
                Run();
                replies.Write((byte)Report.End);
                break;
            case Request.ReadMemory:
                var bytes = chips[requests.ReadByte()].Memory[ReadRegion()];
                replies.Write(bytes.Length);
                replies.Write(bytes);
                break;
            case Request.CountInstructions:
                replies.Write(chips[requests.ReadByte()].Time.ExecutedInstructions);
                break;
            default:
                throw new InvalidDataException($"unknown request {request}");
        }
    }

    Region ReadRegion() => new(requests.ReadUInt32(), requests.ReadUInt32());

    long ReadTime() => requests.ReadInt64() * Timeline.Nanosecond;

    void Load()
    {
        var zeroed = ReadRegion();
        loaded = requests.ReadByte();
        while (chips.Count < loaded)
        {
            chips.Add(new Chip(chips.Count, new Probe(replies, requests, (byte)chips.Count)));
        }
        foreach (var chip in chips.Take(loaded))
        {
            chip.Load(requests.ReadBytes(requests.ReadInt32()), zeroed);
        }
    }

    /// Nodes meet only through the bench, so each runs the whole span in turn.
    void Run()
    {
        var until = ReadTime();
        // The bench reads no report until it has written every input, so all are taken first.
        steps.Clear();
        for (var node = 0; node < loaded; node++)
        {
            var chip = chips[node];
            for (Input input; (input = (Input)requests.ReadByte()) != Input.End;)
            {
                steps.Add((chip, ReadTime(), ReadInput(chip, input)));
            }
            steps.Add((chip, until, null));
        }
        foreach (var (chip, time, deliver) in steps)
        {
            chip.RunUntil(time);
            deliver?.Invoke();
        }
    }

    Action ReadInput(Chip chip, Input input)
    {
        var (target, number, value) = (requests.ReadByte(), requests.ReadByte(), requests.ReadUInt32());
        return input switch
        {
            Input.Power => () => chip.Power(value != 0),
            Input.Pin => () => chip.Ports[target].SetLevel(number, (Level)value),
            Input.Analog => () => chip.Ports[target].SetVoltage(number, (ushort)value),
            Input.Uart => () => chip.Receive(new Pin(target, number), (byte)value, value >> 8),
            _ => throw new InvalidDataException($"unknown input {input}"),
        };
    }
}
