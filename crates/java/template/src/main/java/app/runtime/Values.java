package app.runtime;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Checks and compares values of any type. A Json value is null, a Boolean, a Number, a String, a List
 * or a Map, and is never changed.
 */
public final class Values {
    private static final int LONGEST_QUOTE = 60;

    private Values() {}

    public static boolean asBoolean(Object value) {
        if (value instanceof Boolean flag) {
            return flag;
        }
        throw isNot(value, "a Boolean");
    }

    public static long asLong(Object value) {
        if (value instanceof Long whole) {
            return whole;
        }
        if (value instanceof Number number
                && !Digits.isHuge(number)
                && number.doubleValue() % 1 == 0
                && Numbers.fitsLong(number.doubleValue())) {
            return number.longValue();
        }
        throw isNot(value, "an Int");
    }

    public static double asDouble(Object value) {
        if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            return number.doubleValue();
        }
        throw isNot(value, "a Double");
    }

    public static String asString(Object value) {
        if (value instanceof String text) {
            return text;
        }
        throw isNot(value, "a String");
    }

    public static List<?> asList(Object value) {
        if (value instanceof List<?> items) {
            return items;
        }
        throw isNot(value, "a List");
    }

    public static <T> List<T> asListOf(Object value, Function<Object, T> asItem) {
        return FlowList.copyOf(asList(value).stream().map(asItem).toList());
    }

    static Map<String, Object> asObject(Object value) {
        if (value instanceof Map<?, ?> fields) {
            return FlowObject.copyOf(fields);
        }
        throw isNot(value, "an object");
    }

    /** 1 equals 1.0, and the order of an object's fields does not count. */
    public static boolean equal(Object a, Object b) {
        if (a instanceof Number && b instanceof Number) {
            return compare(a, b) == 0;
        }
        if (a instanceof List<?> left && b instanceof List<?> right) {
            return left.size() == right.size()
                    && IntStream.range(0, left.size()).allMatch(at -> equal(left.get(at), right.get(at)));
        }
        if (a instanceof Map<?, ?> left && b instanceof Map<?, ?> right) {
            return left.keySet().equals(right.keySet())
                    && left.keySet().stream().allMatch(name -> equal(left.get(name), right.get(name)));
        }
        return a == null ? b == null : a.equals(b);
    }

    /** Orders two numbers, or two texts by their code points. */
    public static int compare(Object a, Object b) {
        if (a instanceof String text) {
            return Texts.compare(text, asString(b));
        }
        if (a instanceof Number) {
            return JsonNumbers.compare(JsonNumbers.number(a), JsonNumbers.number(b));
        }
        throw isNot(a, "a number or a String");
    }

    public static long length(Object value) {
        if (value instanceof String text) {
            return Texts.length(text);
        }
        if (value instanceof List<?> items) {
            return items.size();
        }
        if (value instanceof Map<?, ?> fields) {
            return fields.size();
        }
        throw isNot(value, "a String or a List");
    }

    public static boolean contains(Object whole, Object part) {
        return indexOf(whole, part) >= 0;
    }

    /** Where a text has a part, or a list an item; -1 if it has none. */
    public static long indexOf(Object whole, Object part) {
        if (whole instanceof String text) {
            int at = text.indexOf(asString(part));
            return at < 0 ? at : text.codePointCount(0, at);
        }
        if (whole instanceof List<?> items) {
            return IntStream.range(0, items.size()).filter(at -> equal(items.get(at), part)).findFirst().orElse(-1);
        }
        throw isNot(whole, "a String or a List");
    }

    static FlowException isNot(Object value, String wanted) {
        return new FlowException.Type("expected " + wanted + ", not " + describe(value));
    }

    private static String describe(Object value) {
        if (value instanceof List<?>) {
            return "a list";
        }
        if (value instanceof Map<?, ?>) {
            return "an object";
        }
        boolean isLong = value instanceof String text && Texts.bytes(text) > LONGEST_QUOTE;
        return isLong ? "a long text" : Json.stringify(value);
    }
}
