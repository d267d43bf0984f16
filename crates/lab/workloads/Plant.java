import java.io.DataInputStream;
import java.io.InputStream;
import java.util.function.IntUnaryOperator;

/** Has the JIT problem that its first argument names. With a second argument, its code is changed as advised. */
public class Plant {
    interface Shape { int area(); }
    static final class A implements Shape { public int area() { return 1; } }
    static final class B implements Shape { public int area() { return 2; } }
    static final class C implements Shape { public int area() { return 3; } }
    static final class D implements Shape { public int area() { return 4; } }

    public static class Rate { public int of(int x) { return x + 1; } }
    public static class LateRate extends Rate { public int of(int x) { return x + 2; } }

    public static class Light implements IntUnaryOperator {
        public int applyAsInt(int x) { return rate.of(x) * 3; }
    }

    public static class Heavy implements IntUnaryOperator {
        public int applyAsInt(int x) {
            return new StringBuilder().append(x).append('.').append(x * 3L).reverse().toString().toUpperCase().trim().hashCode();
        }
    }

    static final class Copier extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final Shape[] SHAPES = new Shape[64];
    static final int[] TABLE = new int[4];
    public static Rate rate = new Rate();
    static boolean mended;
    static int sink;

    static int areas() {
        int sum = 0;
        for (Shape shape : SHAPES) sum += shape.area(); // megamorphic
        return sum;
    }

    static int sortedAreas() {
        int sum = 0;
        for (Shape shape : SHAPES) sum += shape instanceof A ? ((A) shape).area() : shape instanceof B ? ((B) shape).area() : shape.area();
        return sum;
    }

    // javac copies a finally block, so each level doubles the bytecode.
    static int big(int x) {
        try { x++; } finally { try { x++; } finally { try { x++; } finally { try { x++; } finally {
            x = (x * 31 ^ x >>> 3) * 17 ^ x >>> 5; x = x * 7 ^ x >>> 2;
        } } } }
        return x;
    }

    static int huge(int x) {
        try { x++; } finally { try { x++; } finally { try { x++; } finally { try { x++; } finally { try { x++; } finally {
        try { x++; } finally { try { x++; } finally { try { x++; } finally { try { x++; } finally {
            x = (x * 31 ^ x >>> 3) * 17 ^ x >>> 5;
        } } } } } } } } }
        return x;
    }

    static int work(int x) {
        for (int i = 0; i < 500; i++) x = (x * 31 ^ x >>> 3) * 17 + (x >>> 5) * i - (x << 2) + (x & i);
        return x;
    }

    static int route(int phase, int x) {
        if (phase == 1) x += 3; if (phase == 2) x *= 5; if (phase == 3) x ^= 7; if (phase == 4) x -= 9;
        if (phase == 5) x += 11; if (phase == 6) x *= 13; if (phase == 7) x ^= 15; if (phase == 8) x -= 17;
        if (phase == 9) x += 19; if (phase == 10) x *= 21; if (phase == 11) x ^= 23; if (phase == 12) x -= 25;
        return x;
    }

    static int lookUp(int i) {
        if (mended && i >= TABLE.length) return -1;
        try {
            return TABLE[i]; // throws
        } catch (ArrayIndexOutOfBoundsException outside) {
            return -1;
        }
    }

    static int parse(String text) {
        if (mended && !Character.isDigit(text.charAt(0))) return -1;
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException none) {
            return -1;
        }
    }

    /** Too big for C1 to inline, and not for C2. */
    static int sign(int x) {
        int spread = (x * 31 ^ x >>> 3) * 17 + (x >>> 5) * 7 - (x << 2) + (x & 9) * (x | 3);
        if (x < 0) return -spread; // traps
        return spread;
    }

    static int signs(int from) { return sign(from) + sign(from + 1); }

    /** The same code many times over, each a class of its own. */
    static IntUnaryOperator[] copies(String name, int count) throws Exception {
        byte[] bytes;
        try (InputStream in = Plant.class.getResourceAsStream("Plant$" + name + ".class")) {
            new DataInputStream(in).readFully(bytes = new byte[in.available()]);
        }
        IntUnaryOperator[] copies = new IntUnaryOperator[count];
        for (int i = 0; i < count; i++) copies[i] = (IntUnaryOperator) new Copier().define(bytes).getConstructor().newInstance();
        return copies;
    }

    static void repeat(int times, IntUnaryOperator step) {
        int sum = 0;
        for (int i = 0; i < times; i++) sum += step.applyAsInt(i);
        sink += sum;
    }

    static void lasting(int millis, int times, IntUnaryOperator... steps) {
        for (long end = System.currentTimeMillis() + millis; System.currentTimeMillis() < end; ) {
            for (IntUnaryOperator step : steps) repeat(times, step);
        }
    }

    static void load() throws Exception {
        if (mended) Class.forName("Plant$LateRate");
        IntUnaryOperator[] steps = copies("Light", 15);
        for (IntUnaryOperator step : steps) repeat(40_000, step);
        Thread.sleep(700);
        Class.forName("Plant$LateRate");
        for (IntUnaryOperator step : steps) repeat(40_000, step);
    }

    static void phases() {
        if (mended) repeat(50_000, i -> route(i % 13, i));
        for (int next = 0; next <= 12; next++) {
            int phase = next;
            repeat(50_000, i -> route(phase, i));
            lasting(40, 1000, i -> route(phase, i));
        }
    }

    public static void main(String[] args) throws Exception {
        mended = args.length > 1;
        for (int i = 0; i < SHAPES.length; i++) SHAPES[i] = new Shape[] {new A(), new B(), new C(), new D()}[i % 4];
        switch (args[0]) {
            case "shapes": repeat(2_000_000, i -> mended ? sortedAreas() : areas()); break;
            case "big": repeat(150_000_000, i -> big(i)); break;
            case "calls": repeat(300_000, i -> big(i)); break;
            case "huge": repeat(5_000_000, i -> huge(i)); break;
            case "work": lasting(1200, 2000, i -> work(i)); break;
            case "spin": repeat(System.getProperty("java.vm.info").contains("interpreted") ? 50_000 : 1_000_000, i -> work(i)); break;
            case "phases": phases(); break;
            case "load": load(); break;
            case "throw": repeat(100_000_000, i -> lookUp(i & 7)); break;
            case "parse": repeat(600_000, i -> parse(i % 2 == 0 ? "12" : "none")); break;
            case "signs": repeat(100_000, i -> signs(i)); sink += signs(-1); break;
            case "many": lasting(3000, 500, copies("Heavy", 200)); break;
            case "fill": lasting(1000, 3000, copies("Heavy", Integer.getInteger("copies"))); break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }
}
