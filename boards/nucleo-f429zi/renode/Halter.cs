// Halts the chip in one app, for a debugger: on request, at a breakpoint, after a step or at a crash.

namespace Tockade;

public enum HaltCause : byte
{
    Request,
    Breakpoint,
    Step,
    Fault,
    Panic,
}

public enum Motion : byte
{
    Detach,
    Continue,
    Step,
}

/// A halt is a question to the bench, so no time passes on any chip until it has been answered.
public sealed class Halter
{
    /// Longer than a game sleeps, even in the background. After this, a request halts the chip wherever it is.
    const long Patience = 120 * Timeline.Millisecond;

    readonly Chip chip;
    readonly Timeline.Alarm deadline;

    /// The app's flash.
    Region code;
    uint[] breakpoints = [];
    bool attached;

    /// The instruction to get past, and the core's count as the last slice ended.
    (uint Address, ulong CoreCount)? step;

    public Halter(Chip chip)
    {
        this.chip = chip;
        deadline = chip.Time.NewAlarm(() => Halt(HaltCause.Request));
    }

    Core Core => chip.Core;

    uint Pc => (uint)Core.PC.RawValue;

    bool Requested => deadline.Due != Timeline.Never;

    bool InApp => Core.Unprivileged && IsAppCode(Pc);

    public void Request(Region appCode)
    {
        code = appCode;
        deadline.Set(Math.Min(deadline.Due, chip.Time.Now + Patience));
    }

    public void Forget() => Resume(Motion.Detach, []);

    /// Ends the slice at a return from an exception, which may lead into the app.
    public void NoteReturn()
    {
        if (Requested || step is not null)
        {
            Core.RequestReturn();
        }
    }

    /// After a wild jump, only the return address is still in the app.
    public void NoteCrash(HaltCause cause)
    {
        if (attached && (IsAppCode(Pc) || IsAppCode((uint)Core.LR.RawValue)))
        {
            Halt(cause);
        }
    }

    /// Says whether the slice ended at one of this class's breakpoints.
    public bool AfterSlice(bool atBreakpoint)
    {
        if (atBreakpoint && breakpoints.Contains(Pc))
        {
            Halt(HaltCause.Breakpoint);
            return true;
        }
        if (Requested && InApp)
        {
            Halt(HaltCause.Request);
        }
        else if (step is var (address, coreCount))
        {
            // An interrupt comes back to the same instruction, not yet run. A branch to itself has run.
            if (InApp && (Pc != address || (chip.Time.SingleStep && Core.Instructions != coreCount)))
            {
                Halt(HaltCause.Step);
            }
            else
            {
                StepFrom(address);
            }
        }
        return false;
    }

    bool IsAppCode(uint address) => code.Contains(new(address, 1));

    void Halt(HaltCause cause)
    {
        var registers = Core.ReadRegisters();
        var (motion, wanted) = chip.Probe.AskDebugger(
            chip.Time.Now, cause, chip.Memory[code], registers, Platform.Sram.Start, chip.Memory[Platform.Sram]);
        for (var number = 0; number < 16; number++)
        {
            if (registers[number] != Core.GetRegister(number).RawValue)
            {
                Core.SetRegister(number, registers[number]);
            }
        }
        Resume(motion, wanted);
    }

    void Resume(Motion motion, uint[] wanted)
    {
        foreach (var address in breakpoints.Except(wanted))
        {
            Core.SetBreakpoint(address, false);
        }
        foreach (var address in wanted.Except(breakpoints))
        {
            Core.SetBreakpoint(address, true);
        }
        deadline.Set(Timeline.Never);
        (breakpoints, attached, step, chip.Time.SingleStep) = (wanted, motion != Motion.Detach, null, false);
        if (motion == Motion.Step)
        {
            StepFrom(Pc);
        }
    }

    /// The kernel and the other apps run at full speed, so a step goes over system calls and interrupts.
    void StepFrom(uint address) => (step, chip.Time.SingleStep) = ((address, Core.Instructions), InApp);
}
