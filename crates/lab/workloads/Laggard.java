/** Keeps a thread in a loop without a safepoint poll while another asks for a collection, so that all wait for it. */
public class Laggard {
    static volatile long sink;

    static long spin(int rounds) {
        long value = sink;
        for (int i = 0; i < rounds; i++) value = value * 6364136223846793005L + (value >>> 7) + i;
        return value;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 30_000; i++) sink = spin(100);
        Thread laggard = new Thread(() -> sink = spin(600_000_000));
        laggard.start();
        Thread.sleep(100);
        System.gc();
        laggard.join();
    }
}
