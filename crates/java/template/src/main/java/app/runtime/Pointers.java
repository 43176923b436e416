package app.runtime;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** JSON Pointers (RFC 6901). */
public final class Pointers {
    private static final Pattern INDEX = Pattern.compile("0|[1-9][0-9]{0,8}");
    private static final Object NOTHING = new Object();

    private Pointers() {}

    public static Object get(Object whole, String pointer) {
        Object found = find(whole, pointer);
        if (found == NOTHING) {
            throw missing(pointer);
        }
        return found;
    }

    public static boolean has(Object whole, String pointer) {
        return find(whole, pointer) != NOTHING;
    }

    /** A copy with the value at the pointer. Missing objects are made, and "-" appends to a list. */
    public static Object set(Object whole, String pointer, Object value) {
        List<String> path = tokens(pointer);
        Limits.checkDepth(path.size());
        return setAt(whole, path, value, pointer);
    }

    private static Object setAt(Object whole, List<String> path, Object value, String pointer) {
        if (path.isEmpty()) {
            return value;
        }
        String token = path.get(0);
        Object old = child(whole, token);
        Object part = setAt(old == NOTHING ? null : old, path.subList(1, path.size()), value, pointer);
        if (whole == null || whole instanceof Map<?, ?>) {
            Map<String, Object> fields = new LinkedHashMap<>(whole == null ? Map.of() : Values.asObject(whole));
            fields.put(token, part);
            return FlowObject.copyOf(fields);
        }
        if (whole instanceof List<?> items && token.equals("-")) {
            return Lists.append(items, part);
        }
        if (whole instanceof List<?> items && old != NOTHING) {
            return Lists.setAt(items, Long.parseLong(token), part);
        }
        throw missing(pointer);
    }

    private static Object find(Object whole, String pointer) {
        Object reached = whole;
        for (String token : tokens(pointer)) {
            reached = child(reached, token);
        }
        return reached;
    }

    private static Object child(Object parent, String token) {
        if (parent instanceof Map<?, ?> fields && fields.containsKey(token)) {
            return fields.get(token);
        }
        if (parent instanceof List<?> items && INDEX.matcher(token).matches()) {
            int index = Integer.parseInt(token);
            return index < items.size() ? items.get(index) : NOTHING;
        }
        return NOTHING;
    }

    private static List<String> tokens(String pointer) {
        if (!pointer.isEmpty() && !pointer.startsWith("/")) {
            throw new FlowException.Type("\"" + pointer + "\" is not a JSON Pointer");
        }
        return Arrays.stream(pointer.split("/", -1))
                .skip(1)
                .map(token -> token.replace("~1", "/").replace("~0", "~"))
                .toList();
    }

    private static FlowException missing(String pointer) {
        return new FlowException.Index("there is nothing at " + pointer);
    }
}
