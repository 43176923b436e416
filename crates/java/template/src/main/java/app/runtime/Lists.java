package app.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/** Operators on lists. Each gives a new list, and leaves its operand as it is. */
public final class Lists {
    private Lists() {}

    public static <T> T at(List<T> list, long index) {
        return list.get(position(list, index));
    }

    public static <T> List<T> append(List<? extends T> list, T item) {
        return FlowList.<T>copyOf(list).with(item);
    }

    public static <T> List<T> setAt(List<? extends T> list, long index, T item) {
        List<T> changed = new ArrayList<>(list);
        changed.set(position(list, index), item);
        return FlowList.copyOf(changed);
    }

    public static <T> List<T> removeAt(List<T> list, long index) {
        List<T> changed = new ArrayList<>(list);
        changed.remove(position(list, index));
        return FlowList.copyOf(changed);
    }

    /** From {@code from} up to, but not including, {@code to}. */
    public static List<Long> range(long from, long to) {
        if (from < to) {
            // The difference is negative if it overflows.
            long length = to - from < 0 ? Long.MAX_VALUE : to - from;
            Limits.checkBytes(Math.min(length, Integer.MAX_VALUE) * Size.ITEM_BYTES);
        }
        return FlowList.copyOf(LongStream.range(from, to).boxed().toList());
    }

    private static int position(List<?> list, long index) {
        if (index < 0 || index >= list.size()) {
            throw new FlowException.Index("index " + index + " is outside a list of length " + list.size());
        }
        return (int) index;
    }
}
