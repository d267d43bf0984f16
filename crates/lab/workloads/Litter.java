import java.util.Random;

/**
 * Allocates a known number of megabytes (the first argument) while keeping some alive (the second), with a very large
 * array now and then and one System.gc(). With little room left in the heap, it drives a collector to its last resorts.
 */
public class Litter {
    static final int PIECE = 1024;
    static Object last;

    public static void main(String[] args) {
        int megabytes = Integer.parseInt(args[0]);
        byte[][] alive = new byte[Integer.parseInt(args[1]) * 1024][];
        Random random = new Random(3);
        for (int done = 0; done < megabytes; done++) {
            try {
                if (done % 50 == 49) {
                    last = new byte[1 << 20];
                    continue;
                }
                for (int i = 0; i < 1024; i++) {
                    // With its header, each array takes a kilobyte.
                    last = new byte[PIECE - 16];
                    if (i % 4 == 0) alive[random.nextInt(alive.length)] = (byte[]) last;
                }
            } catch (OutOfMemoryError full) {
                // There is no room to load a class that could do this.
                for (int i = 0; i < alive.length / 4; i++) alive[i] = null;
            }
            if (done == megabytes / 2) System.gc();
        }
        alive = null;
        // Lets a concurrent cycle end before the JVM saves its counters.
        Guest.pause(300);
    }
}
