import java.util.ArrayList;
import java.util.List;

/** Has the GC problem that its first argument names. With a second argument, its code is changed as advised. */
public class Hoard {
    static final class Node {
        final Node next;

        Node(Node next) { this.next = next; }
    }

    static Object last;
    static Node kept;

    static void keep(int nodes) {
        for (int i = 0; i < nodes; i++) kept = new Node(kept);
    }

    /** Each kilobyte lives until as many more have been made as the queue holds. */
    static void churn(int megabytes, int queuedMegabytes) {
        byte[][] queue = new byte[Math.max(1, queuedMegabytes << 10)][];
        for (int i = 0; i < megabytes << 10; i++) queue[i % queue.length] = new byte[1008];
        last = queue;
    }

    static void leak(boolean isBounded) throws Exception {
        List<byte[]> cache = new ArrayList<>();
        for (int round = 0; round < 50; round++) {
            churn(16, 4);
            for (int i = 0; i < 900; i++) cache.add(new byte[1008]);
            if (isBounded && cache.size() > 2000) cache.clear();
            Thread.sleep(10);
        }
    }

    static void flood() {
        try {
            while (true) {
                keep(10_000);
                churn(4, 0);
            }
        } catch (OutOfMemoryError end) {
            kept = null;
        }
    }

    public static void main(String[] args) throws Exception {
        boolean mended = args.length > 1;
        switch (args[0]) {
            case "steady": churn(500, 0); Thread.sleep(1000); break;
            case "leak": leak(mended); break;
            case "flood": flood(); break;
            case "queue": churn(1500, 12); break;
            case "tight": keep(1_500_000); churn(500, 20); break;
            case "chain": keep(10_000_000); System.gc(); break;
            case "explicit": keep(500_000); for (int i = 0; i < 10 && !mended; i++) System.gc(); break;
            case "arrays": for (int i = 0; i < 3000; i++) last = new byte[600 << 10]; break;
            case "classes": keep(1_000_000); last = Plant.copies("Heavy", 4000); break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }
}
