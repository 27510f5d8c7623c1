// Renode's Cortex-M4, stepped by the timeline instead of by a thread of its own.

using System;
using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Peripherals.IRQControllers;
using Antmicro.Renode.Utilities.Binding;

namespace Tockade;

public sealed class Core(IMachine machine, NVIC nvic) : CortexM("cortex-m4", machine, nvic)
{
    /// Renode binds this to its translation library by name.
    [Import]
    readonly Func<int> tlibIsWfi = null!;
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

    /// Renode stays asleep after it takes an exception that was pending when `wfi` ran.
    public void Wake()
    {
        if (tlibIsWfi() != 0)
        {
            woken = true;
            RequestReturn();
        }
    }

    public override ExecutionResult ExecuteInstructions(ulong numberOfInstructionsToExecute, out ulong numberOfExecutedInstructions)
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
