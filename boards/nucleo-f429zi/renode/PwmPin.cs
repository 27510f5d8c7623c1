// Tells the bench when a timer's waveform on a pin changes, and of each pulse that a change deforms.

namespace Tockade;

/// A steady level if `Period` is zero. Otherwise a pulse rises at `Phase` into every period.
public readonly record struct Wave(Level Level, long Period = 0, long High = 0, long Phase = 0)
{
    public static Wave Steady(bool high) => new(high ? Level.High : Level.Low);

    public static Wave Pulses(long anyRise, long period, long high) =>
        new(Level.Low, period, high, ((anyRise % period) + period) % period);

    public bool HighAt(long time) => Period == 0 ? Level == Level.High : time - LastRise(time) < High;

    public long LastRise(long time) => time - ((time - Phase + Period) % Period);

    /// When a pin that follows this wave from `time` is first low.
    public long Fall(long time) => !HighAt(time) ? time : Period == 0 ? Timeline.Never : LastRise(time) + High;
}

public sealed class PwmPin
{
    const long Unpromised = -1;

    readonly Chip chip;
    readonly Timeline.Alarm alarm;
    Wave wave = new(Level.Open);

    /// The pin has done just what `wave` says since then, unless a pulse is `spanning`.
    long regularSince;

    /// A pulse that was up when the wave changed, or that the change itself raised.
    (long Rise, long Fall, long PromisedFall)? spanning;

    public PwmPin(Chip chip, Pin pin)
    {
        (this.chip, Pin) = (chip, pin);
        alarm = chip.Time.NewAlarm(EndPulse);
    }

    public Pin Pin { get; }

    public void Follow(long time, Wave next)
    {
        if (next == wave)
        {
            return;
        }
        if (spanning?.Fall < time)
        {
            EndPulse();
        }
        var fall = next.Fall(time);
        if (spanning is var (rise, _, promised) && rise < time)
        {
            spanning = (rise, fall, promised);
        }
        else if (time > regularSince && wave.HighAt(time - 1))
        {
            spanning = (wave.LastRise(time - 1), fall, wave.Fall(time - 1));
        }
        else
        {
            var partial = fall > time && (next.Period == 0 || next.LastRise(time) < time);
            spanning = partial ? (time, fall, Unpromised) : null;
        }
        if (fall == time)
        {
            EndPulse();
        }
        alarm.Set(spanning?.Fall ?? Timeline.Never);
        (wave, regularSince) = (next, time);
        chip.Probe.Pwm(time, Pin, next);
    }

    void EndPulse()
    {
        if (spanning is var (rise, fall, promised))
        {
            if (fall != promised)
            {
                chip.Probe.OddPulse(fall, Pin, fall - rise);
            }
            (spanning, regularSince) = (null, fall);
        }
    }
}
