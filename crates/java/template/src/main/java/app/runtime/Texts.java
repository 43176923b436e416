package app.runtime;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Operators on text. Positions and lengths count Unicode code points. */
public final class Texts {
    private static final int MOST_BYTES_PER_CHAR = 3;

    private Texts() {}

    /** Text as it is, and anything else as compact JSON. */
    public static String of(Object value) {
        return value instanceof String text ? text : Json.stringify(value);
    }

    public static String concat(Object... parts) {
        return join(Arrays.asList(parts), "");
    }

    public static String join(List<?> items, String separator) {
        StringBuilder joined = new StringBuilder();
        for (int at = 0; at < items.size(); at++) {
            joined.append(at == 0 ? "" : separator).append(of(items.get(at)));
            Limits.checkBytes(joined.length());
        }
        String text = joined.toString();
        if (!Limits.allowsBytes((long) MOST_BYTES_PER_CHAR * text.length())) {
            Limits.checkBytes(bytes(text));
        }
        return text;
    }

    public static long length(String text) {
        return text.codePointCount(0, text.length());
    }

    public static String upper(String text) {
        return text.toUpperCase(Locale.ROOT);
    }

    public static String lower(String text) {
        return text.toLowerCase(Locale.ROOT);
    }

    /** Removes Unicode white space, which includes the no-break spaces that {@code strip} keeps. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isWhiteSpace(text.charAt(start))) {
            start++;
        }
        while (end > start && isWhiteSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** Keeps empty pieces. An empty separator splits into characters. */
    public static List<String> split(String text, String separator) {
        if (separator.isEmpty()) {
            Limits.checkBytes(length(text) * Size.ITEM_BYTES);
            return FlowList.copyOf(text.codePoints().mapToObj(Character::toString).toList());
        }
        Limits.checkBytes(count(text, separator) * Size.ITEM_BYTES);
        return FlowList.copyOf(Arrays.asList(text.split(Pattern.quote(separator), -1)));
    }

    public static String replace(String text, String old, String replacement) {
        if (old.isEmpty()) {
            return text;
        }
        Limits.checkBytes(bytes(text) + count(text, old) * (bytes(replacement) - bytes(old)));
        return text.replace(old, replacement);
    }

    public static String substring(String text, long from) {
        return substring(text, from, length(text));
    }

    public static String substring(String text, long from, long to) {
        if (from < 0 || from > to || to > length(text)) {
            throw new FlowException.Index(from + " to " + to + " is outside a text of length " + length(text));
        }
        return text.substring(text.offsetByCodePoints(0, (int) from), text.offsetByCodePoints(0, (int) to));
    }

    static int compare(String a, String b) {
        return Arrays.compare(a.codePoints().toArray(), b.codePoints().toArray());
    }

    /** The length in UTF-8. */
    static long bytes(String text) {
        long bytes = 0;
        for (int at = 0; at < text.length(); at++) {
            char unit = text.charAt(at);
            bytes += unit < 0x80 ? 1 : unit < 0x800 || Character.isSurrogate(unit) ? 2 : 3;
        }
        return bytes;
    }

    private static long count(String text, String part) {
        long count = 0;
        for (int at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length())) {
            count++;
        }
        return count;
    }

    private static boolean isWhiteSpace(char unit) {
        return Character.isSpaceChar(unit) || (unit >= '\t' && unit <= '\r') || unit == 0x85;
    }
}
