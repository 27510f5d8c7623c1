// One STM32F429: a Renode machine, its supply and its reset.

using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.CPU;

namespace Tockade;

public enum ResetCause : byte
{
    Requested,
    Watchdog,
    Pin,
    BrownOut,
}

public sealed class Chip
{
    /// The shortest pulse that the reset circuit makes.
    const long ResetPulse = 20 * Timeline.Microsecond;

    readonly List<Peripheral> peripherals = [];
    readonly Usart[] usarts;
    readonly ExceptionGuard guard;
    readonly Timeline.Alarm reset;
    readonly int index;
    Region keptZero;
    int powerUps;
    bool powered;
    ResetCause resetCause;

    public Chip(int index, Probe probe)
    {
        this.index = index;
        Probe = probe;
        Machine = new Machine();
        EmulationManager.Instance.CurrentEmulation.AddMachine(Machine, $"node{index}");
        Nvic = new SystemControl(this);
        Core = new Core(this, Nvic);
        Time = new Timeline(Core, AfterSlice);
        Memory = new Memory(Machine);
        reset = Time.NewAlarm(Reset);
        (Flash, Debugger, guard) = (new(this), new(this), new(this, Nvic));
        (Rcc, Peers, Halter) = (new(this), new(this), new(this));
        Phy = new(this);
        Ports = [.. Enumerable.Range(0, GpioPort.Count).Select(port => new GpioPort(this, port))];

        List<(Region Region, IBusPeripheral Part)> map = [.. Memory.Banks, (Platform.SystemControl, Nvic)];
        foreach (var (region, peripheral) in Platform.Peripherals(this))
        {
            map.Add((region, peripheral));
            peripherals.Add(peripheral);
            Core.AddShortcut(region, peripheral);
        }
        (Dma1, Dma2) = (peripherals.OfType<Dma>().First(), peripherals.OfType<Dma>().Last());
        FlashInterface = peripherals.OfType<FlashInterface>().Single();
        Fmc = peripherals.OfType<Fmc>().Single();
        (Rtc, PowerControl) = (peripherals.OfType<Rtc>().Single(), peripherals.OfType<PowerControl>().Single());
        Ethernet = peripherals.OfType<Ethernet>().Single();
        usarts = [.. peripherals.OfType<Usart>()];
        map.AddRange([.. Unmapped.Between(this, map.Select(entry => entry.Region))]);
        foreach (var (region, part) in map)
        {
            Machine.SystemBus.Register(part, new BusRangeRegistration(region.Start, region.Size));
        }
        Core.Attach();
    }

    public Machine Machine { get; }
    public Core Core { get; }
    public SystemControl Nvic { get; }
    public Debugger Debugger { get; }
    public Halter Halter { get; }
    public Timeline Time { get; }
    public Memory Memory { get; }
    public FlashArray Flash { get; }
    public FlashInterface FlashInterface { get; }
    public Probe Probe { get; }
    public Peers Peers { get; }
    public Fmc Fmc { get; }
    public Ethernet Ethernet { get; }
    public Lan8742a Phy { get; }
    public Rcc Rcc { get; }
    public Rtc Rtc { get; }
    public PowerControl PowerControl { get; }
    public Dma Dma1 { get; }
    public Dma Dma2 { get; }
    public IReadOnlyList<GpioPort> Ports { get; }
    public IReadOnlyList<Peripheral> Peripherals => peripherals;

    /// The two words that tell it from other chips. The bench chooses them.
    public (uint Low, uint Middle) UniqueId { get; set; }

    public bool Powered => powered;

    /// The chip's only source of chance. It differs between nodes and between power-ups.
    public Random Noise { get; private set; } = new(0);

    /// It outlasts a reset, but not the power.
    public StuckSlave? StuckSlave { get; set; }

    public ScanFault ScanFault { get; set; }

    public Defect Defect { get; set; }

    /// Makes this a new board, switched off at time zero. Power-up leaves `zeroed` free of garbage.
    public void Load(ReadOnlySpan<byte> flash, Region zeroed)
    {
        Probe.Mute();
        Halt();
        Power(false);
        Probe.Begin();
        Time.Rewind();
        foreach (var port in Ports)
        {
            port.Unplug();
        }
        Ethernet.Flood(length: 0);
        Phy.Plug(LinkMode.None);
        Phy.Fail(PhyFault.None);
        Flash.Load(flash);
        Debugger.Forget();
        Halter.Forget();
        Array.Clear(Nvic.Taken);
        (StuckSlave, ScanFault, Defect) = (null, ScanFault.None, Defect.None);
        keptZero = zeroed;
        powerUps = 0;
        UniqueId = ((uint)index, 0);
    }

    public void Power(bool on)
    {
        if (on == powered)
        {
            return;
        }
        Halt();
        powered = on;
        if (on)
        {
            Noise = new Random(unchecked(((index << 16) + ++powerUps) * 0x2545_F491));
            Memory.Scramble(Noise, keptZero);
            Rcc.NotePowerOn();
            Rtc.ClearDomain();
            Boot(delay: 0);
        }
        else
        {
            Memory.Drain();
            StuckSlave = null;
        }
    }

    /// For a cut whose time the bench does not know.
    public void LosePower()
    {
        Probe.PowerCut(Time.Now);
        Power(false);
    }

    public void RunUntil(long time)
    {
        Peers.Forget();
        Time.RunUntil(time, this);
    }

    public void CatchUpDma()
    {
        Dma1.CatchUp();
        Dma2.CatchUp();
    }

    public GpioPort? PortWithOutputAt(uint address)
    {
        var first = GpioPort.AddressOf(0);
        var (index, offset) = Math.DivRem(address - first, GpioPort.AddressOf(1) - first);
        return index < Ports.Count && offset == GpioPort.Odr ? Ports[(int)index] : null;
    }

    /// Reports what has gone out so far, because a port is about to change.
    public void Cut(GpioPort port)
    {
        Dma1.Cut(port);
        Dma2.Cut(port);
        Fmc.Flush();
    }

    /// This and the next go round a change of clocks or of pin functions, which any part may feel.
    public void CatchUpAll() => peripherals.ForEach(peripheral => peripheral.CatchUp());

    public void ReplanAll() => peripherals.ForEach(peripheral => peripheral.Replan());

    public void RequestReset(ResetCause cause)
    {
        resetCause = cause;
        reset.Set(powered ? 0 : Timeline.Never);
    }

    public void Panic()
    {
        if (powered)
        {
            Debugger.Panic();
        }
    }

    public void SpoilScan(ScanFault fault)
    {
        ScanFault = fault;
        Dma2.Replan();
    }

    public void Receive(Pin pin, byte value, uint baud)
    {
        foreach (var usart in usarts)
        {
            usart.Receive(pin, value, baud);
        }
    }

    /// A level-sensitive line into the interrupt controller.
    public GPIO Irq(int number)
    {
        var line = new GPIO();
        line.Connect(Nvic, number);
        return line;
    }

    public void Complain(string text) => Probe.Complaint(Time.Now, text);

    /// For what the running instruction did.
    public void ComplainHere(string text) => Complain($"{text}, pc 0x{Core.PC.RawValue:x8}");

    void AfterSlice(ExecutionResult result)
    {
        guard.Settle();
        var atBreakpoint = result == ExecutionResult.StoppedAtBreakpoint;
        var halted = Halter.AfterSlice(atBreakpoint);
        Debugger.AfterSlice(atBreakpoint && !halted);
        if (result == ExecutionResult.Aborted)
        {
            ComplainHere("the CPU stopped: it ran outside memory, or met an instruction that Renode lacks");
            Time.StopCore();
        }
    }

    void Reset()
    {
        Halt();
        Rcc.NoteReset(resetCause);
        Probe.Reset(Time.Now, resetCause);
        Boot(ResetPulse);
    }

    void Halt()
    {
        Time.StopCore();
        reset.Set(Timeline.Never);
        Flash.Interrupt();
        Debugger.Reset();
        // The scan goes first, so that its last words are reported before the pins let go.
        CatchUpDma();
        Dma2.Reset();
        ScanFault = ScanFault == ScanFault.ErrorAlways ? ScanFault : ScanFault.None;
        foreach (var peripheral in peripherals)
        {
            peripheral.Reset();
        }
        Phy.Reset();
        Nvic.PowerOnReset();
        guard.Reset();
    }

    void Boot(long delay)
    {
        Core.Boot(Platform.Flash.Start);
        Time.StartCore(delay);
    }
}
