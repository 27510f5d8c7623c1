// Renode's Cortex-M4, stepped by the timeline instead of by a thread of its own.

using System;
using System.Collections.Generic;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Peripherals.IRQControllers;
using Antmicro.Renode.Utilities.Binding;

namespace Tockade;

public sealed class Core(IMachine machine, NVIC nvic) : CortexM("cortex-m4", machine, nvic)
{
    const uint PageBytes = 0x100;

    /// Renode binds this to its translation library by name.
    [Import]
    readonly Func<int> tlibIsWfi = null!;
    readonly Dictionary<uint, (uint Start, IDoubleWordPeripheral Registers)> shortcuts = [];
    bool woken;

    /// Outside a handler, and so on the way to or from a process.
    public bool InThread => (XProgramStatusRegister & 0x1FF) == 0;

    public bool Unprivileged => InThread && (Control.RawValue & 1) != 0;

    public void Attach(NVIC controller)
    {
        machine.SystemBus.Register(this, new CPURegistrationPoint());
        controller.IRQ.Connect(this, 0);
        // There is no other core to tell of changed code.
        SetBroadcastDirty(false);
        // Renode passes interrupts only to a started core.
        started = true;
    }

    /// Takes word accesses straight to a peripheral. The way through Renode's bus is several times
    /// as long, and a driver that polls would spend most of the emulator's time on it.
    public void AddShortcut(Region region, IDoubleWordPeripheral registers)
    {
        for (var offset = 0u; offset < region.Size; offset += PageBytes)
        {
            shortcuts[(region.Start + offset) / PageBytes] = (region.Start, registers);
        }
    }

    /// Renode binds this and the next in place of its own.
    [Export]
    public new ulong ReadDoubleWordFromBus(ulong address, ulong state) =>
        shortcuts.TryGetValue((uint)address / PageBytes, out var to)
            ? to.Registers.ReadDoubleWord((uint)address - to.Start)
            : base.ReadDoubleWordFromBus(address, state);

    [Export]
    public new void WriteDoubleWordToBus(ulong address, ulong value, ulong state)
    {
        if (shortcuts.TryGetValue((uint)address / PageBytes, out var to))
        {
            to.Registers.WriteDoubleWord((uint)address - to.Start, (uint)value);
        }
        else
        {
            base.WriteDoubleWordToBus(address, value, state);
        }
    }

    /// Renode stays asleep after it takes an exception that was pending when `wfi` ran.
    public void Wake()
    {
        if (tlibIsWfi() != 0)
        {
            woken = true;
            RequestReturn();
        }
    }

    public override ExecutionResult ExecuteInstructions(
        ulong numberOfInstructionsToExecute, out ulong numberOfExecutedInstructions)
    {
        var result = base.ExecuteInstructions(numberOfInstructionsToExecute, out numberOfExecutedInstructions);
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
        VectorTableOffset = vectorTable;
        SP = Bus.ReadDoubleWord(vectorTable);
        PC = Bus.ReadDoubleWord(vectorTable + 4);
    }
}
