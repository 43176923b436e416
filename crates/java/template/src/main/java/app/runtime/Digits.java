package app.runtime;

import java.math.BigInteger;
import java.util.Locale;

/** A JSON number whose digits neither a long nor a double would keep. */
final class Digits extends Number {
    private static final long serialVersionUID = 1L;

    private final String text;

    private Digits(String text) {
        this.text = text;
    }

    /** A Long, a Double, or else the digits themselves. */
    static Number parse(String json) {
        Digits digits = new Digits(json.toLowerCase(Locale.ROOT).replaceFirst("e(?=\\d)", "e+"));
        if (digits.isWhole()) {
            boolean fits = !isNegativeZero(digits) && json.length() <= 20 && new BigInteger(json).bitLength() < 64;
            return fits ? Long.valueOf(json) : digits;
        }
        Double value = digits.doubleValue();
        return Double.isFinite(value) && Numbers.text(value).equals(digits.text) ? value : digits;
    }

    /** Whether this is a whole number past 64 bits. */
    static boolean isHuge(Number number) {
        return number instanceof Digits digits && digits.isWhole() && !isNegativeZero(digits);
    }

    /** "-0" keeps its sign as text, and is the Int 0 otherwise. */
    static boolean isNegativeZero(Number number) {
        return number instanceof Digits digits && digits.text.equals("-0");
    }

    private boolean isWhole() {
        return text.indexOf('.') < 0 && text.indexOf('e') < 0;
    }

    @Override
    public double doubleValue() {
        return isNegativeZero(this) ? 0 : Double.parseDouble(text);
    }

    @Override
    public float floatValue() {
        return (float) doubleValue();
    }

    @Override
    public long longValue() {
        return (long) doubleValue();
    }

    @Override
    public int intValue() {
        return (int) doubleValue();
    }

    @Override
    public String toString() {
        return text;
    }
}
