import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/**
 * Makes the JIT do one of each thing that it logs, each in a method named for it. It then prints "ready", and with the
 * argument "wait" stays until it is killed or its input ends.
 */
public class Tour {
    interface Coin { int value(); }
    static final class Penny implements Coin { public int value() { return 1; } }
    static final class Nickel implements Coin { public int value() { return 5; } }
    static final class Dime implements Coin { public int value() { return 10; } }
    static final class Quarter implements Coin { public int value() { return 25; } }
    static class Only { int answer() { return 42; } }
    static class Latecomer extends Only { int answer() { return 43; } }
    static final class Pair { final int a, b; Pair(int a, int b) { this.a = a; this.b = b; } }

    static final Coin[] COINS = {new Penny(), new Nickel(), new Dime(), new Quarter()};
    static final Map<String, Integer> MAP = new HashMap<>();
    static final MethodHandle TWICE = handle();
    static final int ROUNDS = 40_000;
    static long sink;
    static Object kept;

    static MethodHandle handle() {
        try {
            return MethodHandles.lookup().findStatic(Tour.class, "twice", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int twice(int i) { return 2 * i; }
    static int bimorphic(Coin coin) { return coin.value(); }
    static int megamorphic(Coin coin) { return coin.value(); }
    static int assumesOneClass(Only only) { return only.answer(); }
    static int rareBranch(int i) { return i < 0 ? -1 : 1; }
    static int trapsInCallee(int i) { return rareBranch(i) + 1; }
    static int eliminates(int i) { Pair pair = new Pair(i, 1); synchronized (pair) { return pair.a + pair.b; } }
    static void boxes(int i) { kept = Integer.valueOf(i); }
    static int intrinsic(int i) { return Integer.numberOfLeadingZeros(i); }
    static int throughHandle(int i) throws Throwable { return (int) TWICE.invokeExact(i); }
    static synchronized int overloaded(int i) { return i + 1; }
    static int overloaded(String[] s) { return s.length; }
    static int na\u00efve\ud835\udc65(int i) { return i ^ 1; }

    static long loopsLong() {
        long sum = 0;
        for (int i = 0; i < 400_000; i++) sum += i % 7;
        return sum;
    }

    static void round(int i, Only only, IntUnaryOperator lambda, String[] args) throws Throwable {
        sink += bimorphic(COINS[i & 1]) + megamorphic(COINS[i & 3]) + assumesOneClass(only) + trapsInCallee(i);
        sink += eliminates(i) + intrinsic(i) + throughHandle(i) + overloaded(i) + overloaded(args);
        sink += na\u00efve\ud835\udc65(i) + lambda.applyAsInt(i) + MAP.merge("k" + (i & 15), 1, Integer::sum);
        boxes(i);
    }

    public static void main(String[] args) throws Throwable {
        Only only = new Only();
        for (int i = 0; i < ROUNDS; i++) round(i, only, x -> x + 3, args);
        sink += loopsLong() + trapsInCallee(-1);
        kept = Class.forName("Tour$Latecomer").getDeclaredConstructor().newInstance();
        System.out.println("ready");
        if (args.length > 0) System.in.read();
    }
}
