package bench;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.*;

/** `cargo xtask fixtures` records it twice, the second time with each STEP line doubled. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@Fork(2)
@Warmup(iterations = 2, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class Prices {
    @Param({"10", "100"})
    int size;

    static int tax(int x) {
        x = x * 31 + (x >>> 3); x = x * 17 + (x >>> 5); x = x * 13 + (x >>> 7); x = x * 11 + (x >>> 9); // STEP
        x = x * 31 + (x >>> 3); x = x * 17 + (x >>> 5); x = x * 13 + (x >>> 7); x = x * 11 + (x >>> 9); // STEP
        x = x * 31 + (x >>> 3); x = x * 17 + (x >>> 5); x = x * 13 + (x >>> 7); x = x * 11 + (x >>> 9); // STEP
        x = x * 31 + (x >>> 3); x = x * 17 + (x >>> 5); x = x * 13 + (x >>> 7); x = x * 11 + (x >>> 9); // STEP
        x = x * 31 + (x >>> 3); x = x * 17 + (x >>> 5); x = x * 13 + (x >>> 7); x = x * 11 + (x >>> 9); // STEP
        return x;
    }

    @Benchmark
    public int total() {
        int sum = 0;
        for (int i = 0; i < size; i++) sum += tax(i);
        return sum;
    }
}
