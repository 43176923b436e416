package app.runtime;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.LongSupplier;
import tools.jackson.core.io.NumberOutput;

/** Arithmetic that fails rather than give a wrong number. */
public final class Numbers {
    private static final double LONG_END = 0x1p63;

    private Numbers() {}

    public static long add(long a, long b) {
        return exact(() -> Math.addExact(a, b));
    }

    public static double add(double a, double b) {
        return finite(a + b);
    }

    public static long subtract(long a, long b) {
        return exact(() -> Math.subtractExact(a, b));
    }

    public static double subtract(double a, double b) {
        return finite(a - b);
    }

    public static long multiply(long a, long b) {
        return exact(() -> Math.multiplyExact(a, b));
    }

    public static double multiply(double a, double b) {
        return finite(a * b);
    }

    public static long divide(long a, long b) {
        checkDivisor(b);
        return b == -1 ? subtract(0, a) : a / b;
    }

    public static double divide(double a, double b) {
        checkDivisor(b);
        return finite(a / b);
    }

    public static long modulo(long a, long b) {
        checkDivisor(b);
        return a % b;
    }

    public static double modulo(double a, double b) {
        checkDivisor(b);
        return finite(a % b);
    }

    public static long abs(long a) {
        return exact(() -> Math.absExact(a));
    }

    public static double abs(double a) {
        return finite(Math.abs(a));
    }

    /** Halves go away from zero. */
    public static long round(double a) {
        double whole = Math.floor(Math.abs(a));
        return truncate(Math.copySign(Math.abs(a) - whole < 0.5 ? whole : whole + 1, a));
    }

    public static long truncate(double a) {
        if (!fitsLong(a)) {
            throw overflow();
        }
        return (long) a;
    }

    static boolean fitsLong(double a) {
        return a >= -LONG_END && a < LONG_END;
    }

    /** The fewest digits that give the same double again, as in 1.0, 0.00001, 1e-7 and 1e+16. */
    static String text(double a) {
        if (a == 0) {
            return Double.toString(a);
        }
        // Before Java 19, Double.toString may write too many digits. Jackson writes at least two.
        BigDecimal digits = new BigDecimal(NumberOutput.toString(a, true));
        BigDecimal oneDigit = digits.round(new MathContext(1));
        digits = (Double.parseDouble(oneDigit.toString()) == a ? oneDigit : digits).stripTrailingZeros();
        int exponent = digits.precision() - digits.scale() - 1;
        if (exponent >= -5 && exponent <= 15) {
            return digits.setScale(Math.max(digits.scale(), 1)).toPlainString();
        }
        return digits.scaleByPowerOfTen(-exponent).toPlainString() + (exponent < 0 ? "e" : "e+") + exponent;
    }

    static void checkDivisor(double divisor) {
        if (divisor == 0) {
            throw new FlowException.Arithmetic("division by zero");
        }
    }

    static double finite(double result) {
        if (!Double.isFinite(result)) {
            throw overflow();
        }
        return result;
    }

    static FlowException overflow() {
        return new FlowException.Arithmetic("overflow: the result does not fit in 64 bits");
    }

    private static long exact(LongSupplier operation) {
        try {
            return operation.getAsLong();
        } catch (ArithmeticException cause) {
            throw overflow();
        }
    }
}
