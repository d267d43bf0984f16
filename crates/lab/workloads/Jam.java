/** Has a thread wait 300 ms for a monitor, and prints the clock time of the middle of that wait. */
public class Jam {
    static final class Ledger {}

    static final Ledger LEDGER = new Ledger();

    static void book() {
        synchronized (LEDGER) {
            Thread.yield();
        }
    }

    public static void main(String[] args) throws Exception {
        Litter.main(new String[] {"300", "1"});
        Thread clerk = new Thread(Jam::book, "clerk");
        synchronized (LEDGER) {
            clerk.start();
            while (clerk.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(150);
            System.out.println(java.time.Instant.now());
            Thread.sleep(150);
        }
        clerk.join();
    }
}
