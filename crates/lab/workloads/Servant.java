import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;

/** Warms up, then does what each line of its input says, and prints "ready" whenever it is done. */
public class Servant {
    public static class Mould000000 implements Runnable {
        static int sink;
        public void run() { sink++; }
    }

    static final class Forge extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static long sink;
    static int forged;

    static int warm(int i) { return i * 31 + 7; }
    static int late(int i) { return i > 0 ? i * 17 + 3 : -1; }

    /** Makes classes with names of their own, and calls a method of each until it is compiled. */
    static void forge(int classes, int calls) throws Exception {
        byte[] mould;
        try (InputStream in = Servant.class.getResourceAsStream("Servant$Mould000000.class")) {
            new DataInputStream(in).readFully(mould = new byte[in.available()]);
        }
        String text = new String(mould, StandardCharsets.ISO_8859_1);
        for (int i = 0; i < classes; i++) {
            String renamed = text.replace("Mould000000", "Mould" + String.valueOf(1_000_000 + ++forged).substring(1));
            Runnable made = (Runnable) new Forge().define(renamed.getBytes(StandardCharsets.ISO_8859_1)).getConstructor().newInstance();
            for (int call = 0; call < calls; call++) made.run();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 200_000; i++) sink += warm(i);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.print("ready\n");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            String[] words = line.split(" ");
            if (words[0].equals("gc")) System.gc();
            if (words[0].equals("litter")) Litter.main(new String[] {"200", "4"});
            if (words[0].equals("late")) for (int i = 1; i < 200_000; i++) sink += late(i);
            if (words[0].equals("trap")) sink += late(-1);
            if (words[0].equals("forge")) forge(Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            System.out.print("ready\n");
        }
    }
}
