import java.io.File;

/** Does what a recorded program must still be able to do. The first argument says what. */
public class Guest {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "echo":
                for (int b = System.in.read(); b >= 0; b = System.in.read()) System.out.write(b);
                System.out.print(System.getProperty("preset", ""));
                System.out.flush();
                System.exit(Integer.parseInt(args[1]));
                break;
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                    pause(400);
                    System.out.println("hook ran");
                }));
                System.out.println("ready");
                pause(60_000);
                break;
            case "spawn":
                String java = new File(System.getProperty("java.home"), "bin/java").getPath();
                String path = System.getProperty("java.class.path");
                new ProcessBuilder(java, "-cp", path, "Guest", "nap").inheritIO().start().waitFor();
                break;
            default:
                pause(args.length > 1 ? Long.parseLong(args[1]) : 1000);
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }
}
