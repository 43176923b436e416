package app.runtime;

import java.util.List;
import java.util.Map;

/** The bytes and depth of what is inside a value. A part that is shared counts each time. */
record Size(long bytes, int depth) {
    static final int ITEM_BYTES = 16;
    static final Size EMPTY = new Size(0, 1);

    static Size of(Object value) {
        if (value instanceof String text) {
            return new Size(Texts.bytes(text), 0);
        }
        if (value instanceof List<?> list) {
            return FlowList.copyOf(list).measured();
        }
        if (value instanceof Map<?, ?> fields) {
            return FlowObject.copyOf(fields).measured();
        }
        return new Size(value instanceof Digits digits ? digits.toString().length() : 0, 0);
    }

    /** This size with one more item or field. */
    Size with(String name, Object value) {
        Size added = of(value);
        long total = bytes + Texts.bytes(name) + ITEM_BYTES + added.bytes;
        Limits.checkDepth(added.depth + 1);
        Limits.checkBytes(total);
        return new Size(total, Math.max(depth, added.depth + 1));
    }
}
