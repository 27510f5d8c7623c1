// Answers the bench's requests, one at a time and on one thread. `wire.rs` is the other end.

using System.IO;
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
        ReadCounters,
        ReadRegisters,
    }

    enum Input : byte
    {
        End,
        Power,
        Pin,
        Analog,
        Uart,
        PullUp,
        HoldSda,
        Scan,
        Reset,
        Hang,
        CutPower,
        Watch,
        Unwatch,
        PendAt,
        Write,
        SetRegister,
        Panic,
        Consult,
        Overlook,
        Defect,
        Halt,
        Cable,
        Phy,
        FramePiece,
        Frame,
        Flood,
        UniqueId,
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
            case Request.ReadCounters:
                WriteCounters(chips[requests.ReadByte()]);
                break;
            case Request.ReadRegisters:
                var core = chips[requests.ReadByte()].Core;
                for (var number = 0; number < 16; number++)
                {
                    replies.Write((uint)core.GetRegister(number).RawValue);
                }
                break;
            default:
                throw new InvalidDataException($"unknown request {request}");
        }
    }

    void WriteCounters(Chip chip)
    {
        replies.Write(chip.Time.ExecutedInstructions);
        replies.Write(chip.Time.Slept / Timeline.Nanosecond);
        replies.Write(chip.Flash.Operations);
        replies.Write(chip.Flash.Changes);
        Array.ForEach(chip.Nvic.Taken, replies.Write);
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
        // A pin is its port and then its number, a byte each.
        static Pin PinIn(uint half) => new((byte)half, (byte)(half >> 8));
        var (target, value) = (requests.ReadUInt32(), requests.ReadUInt32());
        var pin = PinIn(target);
        return input switch
        {
            Input.Power => () => chip.Power(value != 0),
            Input.Pin => () => chip.Ports[pin.Port].SetLevel(pin.Number, (Level)value),
            Input.Analog => () => chip.Ports[pin.Port].SetVoltage(pin.Number, (ushort)value),
            Input.Uart => () => chip.Receive(pin, (byte)value, value >> 8),
            Input.PullUp => () => chip.Ports[pin.Port].PullUp(pin.Number),
            Input.Consult => () => chip.Ports[pin.Port].Consult(pin.Number),
            Input.Overlook => () => chip.Ports[pin.Port].Overlook(pin.Number),
            Input.HoldSda => () => chip.StuckSlave = value == 0 ? null : new(chip, pin, PinIn(target >> 16), value),
            Input.Scan => () => chip.SpoilScan((ScanFault)value),
            Input.Reset => () => chip.RequestReset((ResetCause)value),
            Input.Defect => () => chip.Defect = (Defect)value,
            Input.Cable => () => chip.Phy.Plug((LinkMode)value),
            Input.Phy => () => chip.Phy.Fail((PhyFault)value),
            Input.FramePiece => () => chip.Ethernet.Gather(target | ((ulong)value << 32)),
            Input.Frame => () => chip.Ethernet.Arrive((int)value),
            Input.Flood => () => chip.Ethernet.Flood((int)value),
            Input.UniqueId => () => chip.UniqueId = (target, value),
            Input.Hang => chip.Time.StopCore,
            Input.Panic => chip.Panic,
            Input.CutPower => () => chip.Flash.CutPowerDuring(target, seed: value),
            Input.Watch => () => chip.Debugger.Watch(target & ~1u),
            Input.Unwatch => chip.Debugger.Forget,
            Input.PendAt => () => chip.Debugger.PendAt(target & ~1u, (int)value),
            Input.Halt => () => chip.Halter.Request(new(target, value)),
            Input.Write => () => chip.Debugger.Write(target, value),
            Input.SetRegister => () => chip.Core.SetRegister((int)target % 16, value),
            _ => throw new InvalidDataException($"unknown input {input}"),
        };
    }
}
