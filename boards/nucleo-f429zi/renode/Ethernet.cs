// The Ethernet controller's registers, and the frames that cross its RMII (RM0090 section 33).

namespace Tockade;

public sealed class Ethernet : Peripheral
{
    const long Maccr = 0x00, Macffr = 0x04, Macmiiar = 0x10, Macmiidr = 0x14, Maca0hr = 0x40, Maca0lr = 0x44;
    const long Dmabmr = 0x1000, Dmatpdr = 0x1004, Dmarpdr = 0x1008, Dmardlar = 0x100C, Dmatdlar = 0x1010;
    const long Dmasr = 0x1014, Dmaomr = 0x1018, Dmaier = 0x101C, Dmamfbocr = 0x1020;
    const int Re = 2, Te = 3, Dm = 11, Rod = 13, Fes = 14;
    const int Mb = 0, Mw = 1, SoftwareReset = 0, Fbes = 13;
    const int StartReceiver = 1, StartSender = 13, Tsf = 21, Rsf = 25;
    const uint MaccrAtReset = 0x8000, DmabmrAtReset = 0x2_0100;

    /// The DMA's burst lengths, and whether its bursts are fixed and aligned.
    const uint BurstFields = 0x027F_3F00;
    const int Function = 11, SenderClock = 26, ReceiverClock = 27, ShortestFrame = 60;
    const long ResetTime = Timeline.Microsecond, MdcClocks = 64, FastestMdcHz = 2_500_000;

    static readonly long[] MdcDividers = [42, 62, 16, 26, 102];
    static readonly string[] ReceiverSignals = ["CRS_DV", "RXD0", "RXD1"], SenderSignals = ["TX_EN", "TXD0", "TXD1"];

    readonly Dictionary<string, Pinout> pins;
    readonly Dictionary<long, long> writtenAt = [];
    readonly List<byte> arriving = [];
    readonly EthernetDma dma;
    readonly Timeline.Alarm alarm;
    uint control, busMode, operation, mdioAddress, mdioData, missed;
    ulong ownAddress;
    bool isResetting;
    long resetEndsAt, mdioEndsAt, sendEndsAt = Timeline.Never, floodArrivesAt = Timeline.Never;
    byte[] flood = [];

    public Ethernet(Chip chip, Gate gate) : base(chip, "ETH", gate)
    {
        (string Signal, string Pin)[] wiring =
        [
            ("REF_CLK", "PA1"), ("MDIO", "PA2"), ("MDC", "PC1"), ("CRS_DV", "PA7"), ("RXD0", "PC4"), ("RXD1", "PC5"),
            ("TX_EN", "PG11"), ("TXD0", "PG13"), ("TXD1", "PB13"),
        ];
        pins = wiring.ToDictionary(wire => wire.Signal, wire => new Pinout(chip, Function, wire.Pin));
        (dma, alarm) = (new(chip), NewAlarm());
    }

    /// As SYSCFG has it.
    public bool IsRmii { get; set; }

    Lan8742a Phy => Chip.Phy;

    bool HasOwnClocks =>
        IsRmii && Chip.Rcc.Enabled(new(Bus.Ahb1, SenderClock)) && Chip.Rcc.Enabled(new(Bus.Ahb1, ReceiverClock));

    bool HasClocks => HasOwnClocks && pins["REF_CLK"].Routed is not null && Phy.HasClock;

    bool Listens => control.Bit(Re) && operation.Bit(StartReceiver) && !dma.HasFailed && Phy.Link != LinkMode.None;

    public override void Reset()
    {
        (control, busMode, operation, mdioAddress, mdioData, missed) = (MaccrAtReset, DmabmrAtReset, 0, 0, 0, 0);
        (ownAddress, isResetting, resetEndsAt) = (0xFFFF_FFFF_FFFF, true, 0);
        (sendEndsAt, floodArrivesAt) = (Timeline.Never, Timeline.Never);
        writtenAt.Clear();
        dma.Reset();
        alarm.Set(Timeline.Never);
    }

    /// The next eight bytes of a frame that the far end is about to send, lowest first.
    public void Gather(ulong bytes) => arriving.AddRange(BitConverter.GetBytes(bytes));

    /// The frame has so many of the bytes that were gathered, and ends now.
    public void Arrive(int length)
    {
        CatchUp();
        Receive(TakeGathered(length), times: 1);
        Replan();
    }

    /// Such a frame comes back to back from now on. One of no bytes ends that.
    public void Flood(int length)
    {
        CatchUp();
        (flood, floodArrivesAt) = (TakeGathered(length), Timeline.Never);
        Replan();
    }

    public override void CatchUp()
    {
        if (isResetting && Now >= resetEndsAt && HasClocks)
        {
            isResetting = false;
        }
        if (mdioAddress.Bit(Mb) && Now >= mdioEndsAt)
        {
            EndMdio();
        }
        if (Now >= sendEndsAt)
        {
            EndSend();
        }
        if (Now >= floodArrivesAt)
        {
            var period = Phy.WireTime(flood.Length);
            var times = 1 + ((Now - floodArrivesAt) / period);
            floodArrivesAt += times * period;
            Receive(flood, times);
        }
    }

    public override void Replan()
    {
        var sends = control.Bit(Te) && operation.Bit(StartSender) && !dma.HasFailed && HasClocks;
        if (sends && sendEndsAt == Timeline.Never && dma.Peek() is { } frame)
        {
            sendEndsAt = Now + Phy.WireTime(Math.Max(frame.Length, ShortestFrame));
        }
        floodArrivesAt = flood.Length == 0 || !Listens ? Timeline.Never
            : floodArrivesAt == Timeline.Never ? Now + Phy.WireTime(flood.Length)
            : floodArrivesAt;
        // A flood that has nowhere to go is only counted, so it needs no alarm for each frame.
        alarm.Set(Math.Min(sendEndsAt, dma.IsReceiverSuspended ? Timeline.Never : floodArrivesAt));
    }

    protected override uint Read(long offset)
    {
        switch (offset)
        {
            case Maccr: return control;
            case Macmiiar: return mdioAddress;
            case Macmiidr:
                Require(!mdioAddress.Bit(Mb), "MACMIIDR was read while MB was set");
                return mdioData;
            case Dmabmr: return busMode | (isResetting ? 1u : 0);
            case Dmasr: return dma.HasFailed ? 1u << Fbes : 0;
            case Dmaomr: return operation;
            case Dmamfbocr:
                (var count, missed) = (missed, 0);
                return count;
            default: return UnknownRegister(offset);
        }
    }

    protected override void Write(long offset, uint value)
    {
        if (offset == Dmabmr && value.Bit(SoftwareReset))
        {
            BeginReset();
            return;
        }
        if (!Require(!isResetting, "a register was written before the reset had ended") || !IsInTime(offset))
        {
            return;
        }
        switch (offset)
        {
            case Maccr: SetControl(value); break;
            case Macffr: Refuse(value, "any filter but the default"); break;
            case Macmiiar or Macmiidr when mdioAddress.Bit(Mb):
                Complain("MACMIIAR or MACMIIDR was written while MB was set");
                break;
            case Macmiiar: BeginMdio(value); break;
            case Macmiidr: mdioData = (ushort)value; break;
            case Maca0hr: ownAddress = (uint)ownAddress | ((ulong)(ushort)value << 32); break;
            case Maca0lr: ownAddress = (ownAddress & 0xFFFF_0000_0000) | value; break;
            case Dmabmr:
                Refuse(value & ~BurstFields, "any of DMABMR but one length and shape of burst");
                Require(value.Field(8, 6) is 1 or 2 or 4 or 8 or 16 or 32, "PBL is not a power of two");
                (busMode, dma.BurstWords) = (value, value.Field(8, 6));
                break;
            case Dmatpdr: dma.IsSenderSuspended = false; break;
            case Dmarpdr: dma.IsReceiverSuspended = false; break;
            case Dmardlar or Dmatdlar when operation.Bit(offset == Dmardlar ? StartReceiver : StartSender):
                Complain("a ring's address was written while its DMA was running");
                break;
            case Dmardlar: dma.SetReceiveRing(value); break;
            case Dmatdlar: dma.SetSendRing(value); break;
            case Dmaomr: SetOperation(value); break;
            case Dmaier: Refuse(value, "its interrupt"); break;
            default: UnknownRegister(offset); break;
        }
    }

    void BeginReset()
    {
        Require(HasOwnClocks, "its reset cannot end: choose RMII in SYSCFG, and enable ETHMACTX and ETHMACRX");
        Require(Chip.Rcc.CoreHz >= 25_000_000, "it needs a core clock of at least 25 MHz");
        pins["REF_CLK"].Require(this, "REF_CLK");
        Reset();
        resetEndsAt = Now + ResetTime;
    }

    /// ES0206: these registers cross to the wire's clock, which takes four of its cycles.
    bool IsInTime(long offset)
    {
        if (offset is not (Maccr or Macffr or Maca0hr or Maca0lr or Dmaomr))
        {
            return true;
        }
        var crossing = 4 * (control.Bit(Fes) ? 40 : 400) * Timeline.Nanosecond;
        var isInTime = !writtenAt.TryGetValue(offset, out var last) || Now - last >= crossing;
        writtenAt[offset] = Now;
        return Require(isInTime, "a register was written twice within four of the wire's clocks (ES0206)");
    }

    void SetControl(uint value)
    {
        const uint Modelled = MaccrAtReset | (1 << Re) | (1 << Te) | (1 << Dm) | (1 << Rod) | (1 << Fes);
        Refuse(value & ~Modelled, "any of MACCR but its enables, speed and duplex");
        control = value;
        foreach (var signal in value.Bit(Re) ? ReceiverSignals : [])
        {
            pins[signal].Require(this, signal);
        }
        foreach (var signal in value.Bit(Te) ? SenderSignals : [])
        {
            if (pins[signal].Require(this, signal) is { } pin)
            {
                Require(Chip.Ports[pin.Port].Speed(pin.Number) >= 2, $"{pin} is too slow for RMII's 50 MHz");
            }
        }
    }

    void SetOperation(uint value)
    {
        const uint Modelled = (1 << StartReceiver) | (1 << StartSender) | (1 << Tsf) | (1 << Rsf);
        Refuse(value & ~Modelled, "any of DMAOMR but its starts and storing whole frames");
        Require(
            (!value.Bit(StartReceiver) || value.Bit(Rsf)) && (!value.Bit(StartSender) || value.Bit(Tsf)),
            "without RSF and TSF, its FIFOs can corrupt frames (ES0206)");
        operation = value;
    }

    void BeginMdio(uint value)
    {
        var divider = MdcDividers.ElementAtOrDefault((int)value.Field(2, 3));
        (mdioAddress, mdioEndsAt) = (value, Now + (MdcClocks * divider * BusCycle));
        Require(
            !value.Bit(Mb) || (divider > 0 && Chip.Rcc.CoreHz / divider <= FastestMdcHz),
            "MDC runs above 2.5 MHz; choose another CR");
    }

    void EndMdio()
    {
        mdioAddress &= ~(1u << Mb);
        var isWired = pins["MDC"].Require(this, "MDC") is not null && pins["MDIO"].Require(this, "MDIO") is not null;
        var (reaches, register) = (isWired && mdioAddress.Field(11, 5) == Lan8742a.Address, mdioAddress.Field(6, 5));
        if (!mdioAddress.Bit(Mw))
        {
            mdioData = (reaches ? Phy.Read(register) : null) ?? 0xFFFF;
        }
        else if (reaches)
        {
            Phy.Write(register, mdioData);
        }
    }

    /// The buffer is read last, so a driver that reuses it too soon sends the wrong bytes.
    void EndSend()
    {
        var time = sendEndsAt;
        sendEndsAt = Timeline.Never;
        if (dma.Peek() is { } frame)
        {
            dma.FinishSending();
            if (Phy.Link != LinkMode.None && SuitsLink())
            {
                Array.Resize(ref frame, Math.Max(frame.Length, ShortestFrame));
                Chip.Probe.Frame(time, frame);
            }
        }
    }

    void Receive(byte[] frame, long times)
    {
        if (frame.Length < ShortestFrame || !Listens || !SuitsLink())
        {
            return;
        }
        var destination = BitConverter.ToUInt64(frame) & 0xFFFF_FFFF_FFFF;
        if (destination == ownAddress || destination == 0xFFFF_FFFF_FFFF)
        {
            var earlier = dma.IsReceiverSuspended ? times - 1 : 0;
            for (times -= earlier; times > 0 && dma.Store(frame); times--) { }
            missed = (uint)Math.Min(missed + earlier + times, ushort.MaxValue);
        }
    }

    bool SuitsLink() => Require(
        control.Bit(Fes) == Phy.Is100Mbit && control.Bit(Dm) == Phy.IsFullDuplex,
        "its speed or duplex is not what the PHY has negotiated");

    byte[] TakeGathered(int length)
    {
        byte[] frame = [.. arriving.Take(length)];
        arriving.Clear();
        return frame;
    }

    bool Require(bool holds, string otherwise)
    {
        if (!holds)
        {
            Complain(otherwise);
        }
        return holds;
    }
}

/// Only the choice between MII and RMII is modelled.
public sealed class SystemConfiguration(Chip chip, Gate gate) : Peripheral(chip, "SYSCFG", gate)
{
    const long Pmc = 0x04;
    const int Rmii = 23;

    public override void Reset() => Chip.Ethernet.IsRmii = false;

    protected override uint Read(long offset) =>
        offset == Pmc ? Chip.Ethernet.IsRmii ? 1u << Rmii : 0 : UnknownRegister(offset);

    protected override void Write(long offset, uint value)
    {
        if (offset != Pmc)
        {
            UnknownRegister(offset);
        }
        else if (Chip.Ethernet.Clocked)
        {
            Complain("PMC was written after the Ethernet controller had its clock");
        }
        else
        {
            Chip.Ethernet.IsRmii = value.Bit(Rmii);
        }
    }
}
