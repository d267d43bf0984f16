import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Prices baskets for two seconds. Half way through, a new kind of discount turns up, which the JIT has bet against. */
public class Shop {
    interface Discount {
        long apply(long cents);
    }

    static final class None implements Discount {
        public long apply(long cents) { return cents; }
    }

    static final class Percent implements Discount {
        public long apply(long cents) { return cents * 90 / 100; }
    }

    static final class Voucher implements Discount {
        public long apply(long cents) { return Math.max(0, cents - 500); }
    }

    static final class Item {
        final long cents;
        final Discount discount;

        Item(long cents, Discount discount) {
            this.cents = cents;
            this.discount = discount;
        }
    }

    static final Random RANDOM = new Random(7);

    static List<Item> basket(Discount[] offers) {
        List<Item> items = new ArrayList<>();
        for (int i = RANDOM.nextInt(12); i >= 0; i--) {
            items.add(new Item(100 + RANDOM.nextInt(5000), offers[RANDOM.nextInt(offers.length)]));
        }
        return items;
    }

    static long total(List<Item> items) {
        long cents = 0;
        for (Item item : items) cents += item.discount.apply(item.cents);
        return cents;
    }

    static long sell(Discount... offers) {
        long cents = 0;
        for (long end = System.nanoTime() + 1_000_000_000L; System.nanoTime() < end; ) cents += total(basket(offers));
        return cents;
    }

    public static void main(String[] args) {
        long cents = sell(new None()) + sell(new None(), new Percent(), new Voucher());
        System.out.println("sold for " + cents / 100);
    }
}
