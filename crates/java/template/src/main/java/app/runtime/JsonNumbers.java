package app.runtime;

import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Arithmetic on values whose types are known only when the flow runs. Two Ints give an Int. */
public final class JsonNumbers {
    private JsonNumbers() {}

    public static Object add(Object a, Object b) {
        return calculate(number(a), number(b), Numbers::add, Numbers::add);
    }

    public static Object subtract(Object a, Object b) {
        return calculate(number(a), number(b), Numbers::subtract, Numbers::subtract);
    }

    public static Object multiply(Object a, Object b) {
        return calculate(number(a), number(b), Numbers::multiply, Numbers::multiply);
    }

    public static Object divide(Object a, Object b) {
        return calculate(number(a), divisor(b), Numbers::divide, Numbers::divide);
    }

    public static Object modulo(Object a, Object b) {
        return calculate(number(a), divisor(b), Numbers::modulo, Numbers::modulo);
    }

    public static Object min(Object a, Object b) {
        return calculate(number(a), number(b), Math::min, Math::min);
    }

    public static Object max(Object a, Object b) {
        return calculate(number(a), number(b), Math::max, Math::max);
    }

    public static Object abs(Object a) {
        if (number(a) instanceof Long whole) {
            return Numbers.abs(whole);
        }
        return Numbers.abs(fraction(a));
    }

    public static long round(Object a) {
        return number(a) instanceof Long whole ? whole : Numbers.round(fraction(a));
    }

    public static long truncate(Object a) {
        return number(a) instanceof Long whole ? whole : Numbers.truncate(fraction(a));
    }

    static int compare(Number a, Number b) {
        if (a instanceof Long left && b instanceof Long right) {
            return left.compareTo(right);
        }
        double left = a.doubleValue();
        double right = b.doubleValue();
        if (left == right && !isFraction(a) && !isFraction(b)) {
            // Too close for a double to tell apart, so their digits decide.
            int byLength = Integer.compare(a.toString().length(), b.toString().length());
            int bySize = byLength != 0 ? byLength : a.toString().compareTo(b.toString());
            return left < 0 ? -bySize : bySize;
        }
        return left == right ? 0 : Double.compare(left, right);
    }

    static Number number(Object value) {
        if (value instanceof Number number) {
            return Digits.isNegativeZero(number) ? Long.valueOf(0) : number;
        }
        throw Values.isNot(value, "a number");
    }

    private static Object calculate(Number a, Number b, LongBinaryOperator longs, DoubleBinaryOperator doubles) {
        if (a instanceof Long left && b instanceof Long right) {
            return longs.applyAsLong(left, right);
        }
        if (isFraction(a) || isFraction(b)) {
            return Numbers.finite(doubles.applyAsDouble(a.doubleValue(), b.doubleValue()));
        }
        throw Numbers.overflow();
    }

    private static Number divisor(Object value) {
        Number divisor = number(value);
        Numbers.checkDivisor(divisor.doubleValue());
        return divisor;
    }

    private static double fraction(Object value) {
        Number number = number(value);
        if (Digits.isHuge(number)) {
            throw Numbers.overflow();
        }
        return number.doubleValue();
    }

    private static boolean isFraction(Number number) {
        return !(number instanceof Long) && !Digits.isHuge(number);
    }
}
