// Flash and RAM: what they hold at power-up, and who can reach them.

using Antmicro.Renode.Core;
using Antmicro.Renode.Peripherals.Bus;
using Antmicro.Renode.Peripherals.Memory;

namespace Tockade;

public readonly record struct Region(uint Start, uint Size)
{
    public ulong End => (ulong)Start + Size;

    public bool Contains(Region inner) => inner.Start >= Start && inner.End <= End;
}

public sealed class Memory(IMachine machine)
{
    static readonly Region[] Ram = [Platform.Sram, Platform.Ccm];

    readonly (Region Region, MappedMemory Store)[] banks =
    [
        .. Ram.Append(Platform.Flash).Append(Platform.Sink)
            .Select(region => (region, new MappedMemory(machine, region.Size, segmentSize: (int)region.Size))),
    ];

    public IEnumerable<(Region, IBusPeripheral)> Banks =>
        banks.Select(bank => (bank.Region, (IBusPeripheral)bank.Store));

    /// DMA has no path to the core-coupled RAM.
    public static bool DmaReaches(Region region) => Platform.Sram.Contains(region) || Platform.Flash.Contains(region);

    /// SRAM1, SRAM2 and SRAM3 each have a port of the bus matrix to themselves.
    public static int SramNumber(uint address) => address < 0x2001_C000 ? 1 : address < 0x2002_0000 ? 2 : 3;

    /// Empty unless the region lies within one bank. Writing here does not discard translated code.
    public unsafe Span<byte> this[Region region]
    {
        get
        {
            foreach (var (bank, store) in banks)
            {
                if (bank.Contains(region))
                {
                    store.TouchSegment(0);
                    return new Span<byte>((byte*)store.GetSegment(0) + (region.Start - bank.Start), (int)region.Size);
                }
            }
            return [];
        }
    }

    public void Scramble(Random noise, Region keptZero)
    {
        foreach (var region in Ram)
        {
            noise.NextBytes(this[region]);
        }
        this[keptZero].Clear();
    }

    public void Drain()
    {
        foreach (var region in Ram)
        {
            this[region].Clear();
        }
    }
}
