import java.lang.management.ManagementFactory;
import javax.tools.ToolProvider;

/** Runs javac with its arguments several times, and prints the nanoseconds of CPU time that this JVM has taken. */
public class Builds {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 4; i++) {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, args) != 0) System.exit(1);
        }
        System.out.println(ManagementFactory.getPlatformMBeanServer().getAttribute(
            new javax.management.ObjectName("java.lang:type=OperatingSystem"), "ProcessCpuTime"));
    }
}
