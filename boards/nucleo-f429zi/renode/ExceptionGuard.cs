// Holds exception entry and return to the architecture, where Renode would let a process escape.

namespace Tockade;

public sealed class ExceptionGuard
{
    /// Renode's numbers for why it called the entry hook. Any other is a fault too.
    const ulong SupervisorCall = 2, Entering = 5, Breakpoint = 7;
    const uint FrameBytes = 32;
    const uint Mstkerr = 1 << 4;

    /// The default memory map never lets code run here.
    const uint NeverExecutable = 0xE000_0000;

    readonly Chip chip;
    readonly SystemControl system;
    readonly CrashCatcher crashes;
    Action? repair;
    bool faultRaised, callRaised;

    public ExceptionGuard(Chip chip, SystemControl system)
    {
        this.chip = chip;
        this.system = system;
        crashes = new(chip);
        Core.AddHookAtInterruptBegin(BeforeEntry);
        Core.AddHookAtInterruptEnd(_ => BeforeReturn());
    }

    Core Core => chip.Core;

    public void Reset() => (repair, faultRaised, callRaised) = (null, false, false);

    /// Puts the stack pointers right, after Renode has used the sink and before the next instruction.
    public void Settle()
    {
        repair?.Invoke();
        repair = null;
    }

    void BeforeEntry(ulong cause)
    {
        Settle();
        chip.CatchUpDma();
        chip.Debugger.NoteException(raisedByInstruction: cause != Entering);
        if (cause == Entering)
        {
            Enter();
        }
        else if (cause == SupervisorCall)
        {
            callRaised = true;
        }
        else
        {
            Raise(cause);
        }
    }

    void Enter()
    {
        Core.Wake();
        if (faultRaised)
        {
            system.DropDebugMonitor();
        }
        if (Core.Unprivileged)
        {
            LeaveProcess();
        }
        faultRaised = callRaised = false;
    }

    /// Renode retries the instruction for ever when its fault cannot pre-empt. So the second try
    /// is turned into an entry, to HardFault.
    void Raise(ulong cause)
    {
        if (system.InHardFault)
        {
            chip.ComplainHere("the CPU locked up: it faulted in the HardFault handler");
            chip.Time.StopCore();
        }
        else if (faultRaised)
        {
            system.Escalate();
            Core.RaiseException((uint)Entering);
            Enter();
        }
        else
        {
            faultRaised = true;
            if (cause == Breakpoint)
            {
                system.EscalateBreakpoint();
            }
        }
    }

    /// Renode pushes the frame with the handler's privilege. Silicon refuses the writes, moves the
    /// stack pointer all the same, and leaves both MemManage and the first exception pending.
    void LeaveProcess()
    {
        if (!system.FaultHandlersEnabled)
        {
            chip.Complain("a process ran with a fault handler disabled in SHCSR, so its fault would be a HardFault");
        }
        var sp = (uint)Core.SP.RawValue;
        var frame = (sp & ~7u) - FrameBytes;
        var frameFits = system.ProcessMayWrite(frame) && system.ProcessMayWrite(frame + FrameBytes - 4);
        crashes.NoteDeparture(sp, faulted: faultRaised || !frameFits, called: callRaised);
        if (frameFits)
        {
            return;
        }
        Core.FaultStatus |= Mstkerr;
        system.SetPendingIRQ(SystemControl.MemManage);
        var onProcessStack = Core.CurrentSP.RawValue != 0;
        Core.SP = Platform.Sink.Start + FrameBytes;
        RepairLater(onProcessStack ? () => Core.OtherSP = frame : () => Core.SP = frame);
    }

    /// Renode takes a thread's jump to 0xFFFFFFxx for a return, and would pop the kernel's stack.
    /// On silicon it is a fetch from where nothing may run, so it is made into one.
    void BeforeReturn()
    {
        if (!Core.InThread)
        {
            chip.Halter.NoteReturn();
            return;
        }
        uint R(int number) => (uint)Core.GetRegister(number).RawValue;
        ReadOnlySpan<uint> frame = [R(0), R(1), R(2), R(3), R(12), R(14), NeverExecutable, Core.XProgramStatusRegister];
        MemoryMarshal.AsBytes(frame).CopyTo(chip.Memory[Platform.Sink]);
        var stacks = (Core.SP, Core.OtherSP, Core.CurrentSP);
        Core.SP = Core.OtherSP = Platform.Sink.Start;
        RepairLater(() => (Core.SP, Core.OtherSP, Core.CurrentSP) = stacks);
    }

    void RepairLater(Action action)
    {
        repair = action;
        Core.RequestReturn();
    }
}
