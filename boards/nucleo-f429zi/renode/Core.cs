// Renode's Cortex-M4, stepped by the timeline instead of by a thread of its own.

using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Peripherals.IRQControllers;

namespace Tockade;

public sealed class Core(IMachine machine, NVIC nvic) : CortexM("cortex-m4", machine, nvic)
{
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

    public void Boot(uint vectorTable)
    {
        Reset();
        VectorTableOffset = vectorTable;
        SP = Bus.ReadDoubleWord(vectorTable);
        PC = Bus.ReadDoubleWord(vectorTable + 4);
    }
}
