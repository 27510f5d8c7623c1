// The Nucleo's Ethernet PHY: its registers, its clock, and its negotiation with the cable's far end.

namespace Tockade;

/// Each mode's bit in the PHY's advertisement is four above its value.
public enum LinkMode : byte
{
    None,
    Half10,
    Full10,
    Half100,
    Full100,
}

/// `PhyFault` in `cable.rs` describes each.
public enum PhyFault : byte
{
    None,
    NoClock,
    Silent,
}

public sealed class Lan8742a
{
    public const uint Address = 0;

    const uint Control = 0, Status = 1, IdHigh = 2, IdLow = 3, Advertisement = 4, SpecialStatus = 31;
    const int SoftReset = 15, Negotiates = 12, Restart = 9;
    const uint Abilities = 0x7809, Negotiated = 1 << 5, LinkUp = 1 << 2, EveryMode = 0x01E1;

    /// Loopback, power-down and isolation.
    const uint OddModes = 0x4C00;

    /// The datasheet allows half a second for a reset, and IEEE 802.3 about three for a negotiation.
    const long ResetTime = 150 * Timeline.Millisecond, NegotiationTime = 1500 * Timeline.Millisecond;

    readonly Chip chip;
    readonly Timeline.Alarm negotiation;
    uint advertised = EveryMode;
    long resetEndsAt;
    bool hasDropped;
    LinkMode partner;

    public Lan8742a(Chip chip)
    {
        this.chip = chip;
        negotiation = chip.Time.NewAlarm(Agree);
    }

    public LinkMode Link { get; private set; }

    public PhyFault Fault { get; private set; }

    /// It makes RMII's 50 MHz from its own crystal.
    public bool HasClock => Fault != PhyFault.NoClock;

    public bool Is100Mbit => Link >= LinkMode.Half100;

    public bool IsFullDuplex => Link is LinkMode.Full10 or LinkMode.Full100;

    /// With the preamble, the CRC and the gap that follows.
    public long WireTime(int frameBytes) => (frameBytes + 24) * 8 * (Is100Mbit ? 10 : 100) * Timeline.Nanosecond;

    /// The far end offers this mode and every lesser one.
    public void Plug(LinkMode best)
    {
        partner = best;
        Negotiate();
    }

    public void Fail(PhyFault fault)
    {
        Fault = fault;
        Negotiate();
    }

    /// The Nucleo ties the PHY's reset pin to the chip's.
    public void Reset()
    {
        (advertised, resetEndsAt) = (EveryMode, 0);
        Negotiate();
    }

    /// Null if nothing drives the wire.
    public uint? Read(uint register)
    {
        if (Fault != PhyFault.None)
        {
            return null;
        }
        switch (register)
        {
            case Control: return (chip.Time.Now < resetEndsAt ? 1u << SoftReset : 0) | 0x3000;
            case Status:
                var state = Link == LinkMode.None ? 0 : Negotiated | (hasDropped ? 0 : LinkUp);
                hasDropped = false;
                return Abilities | state;
            case IdHigh: return 0x0007;
            case IdLow: return 0xC131;
            case Advertisement: return advertised;
            case SpecialStatus:
                return Link switch
                {
                    LinkMode.Half10 => 0x1044,
                    LinkMode.Full10 => 0x1054,
                    LinkMode.Half100 => 0x1048,
                    LinkMode.Full100 => 0x1058,
                    _ => 0x0040,
                };
            default:
                Complain($"reading register {register} is not modelled");
                return 0;
        }
    }

    public void Write(uint register, uint value)
    {
        if (Fault != PhyFault.None)
        {
            return;
        }
        switch (register)
        {
            case var _ when chip.Time.Now < resetEndsAt:
                Complain("a register was written during its reset, which loses the value");
                break;
            case Control when value.Bit(SoftReset):
                (advertised, resetEndsAt) = (EveryMode, chip.Time.Now + ResetTime);
                Negotiate();
                break;
            case Control when !value.Bit(Negotiates) || (value & OddModes) != 0:
                Complain("a forced speed, loopback, power-down or isolation is not modelled");
                break;
            case Control when value.Bit(Restart): Negotiate(); break;
            case Control: break;
            case Advertisement: advertised = value; break;
            default: Complain($"writing register {register} is not modelled"); break;
        }
    }

    void Negotiate()
    {
        Become(LinkMode.None);
        var start = Math.Max(chip.Time.Now, resetEndsAt);
        negotiation.Set(partner != LinkMode.None && HasClock ? start + NegotiationTime : Timeline.Never);
    }

    void Agree()
    {
        var mode = chip.Powered ? partner : LinkMode.None;
        while (mode != LinkMode.None && !advertised.Bit(4 + (int)mode))
        {
            mode--;
        }
        Become(mode);
    }

    void Become(LinkMode mode)
    {
        if (mode != Link)
        {
            chip.Ethernet.CatchUp();
            (Link, hasDropped) = (mode, hasDropped || mode == LinkMode.None);
            chip.Probe.Link(chip.Time.Now, mode);
            chip.Ethernet.Replan();
        }
    }

    void Complain(string text) => chip.Complain($"LAN8742A: {text}");
}
