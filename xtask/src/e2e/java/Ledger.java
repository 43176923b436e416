package com.example;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import org.springframework.stereotype.Service;

/** A user's own bean, through which a test sees what routines and listeners have done. */
@Service
public class Ledger {
    private final Set<String> entries = new ConcurrentSkipListSet<>();

    public record Page(int count, List<String> entries) {}

    public void add(String entry) throws IOException {
        if (entry.isEmpty()) {
            throw new IOException("the entry is empty");
        }
        entries.add(entry);
    }

    public Page page() {
        return new Page(entries.size(), List.copyOf(entries));
    }
}
