// The Ethernet controller's DMA: its two rings of descriptors, and its bursts on the bus.

namespace Tockade;

public sealed class EthernetDma(Chip chip)
{
    const int Own = 31, TxLast = 29, TxFirst = 28, TxEndOfRing = 21, TxChained = 20;
    const int RxFirst = 9, RxLast = 8, RxEndOfRing = 15, RxChained = 14;
    const uint DescriptorBytes = 16, CrcBytes = 4;

    uint receiveRing, sendRing, nextToReceive, nextToSend;

    public uint BurstWords { get; set; }

    /// A bus error has stopped both rings, until a reset.
    public bool HasFailed { get; private set; }

    /// Each has found a descriptor that it does not own. The receiver looks again at each frame.
    public bool IsSenderSuspended { get; set; }
    public bool IsReceiverSuspended { get; set; }

    public void Reset()
    {
        (receiveRing, sendRing, nextToReceive, nextToSend, BurstWords) = (0, 0, 0, 0, 1);
        (HasFailed, IsSenderSuspended, IsReceiverSuspended) = (false, false, false);
    }

    public void SetReceiveRing(uint address) => receiveRing = nextToReceive = address & ~3u;

    public void SetSendRing(uint address) => sendRing = nextToSend = address & ~3u;

    /// The frame that is next to be sent, if there is one.
    public byte[]? Peek()
    {
        var descriptor = IsSenderSuspended ? [] : Descriptor(nextToSend);
        IsSenderSuspended = descriptor.IsEmpty || !descriptor[0].Bit(Own);
        if (IsSenderSuspended)
        {
            return null;
        }
        if (!descriptor[0].Bit(TxFirst) || !descriptor[0].Bit(TxLast) || descriptor[0].Bit(TxChained))
        {
            Fail("a chain of descriptors, or a frame in several, is not modelled");
            return null;
        }
        var frame = Reach(new(descriptor[2], descriptor[1].Field(0, 13)));
        return HasFailed ? null : frame.ToArray();
    }

    public void FinishSending()
    {
        var descriptor = Descriptor(nextToSend);
        descriptor[0] &= ~(1u << Own);
        nextToSend = descriptor[0].Bit(TxEndOfRing) ? sendRing : nextToSend + DescriptorBytes;
    }

    /// False if the frame is missed. Its CRC takes room, but is left as whatever the buffer held.
    public bool Store(byte[] frame)
    {
        var descriptor = Descriptor(nextToReceive);
        IsReceiverSuspended = descriptor.IsEmpty || !descriptor[0].Bit(Own);
        if (IsReceiverSuspended)
        {
            return false;
        }
        var (room, length) = (descriptor[1].Field(0, 13), (uint)frame.Length + CrcBytes);
        if (room % 4 != 0)
        {
            Fail("the size of a receive buffer is not a multiple of four");
        }
        else if (room < length || descriptor[1].Bit(RxChained))
        {
            Fail("a chain of descriptors, or a frame in several, is not modelled");
        }
        var buffer = Reach(new(descriptor[2], length));
        if (HasFailed)
        {
            return false;
        }
        frame.CopyTo(buffer);
        descriptor[0] = (length << 16) | (1 << RxFirst) | (1 << RxLast);
        nextToReceive = descriptor[1].Bit(RxEndOfRing) ? receiveRing : nextToReceive + DescriptorBytes;
        return true;
    }

    Span<uint> Descriptor(uint address) => MemoryMarshal.Cast<byte, uint>(Reach(new(address, DescriptorBytes)));

    /// Empty if the DMA has failed.
    Span<byte> Reach(Region region)
    {
        if (!HasFailed && !Platform.Sram.Contains(region))
        {
            Fail($"a descriptor or a buffer at 0x{region.Start:x8} is not in SRAM");
        }
        if (HasFailed)
        {
            return [];
        }
        chip.Dma2.ShareRam(region.Start, Math.Min(BurstWords, (region.Size + 3) / 4));
        return chip.Memory[region];
    }

    void Fail(string why)
    {
        HasFailed = true;
        chip.Complain($"ETH: {why}");
    }
}
