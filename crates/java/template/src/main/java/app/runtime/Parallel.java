package app.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Work that runs side by side. Of several failures, the first in order counts, not the first in time. */
public final class Parallel {
    private static final int MOST_THREADS = 256;
    private static final Executor THREADS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "flow-branch");
        thread.setDaemon(true);
        return thread;
    });

    private final NavigableMap<Integer, RuntimeException> failures = new ConcurrentSkipListMap<>();

    private Parallel() {}

    /** What is done for each item of a list. */
    @FunctionalInterface
    public interface Body<T, R> {
        R apply(T item, long index);
    }

    /** Runs every branch to its end. */
    public static void all(Runnable... branches) {
        new Parallel().run(THREADS, branches.length, branches.length, at -> branches[at].run());
    }

    /** As {@link #all}, but in order, for branches that wait for nothing. */
    public static void inOrder(Runnable... branches) {
        new Parallel().run(Runnable::run, branches.length, branches.length, at -> branches[at].run());
    }

    /** The results in the order of the items. After a failure, no more items start. */
    public static <T, R> List<R> map(List<? extends T> items, int concurrency, Body<T, R> body) {
        List<R> results = new ArrayList<>(Collections.nCopies(items.size(), null));
        int threads = Math.min(Math.min(concurrency, MOST_THREADS), items.size());
        new Parallel().run(THREADS, threads, items.size(), at -> results.set(at, body.apply(items.get(at), at)));
        return FlowList.copyOf(results);
    }

    private void run(Executor executor, int threads, int count, IntConsumer task) {
        AtomicInteger next = new AtomicInteger(threads);
        CompletableFuture<?>[] workers = IntStream.range(0, threads)
                .mapToObj(first -> CompletableFuture.runAsync(() -> work(first, next, count, task), executor))
                .toArray(CompletableFuture<?>[]::new);
        Arrays.stream(workers).forEach(CompletableFuture::join);
        if (!failures.isEmpty()) {
            throw failures.values().stream()
                    .filter(LimitException.class::isInstance)
                    .findFirst()
                    .orElse(failures.firstEntry().getValue());
        }
    }

    private void work(int first, AtomicInteger next, int count, IntConsumer task) {
        for (int at = first; at < count; at = failures.isEmpty() ? next.getAndIncrement() : count) {
            try {
                task.accept(at);
            } catch (RuntimeException failure) {
                failures.put(at, failure);
            }
        }
    }
}
