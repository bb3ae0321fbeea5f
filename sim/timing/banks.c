#include "sim/timing/banks.h"

enum { MOST_WORDS = MAX_LANES * 4 };

struct bank_queues {
    uint16_t length[MAX_BANKS], latest[MAX_BANKS]; /* the second is 1 + an index into `words` */
    struct {
        uint32_t word;
        uint16_t previous;
    } words[MOST_WORDS];
    uint16_t count;
};

unsigned lds_bank_count(const ws_device *device, enum bank_use use)
{
    return use == BANK_READ ? device->lds_banks : device->lds_write_banks;
}

unsigned lds_phases(const ws_device *device, unsigned width, unsigned bytes, enum bank_use use,
                    lane_mask phases[MAX_LANES])
{
    const struct phases *reads = &device->read_phases[access_size_index(bytes)];
    unsigned count = 0;

    if (use != BANK_READ) {
        /* As many neighbouring lanes as fill the banks once. */
        unsigned run = MAX(device->lds_write_banks >> access_size_index(bytes), 1);
        for (unsigned first = 0; first < width; first += run)
            phases[count++] = lanes_below(MIN(run, width)) << first;
        return count;
    }
    for (unsigned first = 0; first < width; first += reads->period)
        for (uint32_t i = 0; i < reads->count; i++)
            if (reads->lanes[i] << first & lanes_below(width))
                phases[count++] = reads->lanes[i] << first & lanes_below(width);
    return count;
}

static unsigned enqueue(struct bank_queues *queues, unsigned bank, uint32_t word, bool shared)
{
    for (unsigned at = queues->latest[bank]; shared && at; at = queues->words[at - 1].previous)
        if (queues->words[at - 1].word == word)
            return queues->length[bank];
    queues->words[queues->count].word = word;
    queues->words[queues->count].previous = queues->latest[bank];
    queues->latest[bank] = ++queues->count;
    return ++queues->length[bank];
}

static void serve_phase(const struct bank_access *access, unsigned banks, lane_mask lanes,
                        struct bank_cost *cost)
{
    struct bank_queues queues;
    unsigned words = (unsigned)divide_up(access->bytes, BANK_BYTES), longest = 0, busiest = 0;

    queues.count = 0;
    for (unsigned bank = 0; bank < MAX_BANKS; bank++)
        queues.length[bank] = queues.latest[bank] = 0;
    foreach_lane(lane, lanes) {
        uint32_t first = (access->base + access->offsets[lane]) / BANK_BYTES;
        for (uint32_t word = first; word < first + words; word++) {
            unsigned length = enqueue(&queues, word & (banks - 1), word, access->use != BANK_ATOMIC);
            busiest = length > longest ? word & (banks - 1) : busiest;
            longest = MAX(longest, length);
        }
    }
    cost->cycles += longest;
    cost->conflict_cycles += longest - 1;
    if (longest <= cost->ways)
        return;
    *cost = (struct bank_cost){cost->cycles, cost->conflict_cycles, longest, busiest, 0};
    foreach_lane(lane, longest > 1 ? lanes : 0)
        if (((busiest - (access->base + access->offsets[lane]) / BANK_BYTES) & (banks - 1)) < words)
            cost->lanes |= lane_bit(lane);
}

static bool reads_in_pairs(const struct bank_access *access, unsigned distance)
{
    foreach_lane(lane, access->lanes)
        if (has_lane(access->lanes, lane ^ distance) &&
            access->offsets[lane] != access->offsets[lane ^ distance])
            return false;
    return true;
}

struct bank_cost lds_cost(const ws_device *device, unsigned width, const struct bank_access *access)
{
    lane_mask phases[MAX_LANES];
    unsigned count = lds_phases(device, width, access->bytes, access->use, phases);
    struct bank_cost cost = {0};
    /* Where neighbouring lanes want the same wide value, twice as many lanes fit in a phase. */
    bool joined = device->lds_joins_phases && access->use == BANK_READ && access->bytes > BANK_BYTES &&
                  (reads_in_pairs(access, 1) || reads_in_pairs(access, 2));

    for (unsigned i = 0; i < count; i += 1 + joined) {
        lane_mask lanes = (phases[i] | (joined && i + 1 < count ? phases[i + 1] : 0)) & access->lanes;
        if (lanes)
            serve_phase(access, lds_bank_count(device, access->use), lanes, &cost);
    }
    return cost;
}
