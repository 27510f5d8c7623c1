// An estimate of how long a scan's word waits for the bus. No board has confirmed it.
//
// The GPIO ports and both APB bridges hang on one port of the bus matrix, which serves its masters
// in turn. So a word waits for at most one access by the core, and for a transfer of the scan's
// other stream that was queued before it. The Ethernet DMA never uses that port, but its bursts hold
// up the scan's reads from the same SRAM. The times are in cycles of the core's clock.

namespace Tockade;

public static class BusDelay
{
    /// After AN4031: a cycle each to arbitrate, compute the address, win the matrix and write.
    public const int TransferCycles = 4;

    /// From the timer's request to the stream, and from the port to the panel. This is fitted to the
    /// one public measurement, in which words were late at 12 cycles each and never from 16.
    public const int PathCycles = 3;

    /// What a stream is taken to have read ahead when a burst begins: half of its FIFO.
    public const uint FifoBytes = 8;

    /// A burst is not interrupted. It takes a cycle to win the matrix, and one for each word.
    public static long BurstCycles(uint words) => 1 + words;

    /// After AN4031: an access through a bridge takes two of that bus's cycles, and one to synchronise.
    public static long HeldFor(Rcc rcc, Bus bus) => bus switch
    {
        Bus.Apb1 or Bus.Apb2 => (2 * rcc.Cycle(bus)) + rcc.Cycle(Bus.Ahb1),
        Bus.Ahb1 => rcc.Cycle(bus),
        _ => 0,
    };
}
