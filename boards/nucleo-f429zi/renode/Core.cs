// Renode's Cortex-M4, stepped by the timeline instead of by a thread of its own.

using System;
using System.Reflection;
using System.Runtime.InteropServices;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Utilities.Binding;

namespace Tockade;

public sealed unsafe class Core(IMachine machine, SystemControl nvic) : CortexM("cortex-m4", machine, nvic)
{
    /// Shortcuts cover the buses from APB1 to the end of AHB1, and the system's own registers.
    const uint PageBytes = 0x100, BusesStart = 0x4000_0000, BusesBytes = 0x3_0000;

    readonly (uint, IDoubleWordPeripheral?)[] shortcuts = new (uint, IDoubleWordPeripheral?)[BusesBytes / PageBytes];

    /// Straight into the translation library. Renode's wrappers cost more than these do.
    delegate* unmanaged[SuppressGCTransition]<ulong> countInstructions;
    delegate* unmanaged[SuppressGCTransition]<uint> readStatus, isWaiting;
    bool woken, waiting;

    public ulong Instructions => countInstructions();

    /// Running it now would do nothing.
    public bool Asleep => waiting && !nvic.Calls;

    /// Outside a handler, and so on the way to or from a process.
    public bool InThread => (readStatus() & 0x1FF) == 0;

    public bool Unprivileged => InThread && (Control.RawValue & 1) != 0;

    public void Attach()
    {
        const BindingFlags Private = BindingFlags.Instance | BindingFlags.NonPublic;
        var binder = typeof(TranslationCPU).GetField("binder", Private)!.GetValue(this);
        var library = (nint)typeof(NativeBinder).GetField("libraryAddress", Private)!.GetValue(binder)!;
        nint Find(string name) => NativeLibrary.GetExport(library, $"tlib_{name}");
        countInstructions = (delegate* unmanaged[SuppressGCTransition]<ulong>)Find("get_total_executed_instructions");
        readStatus = (delegate* unmanaged[SuppressGCTransition]<uint>)Find("get_xpsr");
        isWaiting = (delegate* unmanaged[SuppressGCTransition]<uint>)Find("is_wfi");

        machine.SystemBus.Register(this, new CPURegistrationPoint());
        nvic.IRQ.Connect(this, 0);
        // There is no other core to tell of changed code.
        SetBroadcastDirty(false);
        // Renode passes interrupts only to a started core.
        started = true;
    }

    /// Takes word accesses straight to a peripheral. The way through Renode's bus is several times
    /// as long, and a driver that polls would spend most of the emulator's time on it.
    public void AddShortcut(Region region, IDoubleWordPeripheral registers)
    {
        for (var at = region.Start - BusesStart; at < BusesBytes && BusesStart + at < region.End; at += PageBytes)
        {
            shortcuts[at / PageBytes] = (region.Start, registers);
        }
    }

    /// Renode binds this and the next two in place of its own.
    [Export]
    public new ulong ReadDoubleWordFromBus(ulong address, ulong state) =>
        Shortcut((uint)address) is (var start, { } registers)
            ? registers.ReadDoubleWord((uint)address - start)
            : base.ReadDoubleWordFromBus(address, state);

    [Export]
    public new void WriteDoubleWordToBus(ulong address, ulong value, ulong state)
    {
        if (Shortcut((uint)address) is (var start, { } registers))
        {
            registers.WriteDoubleWord((uint)address - start, (uint)value);
        }
        else
        {
            base.WriteDoubleWordToBus(address, value, state);
        }
    }

    /// Called at each end of every critical section.
    [Export]
    public int FindPendingIRQ() => nvic.Search();

    /// Renode stays asleep after it takes an exception that was pending when `wfi` ran.
    public void Wake()
    {
        if (isWaiting() != 0)
        {
            woken = true;
            RequestReturn();
        }
    }

    public override ExecutionResult ExecuteInstructions(
        ulong numberOfInstructionsToExecute, out ulong numberOfExecutedInstructions)
    {
        var result = base.ExecuteInstructions(numberOfInstructionsToExecute, out numberOfExecutedInstructions);
        waiting = result == ExecutionResult.WaitingForInterrupt && !woken && isWaiting() != 0;
        if (woken)
        {
            TlibCleanWfiProcState();
            woken = false;
        }
        return result;
    }

    public void Boot(uint vectorTable)
    {
        Reset();
        waiting = false;
        VectorTableOffset = vectorTable;
        SP = Bus.ReadDoubleWord(vectorTable);
        PC = Bus.ReadDoubleWord(vectorTable + 4);
    }

    (uint Start, IDoubleWordPeripheral? Registers) Shortcut(uint address) =>
        address - BusesStart < BusesBytes ? shortcuts[(address - BusesStart) / PageBytes]
        : Platform.SystemControl.Contains(new(address, 4)) ? (Platform.SystemControl.Start, nvic)
        : default;
}
