package app.runtime;

import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An immutable list that knows its size in bytes. A list shares its array with the first one that is
 * made by appending to it, so a loop of appends takes linear time.
 */
final class FlowList<T> extends AbstractList<T> implements RandomAccess {
    private final Object[] slots;
    private final AtomicInteger slotsTaken;
    private final int length;
    private final Size measured;

    private FlowList(Object[] slots, AtomicInteger slotsTaken, int length, Size measured) {
        this.slots = slots;
        this.slotsTaken = slotsTaken;
        this.length = length;
        this.measured = measured;
    }

    @SuppressWarnings("unchecked") // Safe, since the list cannot be changed.
    static <T> FlowList<T> copyOf(List<? extends T> items) {
        if (items instanceof FlowList<?> list) {
            return (FlowList<T>) list;
        }
        Size measured = Size.EMPTY;
        for (T item : items) {
            measured = measured.with("", item);
        }
        return new FlowList<>(items.toArray(), new AtomicInteger(items.size()), items.size(), measured);
    }

    FlowList<T> with(T item) {
        Size grown = measured.with("", item);
        boolean isShared = length < slots.length && slotsTaken.compareAndSet(length, length + 1);
        Object[] own = isShared ? slots : Arrays.copyOf(slots, 2 * length + 1, Object[].class);
        own[length] = item;
        return new FlowList<>(own, isShared ? slotsTaken : new AtomicInteger(length + 1), length + 1, grown);
    }

    Size measured() {
        return measured;
    }

    @Override
    @SuppressWarnings("unchecked") // Only a T is ever stored.
    public T get(int index) {
        return (T) slots[Objects.checkIndex(index, length)];
    }

    @Override
    public int size() {
        return length;
    }
}
