// The pins that can carry one signal of a peripheral, and which of them do.

using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Tockade;

/// `names` is such as "PB5 PC12 PD6/5": each pin takes `function` unless it names its own.
public sealed class Pinout(Chip chip, int function, string names)
{
    readonly (Pin Pin, int Function)[] choices =
    [
        .. names.Split(' ').Select(name => name.Split('/')).Select(parts =>
            (Pin.Named(parts[0]), parts is [_, var own] ? int.Parse(own, CultureInfo.InvariantCulture) : function)),
    ];

    public IEnumerable<Pin> All => choices.Select(choice => choice.Pin);

    /// The first pin that carries the signal.
    public Pin? Routed
    {
        get
        {
            foreach (var (pin, _) in choices)
            {
                if (Carries(pin))
                {
                    return pin;
                }
            }
            return null;
        }
    }

    public bool Offers(Pin pin) => All.Contains(pin);

    public bool Carries(Pin pin)
    {
        foreach (var choice in choices)
        {
            if (choice.Pin == pin)
            {
                return chip.Ports[pin.Port].HasFunction(pin.Number, choice.Function);
            }
        }
        return false;
    }

    /// For a signal that is of no use without a pin.
    public Pin? Require(Peripheral owner, string signal)
    {
        var pin = Routed;
        if (pin is null)
        {
            var ways = choices.Select(choice => $"{choice.Pin} to alternate function {choice.Function}");
            chip.Complain($"{owner.Name}: no pin carries {signal}; set {string.Join(", or ", ways)}");
        }
        return pin;
    }
}
