// A GPIO port: how its pins are set up, what it drives and what is wired to it.

using System.Globalization;
using System.Numerics;

namespace Tockade;

public readonly record struct Pin(int Port, int Number)
{
    /// From names such as "PA8 PE9".
    public static Pin[] List(string names) => [.. names.Split(' ').Select(Named)];

    public static Pin Named(string name) => new(name[1] - 'A', int.Parse(name[2..], CultureInfo.InvariantCulture));

    public override string ToString() => $"P{(char)('A' + Port)}{Number}";
}

public enum Level : byte
{
    Low,
    High,
    Open,
}

public enum PinMode
{
    Input,
    Output,
    Alternate,
    Analog,
}

public readonly record struct PortState(int Port, ushort Driven, ushort High);

public sealed class GpioPort(Chip chip, int port) : Peripheral(chip, $"GPIO{(char)('A' + port)}", new(Bus.Ahb1, port))
{
    /// Ports A to H, which the 144-pin package brings out.
    public const int Count = 8;
    public const uint Odr = 0x14;

    /// The datasheet promises 4 MHz of a pin at the lowest output speed.
    public const long SlowPinPeriod = Timeline.Second / 4_000_000;

    const long Moder = 0x00, Otyper = 0x04, Ospeedr = 0x08, Pupdr = 0x0C, Idr = 0x10;
    const long Bsrr = 0x18, Afrl = 0x20, Afrh = 0x24;

    /// Reading one pin reads them all, so a neighbour gets this long to be set up too.
    const long SetUpTime = Timeline.Millisecond;

    readonly ushort[] voltages = new ushort[16];
    readonly Action?[] listeners = new Action?[16];
    uint modes, openDrain, speeds, pulls, output;
    ulong functions;
    uint wired, heldLow, heldHigh, resistors, consulted, overlooked, listened;
    long? misreadSince;
    PortState reported = new(port, 0, 0);

    public int Index => port;

    public ushort Output => (ushort)output;

    /// The pins that the output register drives both ways.
    public ushort PushPull => (ushort)(Outputs & ~openDrain);

    public PortState State
    {
        get
        {
            var driven = Outputs & ~(openDrain & output);
            return new(port, (ushort)driven, (ushort)(driven & output));
        }
    }

    uint Outputs => PinsWith(modes, (uint)PinMode.Output);

    public static uint AddressOf(int port) => 0x4002_0000 + (0x400 * (uint)port);

    public PinMode Mode(int number) => (PinMode)modes.Field(2 * number, 2);

    public bool HasFunction(int number, int function) =>
        Mode(number) == PinMode.Alternate && (int)((functions >> (4 * number)) & 0xF) == function;

    /// From 0 for the slowest edges, to 3.
    public uint Speed(int number) => speeds.Field(2 * number, 2);

    public bool IsOpenDrain(int number) => openDrain.Bit(number);

    /// The pins whose drivers are at their slowest.
    public uint Slow => PinsWith(speeds, 0);

    public uint PulledUp => PinsWith(pulls, 1) | resistors;

    public ushort Voltage(int number) => voltages[number];

    public void SetVoltage(int number, ushort counts) => voltages[number] = counts;

    public void SetLevel(int number, Level level)
    {
        var bit = 1u << number;
        wired |= bit;
        heldLow = level == Level.Low ? heldLow | bit : heldLow & ~bit;
        heldHigh = level == Level.High ? heldHigh | bit : heldHigh & ~bit;
        listeners[number]?.Invoke();
    }

    /// The level of a pin that the chip does not drive.
    public bool IsPulledHigh(int number) => (heldHigh | (PulledUp & ~heldLow)).Bit(number);

    /// A peripheral takes this pin as an input, and is told whenever its level may have changed.
    public void Listen(int number, Action? listener)
    {
        listeners[number] = listener;
        listened = listener is null ? listened & ~(1u << number) : listened | (1u << number);
    }

    /// A resistor outside the chip.
    public void PullUp(int number) => resistors |= 1u << number;

    /// The part on this pin answers the chip's outputs, so the bench is asked for its level.
    public void Consult(int number) => consulted |= 1u << number;

    /// No answer of the bench's depends on this pin.
    public void Overlook(int number) => overlooked |= 1u << number;

    public void Unplug()
    {
        wired = heldLow = heldHigh = resistors = consulted = overlooked = 0;
        Array.Clear(voltages);
    }

    /// Takes the latest word of a scan, which has its own way to the bench.
    public void Scanned(ushort word) => output = word;

    /// Notes that the bench has heard of the present state by way of the scan.
    public void Reported() => reported = State;

    public override void Reset()
    {
        // The debug pins on ports A and B come up in use.
        (modes, speeds, pulls) = port switch
        {
            0 => (0xA800_0000u, 0x0C00_0000u, 0x6400_0000u),
            1 => (0x0000_0280u, 0x0000_00C0u, 0x0000_0100u),
            _ => (0u, 0u, 0u),
        };
        (openDrain, output, functions, misreadSince) = (0, 0, 0, null);
        Report();
    }

    public override void CatchUp() => Chip.CatchUpDma();

    protected override uint Read(long offset) => offset switch
    {
        Moder => modes,
        Otyper => openDrain,
        Ospeedr => speeds,
        Pupdr => pulls,
        Idr => ReadPins(),
        Odr => output,
        Bsrr => 0,
        Afrl => (uint)functions,
        Afrh => (uint)(functions >> 32),
        _ => UnknownRegister(offset),
    };

    protected override void Write(long offset, uint value)
    {
        var reroutes = offset is Moder or Otyper or Afrl or Afrh;
        if (reroutes)
        {
            Chip.CatchUpAll();
        }
        Reported();
        switch (offset)
        {
            case Moder: modes = value; break;
            case Otyper: openDrain = (ushort)value; break;
            case Ospeedr: speeds = value; break;
            case Pupdr: pulls = value; break;
            case Idr: break;
            case Odr: output = (ushort)value; break;
            case Bsrr: output = (output & ~(value >> 16)) | (ushort)value; break;
            case Afrl: functions = (functions & 0xFFFF_FFFF_0000_0000) | value; break;
            case Afrh: functions = (uint)functions | ((ulong)value << 32); break;
            default: UnknownRegister(offset); break;
        }
        Report();
        if (reroutes)
        {
            Chip.ReplanAll();
        }
    }

    /// The pins whose two-bit field in a register holds `value`.
    static uint PinsWith(uint register, uint value)
    {
        var differing = register ^ (value * 0x5555_5555);
        // Takes one bit from each field, and closes the gaps between them.
        var pins = ~(differing | (differing >> 1)) & 0x5555_5555;
        pins = (pins | (pins >> 1)) & 0x3333_3333;
        pins = (pins | (pins >> 2)) & 0x0F0F_0F0F;
        pins = (pins | (pins >> 4)) & 0x00FF_00FF;
        return (pins | (pins >> 8)) & 0xFFFF;
    }

    void Report()
    {
        var state = State;
        if (state != reported)
        {
            Chip.Cut(this);
            if ((((state.Driven ^ reported.Driven) | (state.High ^ reported.High)) & ~overlooked) != 0)
            {
                Chip.Peers.Forget();
            }
            Chip.Probe.Port(Now, reported = state);
            Chip.StuckSlave?.Notice();
        }
    }

    uint ReadPins()
    {
        for (var pins = consulted; pins != 0; pins &= pins - 1)
        {
            var number = BitOperations.TrailingZeroCount(pins);
            SetLevel(number, Chip.Peers.LevelAt(new(port, number)));
        }
        var (state, pulledUp, analog) = (State, PinsWith(pulls, 1), PinsWith(modes, (uint)PinMode.Analog));
        var notInputs = wired & ~listened & (state.Driven | analog | PinsWith(modes, (uint)PinMode.Alternate));
        var floating = wired & ~(notInputs | heldLow | heldHigh | pulledUp | PinsWith(pulls, 2));
        misreadSince = (notInputs | floating) == 0 ? null : misreadSince ?? Now;
        if (Now - misreadSince >= SetUpTime)
        {
            ComplainOf(notInputs, "is wired as an input but is not set up as one");
            ComplainOf(floating, "was read while open with no pull, so on silicon it would float");
        }
        var stuck = Chip.StuckSlave is { Holds: true, Sda: var sda } && sda.Port == port ? 1u << sda.Number : 0;
        var outside = heldHigh | ((pulledUp | resistors) & ~(heldLow | stuck));
        return (state.High | (outside & ~(uint)state.Driven)) & ~analog;
    }

    void ComplainOf(uint pins, string text)
    {
        for (; pins != 0; pins &= pins - 1)
        {
            Chip.Complain($"{new Pin(port, BitOperations.TrailingZeroCount(pins))} {text}");
        }
    }
}
