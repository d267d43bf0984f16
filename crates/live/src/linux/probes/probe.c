/* The one BPF program behind every probe. It copies a probe's arguments, and the strings among them, into a ring.
 * Where the arguments are is told by the entry of `sites` that the attach cookie names. `cargo xtask bpf` builds it. */

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long s64;

#define SECTION(name) __attribute__((section(name), used))
#define NUMBER(name, value) int (*name)[value]
#define ARGUMENTS 9
#define STRINGS 4
#define REGISTERS 20

static void *(*map_lookup)(void *map, const void *key) = (void *)1;
static u64 (*monotonic_nanos)(void) = (void *)5;
static u64 (*pid_and_tid)(void) = (void *)14;
static long (*read_user)(void *to, u32 size, const void *from) = (void *)112;
static long (*read_kernel)(void *to, u32 size, const void *from) = (void *)113;
static void *(*ring_reserve)(void *ring, u64 size, u64 flags) = (void *)131;
static void (*ring_submit)(void *data, u64 flags) = (void *)132;
static u64 (*attach_cookie)(void *context) = (void *)174;

enum { CONSTANT, REGISTER, MEMORY };
/* The reader polls, which costs the JVM less than waking it. */
enum { NO_WAKEUP = 1 };

struct argument {
    s64 value; /* the constant, or the offset from the register */
    u32 place;
    u32 register_offset;
    u32 bytes;
    u32 unused;
};

/* The first `strings` pairs of arguments are each a pointer and a length. */
struct site {
    u32 probe;
    u32 strings;
    struct argument arguments[ARGUMENTS];
};

/* The strings follow, end to end. A string's pointer is replaced with how much of it there is. */
struct event {
    u64 time;
    u32 thread;
    u32 probe;
    u64 values[ARGUMENTS];
};

struct { NUMBER(type, 2); NUMBER(max_entries, 128); u32 *key; struct site *value; } sites SECTION(".maps");
struct { NUMBER(type, 2); NUMBER(max_entries, 1); u32 *key; u64 *value; } lost SECTION(".maps");
struct { NUMBER(type, 27); NUMBER(max_entries, 4 << 20); } events SECTION(".maps");

static __attribute__((always_inline)) void count_loss(void) {
    u32 first = 0;
    u64 *count = map_lookup(&lost, &first);
    if (count) __sync_fetch_and_add(count, 1);
}

/* The verifier bounds an offset and a length apart, each by `room`, so twice that is reserved. */
static __attribute__((always_inline)) void send(struct event *head, u32 strings, const u64 room) {
    struct event *event = ring_reserve(&events, sizeof *event + 2 * room, 0);
    if (!event) return count_loss();
    *event = *head;
    u64 used = 0;
#pragma unroll
    for (u32 i = 0; i < STRINGS; i++) {
        if (!room || i >= strings) break;
        u64 length = head->values[2 * i + 1];
        if (length > room - 1 - used) length = room - 1 - used;
        asm volatile("" : "+r"(length), "+r"(used));
        if (read_user((char *)(event + 1) + (used & (room - 1)), length & (room - 1), (void *)head->values[2 * i])) length = 0;
        event->values[2 * i] = length;
        used += length;
    }
    ring_submit(event, NO_WAKEUP);
}

SECTION("uprobe") int on_probe(void *registers) {
    u32 index = attach_cookie(registers);
    struct site *site = map_lookup(&sites, &index);
    if (!site) return 0;
    struct event head = {.time = monotonic_nanos(), .thread = pid_and_tid(), .probe = site->probe};
    u64 text = 0, saved[REGISTERS];
    if (!site->arguments[0].bytes) {
        send(&head, 0, 0);
        return 0;
    }
    /* One copy of them all costs less than one for each argument. */
    read_kernel(saved, REGISTERS * 8, registers);
#pragma unroll
    for (u32 i = 0; i < ARGUMENTS; i++) {
        struct argument *argument = &site->arguments[i];
        if (!argument->bytes) break;
        u64 value = argument->value;
        u64 position = argument->register_offset / 8;
        asm volatile("" : "+r"(position));
        if (argument->place != CONSTANT && position < REGISTERS) value = saved[position];
        if (argument->place == MEMORY) {
            const void *address = (void *)(value + argument->value);
            value = 0;
            read_user(&value, ((argument->bytes - 1) & 7) + 1, address);
        }
        u32 unused_bits = 64 - 8 * argument->bytes;
        head.values[i] = value << unused_bits >> unused_bits;
        if (i % 2 && i / 2 < site->strings) text += head.values[i];
    }
    if (!site->strings) send(&head, 0, 0);
    else if (text < 256) send(&head, site->strings, 256);
    else send(&head, site->strings, 4096);
    return 0;
}

const u64 built_from SECTION("source_hash") = SOURCE_HASH;
/* The kernel lends its functions that read memory only to programs whose licence is compatible with its own. */
char licence[] SECTION("license") = "Dual MIT/GPL";
