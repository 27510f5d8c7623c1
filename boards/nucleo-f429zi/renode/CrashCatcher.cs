// Copies a process's registers and stack as it crashes, before the kernel can clear them.

namespace Tockade;

public enum Crash : byte
{
    Fault,
    Panic,

    /// Only the kernel knows whether this is a hang, and by then the stack may be gone.
    Busy,
}

/// It only reads, so a run is the same with it as without.
public sealed class CrashCatcher(Chip chip)
{
    /// `exit_kind::PANIC`, which the panic handler passes to the kernel in r0.
    const uint PanicExit = 0x8000_0000;

    /// `svc 6`. In other system calls, the same r0 is the frames driver's number.
    static readonly byte[] ExitCall = [0x06, 0xDF];

    /// The most RAM that a process has. Each has a block of this size to itself.
    const uint BlockBytes = 32 * 1024;

    /// Less than the kernel gives an app to start, and far more than a frame takes.
    const long LongestCalm = 500 * Timeline.Millisecond;

    /// When the process in each block last made a system call.
    readonly long[] lastCalls = new long[8];

    /// For each exception that takes the core from a process.
    public void NoteDeparture(uint sp, bool faulted, bool called)
    {
        ref var lastCall = ref lastCalls[sp / BlockBytes % lastCalls.Length];
        lastCall = called ? chip.Time.Now : lastCall;
        Crash? crash = faulted ? Crash.Fault
            : called && IsPanic() ? Crash.Panic
            : chip.Time.Now - lastCall > LongestCalm ? Crash.Busy
            : null;
        if (crash is { } kind)
        {
            // A stack that has overflowed may have left RAM.
            var start = Math.Clamp(sp, Platform.Sram.Start, (uint)Platform.Sram.End - BlockBytes);
            var block = chip.Memory[new(start, BlockBytes)];
            chip.Probe.Crashed(chip.Time.Now, kind, chip.Core.ReadRegisters(), start, block);
        }
        if (crash is Crash.Fault or Crash.Panic)
        {
            chip.Halter.NoteCrash(faulted ? HaltCause.Fault : HaltCause.Panic);
        }
    }

    bool IsPanic() =>
        chip.Core.GetRegister(0).RawValue == PanicExit
        && chip.Memory[new((uint)chip.Core.PC.RawValue - 2, 2)].SequenceEqual(ExitCall);
}
