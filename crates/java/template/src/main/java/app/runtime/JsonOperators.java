package app.runtime;

import java.util.List;

/** Operators for operands of type Json, which are checked only once all of them are evaluated. */
public final class JsonOperators {
    private JsonOperators() {}

    public static boolean and(Object a, Object b) {
        return Values.asBoolean(a) && Values.asBoolean(b);
    }

    public static boolean or(Object a, Object b) {
        return Values.asBoolean(a) || Values.asBoolean(b);
    }

    public static boolean startsWith(Object text, Object start) {
        return Values.asString(text).startsWith(Values.asString(start));
    }

    public static boolean endsWith(Object text, Object end) {
        return Values.asString(text).endsWith(Values.asString(end));
    }

    public static List<String> split(Object text, Object separator) {
        return Texts.split(Values.asString(text), Values.asString(separator));
    }

    public static String join(Object items, Object separator) {
        return Texts.join(Values.asList(items), Values.asString(separator));
    }

    public static String replace(Object text, Object old, Object replacement) {
        return Texts.replace(Values.asString(text), Values.asString(old), Values.asString(replacement));
    }

    public static String substring(Object text, Object from) {
        return Texts.substring(Values.asString(text), Values.asLong(from));
    }

    public static String substring(Object text, Object from, Object to) {
        return Texts.substring(Values.asString(text), Values.asLong(from), Values.asLong(to));
    }

    public static Object at(Object list, Object index) {
        return Lists.at(Values.asList(list), Values.asLong(index));
    }

    public static List<?> append(Object list, Object item) {
        return Lists.append(Values.asList(list), item);
    }

    public static List<?> setAt(Object list, Object index, Object item) {
        return Lists.setAt(Values.asList(list), Values.asLong(index), item);
    }

    public static List<?> removeAt(Object list, Object index) {
        return Lists.removeAt(Values.asList(list), Values.asLong(index));
    }

    public static List<Long> range(Object from, Object to) {
        return Lists.range(Values.asLong(from), Values.asLong(to));
    }

    public static Object set(Object whole, Object pointer, Object value) {
        return Pointers.set(whole, Values.asString(pointer), value);
    }
}
