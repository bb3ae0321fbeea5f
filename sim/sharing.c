#include "sim/sharing.h"

#include <stdlib.h>
#include <string.h>

#include "sim/check/survey.h"

enum mark { MARK_READ = 1, MARK_WRITE = 2, MARK_ATOMIC = 4 };

/* Marks are scanned eight at a time. */
static const uint64_t EACH_BYTE = UINT64_C(0x0101010101010101);

/* Integer operations give the same total in any order. The memory model asks for the device's scope. */
static bool commutes(const struct inst *inst)
{
    return inst->op == OP_atomic && inst->detail.kind == ATOMIC_COMBINE && inst->flags & INST_UNUSED &&
           op_table[inst->detail.combine].types[0] != 'F' && inst->detail.memory_scope == SCOPE_DEVICE &&
           inst->detail.bytes >= 4;
}

static enum mark atomic_mark(struct sharing *sharing, struct region *region, const struct access *access)
{
    const struct inst *inst = access->inst;
    enum opcode combine = inst->detail.combine == OP_isub ? OP_iadd : inst->detail.combine;

    if (!commutes(inst))
        return MARK_WRITE;
    sharing->entangled |=
        region->atomic_bytes && (region->combine != combine || region->atomic_bytes != inst->detail.bytes);
    region->combine = combine;
    region->atomic_bytes = inst->detail.bytes;
    foreach_lane(lane, access->lanes)
        sharing->entangled |= access->offsets[lane] & (inst->detail.bytes - 1);
    return MARK_ATOMIC;
}

static void note_access(struct observer *self, struct wave *wave, const struct access *access)
{
    struct sharing *sharing = (struct sharing *)self;
    struct region *region = sharing->by_allocation[access->allocation - wave->machine->allocations];
    const struct inst *inst = access->inst;
    if (!region)
        return;

    enum mark mark = inst->op == OP_atomic ? atomic_mark(sharing, region, access)
                     : inst_writes(inst)   ? MARK_WRITE
                                           : MARK_READ;
    uint8_t *marks = region->marks;
    unsigned bytes = inst->detail.bytes;
    foreach_lane(lane, access->lanes) {
        uint8_t *at = marks + access->offsets[lane];
        if (bytes == 4) {
            uint32_t four;
            memcpy(&four, at, 4);
            four |= mark * (uint32_t)EACH_BYTE;
            memcpy(at, &four, 4);
        } else {
            for (unsigned i = 0; i < bytes; i++)
                at[i] |= mark;
        }
    }
}

static void destroy(struct observer *self)
{
    struct sharing *sharing = (struct sharing *)self;

    for (uint32_t i = 0; i < sharing->region_count; i++) {
        ws_buffer_free(sharing->regions[i].copy);
        free(sharing->regions[i].marks);
    }
    free(sharing->regions);
    free((void *)sharing->by_allocation);
    free(sharing);
}

static bool overlap(const struct allocation *a, const struct allocation *b)
{
    return a->buffer && b->buffer && (uintptr_t)a->data < (uintptr_t)b->data + b->size &&
           (uintptr_t)b->data < (uintptr_t)a->data + a->size;
}

/* Its aliases move with it. One that overlaps it only in part would need a region of its own kind. */
static bool add_region(struct sharing *sharing, struct machine *machine, struct allocation written)
{
    struct region *region = &sharing->regions[sharing->region_count++];
    ws_error error;

    *region = (struct region){.original = written.buffer,
                              .offset = written.buffer_offset,
                              .copy = ws_buffer_create(NULL, written.size, &error),
                              .marks = calloc(round_up(written.size, sizeof(uint64_t)), 1)};
    if (!region->copy || !region->marks ||
        !ws_buffer_copy(region->copy, 0, written.buffer, written.buffer_offset, written.size, &error))
        return false;
    for (uint32_t i = 0; i < machine->allocation_count; i++) {
        struct allocation *other = &machine->allocations[i];
        if (!overlap(other, &written))
            continue;
        bool is_own_to_machine = other->object && other->object->parameter < 0;
        if (other->data != written.data || other->size != written.size || other->buffer != written.buffer ||
            other->image || is_own_to_machine)
            return false;
        other->data = region->copy->data;
        other->buffer = region->copy;
        other->buffer_offset = 0;
        sharing->by_allocation[i] = region;
    }
    return true;
}

struct sharing *sharing_attach(struct machine *machine)
{
    struct sharing *sharing = calloc(1, sizeof *sharing);
    if (!sharing)
        return NULL;
    sharing->observer = (struct observer){.access = note_access, .destroy = destroy};
    sharing->regions = calloc(machine->allocation_count, sizeof *sharing->regions);
    sharing->by_allocation = (struct region **)calloc(machine->allocation_count, sizeof(struct region *));
    machine_observe(machine, &sharing->observer);

    uint8_t *usage = survey_usage(machine);
    bool split = usage && sharing->regions && sharing->by_allocation;
    for (uint32_t i = 0; split && i < machine->allocation_count; i++) {
        const struct allocation *allocation = &machine->allocations[i];
        if (allocation->buffer && allocation->size && usage[i] & (USAGE_WRITE | USAGE_ATOMIC_WRITE) &&
            !sharing->by_allocation[i])
            split = add_region(sharing, machine, *allocation);
    }
    free(usage);
    return split ? sharing : NULL;
}

/* Up to eight bytes. The usual case is spelt out so that it needs no call. */
static uint64_t read_word(const uint8_t *at, size_t bytes)
{
    uint64_t word = 0;
    if (bytes == sizeof word)
        memcpy(&word, at, sizeof word);
    else
        memcpy(&word, at, bytes);
    return word;
}

static uint64_t eight_marks(const struct region *region, size_t at)
{
    return read_word(region->marks + at, sizeof(uint64_t));
}

static bool is_shared(struct sharing *const *threads, unsigned count, uint32_t index)
{
    const struct region *atomic = NULL;
    uint64_t clashes = 0;

    for (unsigned i = 0; i < count; i++) {
        const struct region *region = &threads[i]->regions[index];
        clashes |= atomic && region->atomic_bytes &&
                   (region->combine != atomic->combine || region->atomic_bytes != atomic->atomic_bytes);
        atomic = region->atomic_bytes ? region : atomic;
    }
    for (size_t at = 0, size = threads[0]->regions[index].copy->size; at < size && !clashes;
         at += sizeof(uint64_t)) {
        uint64_t reads = 0, writes = 0, atomics = 0;
        for (unsigned i = 0; i < count; i++) {
            uint64_t marks = eight_marks(&threads[i]->regions[index], at);
            uint64_t read = marks & EACH_BYTE, write = marks >> 1 & EACH_BYTE,
                     combined = marks >> 2 & EACH_BYTE;
            clashes |= (write & (reads | writes | atomics)) | (read & (writes | atomics)) |
                       (combined & (reads | writes));
            reads |= read, writes |= write, atomics |= combined;
        }
    }
    return clashes;
}

/* Eight bytes, as they were at the start, as they stand merged so far, and as one thread left them. */
static uint64_t merge_word(const struct region *region, uint64_t marks, uint64_t initial, uint64_t merged,
                           uint64_t own)
{
    uint64_t written = (marks >> 1 & EACH_BYTE) * 0xff, combined = (marks >> 2 & EACH_BYTE) * 0xff;
    unsigned bits = 8 * region->atomic_bytes;

    for (unsigned shift = 0; combined && shift < 64; shift += bits) {
        uint64_t field = low_bits(bits) << shift, start = (initial & field) >> shift,
                 end = (own & field) >> shift;
        uint64_t change = region->combine == OP_iadd  ? end - start
                          : region->combine == OP_xor ? end ^ start
                                                      : end;
        if (written & field)
            written |= combined & field;
        else if (combined & field)
            merged =
                (merged & ~field) |
                (op_evaluator(region->combine, bits)((merged & field) >> shift, change, 0) << shift & field);
    }
    return (merged & ~written) | (own & written);
}

static void merge_region(struct sharing *const *threads, unsigned count, uint32_t index)
{
    const struct region *first = &threads[0]->regions[index];
    uint8_t *data = first->original->data + first->offset,
            *defined = first->original->defined ? first->original->defined + first->offset : NULL;

    for (size_t at = 0, size = first->copy->size; at < size; at += sizeof(uint64_t)) {
        size_t bytes = MIN(sizeof(uint64_t), size - at);
        uint64_t initial = read_word(data + at, bytes), merged = initial;
        for (unsigned i = 0; i < count; i++) {
            const struct region *region = &threads[i]->regions[index];
            uint64_t marks = eight_marks(region, at);
            if (marks & ~(MARK_READ * EACH_BYTE))
                merged =
                    merge_word(region, marks, initial, merged, read_word(region->copy->data + at, bytes));
            for (size_t k = at; defined && marks && k < at + bytes; k++)
                if (region->marks[k] & ~MARK_READ)
                    defined[k] = !region->copy->defined || region->copy->defined[k];
        }
        if (merged != initial && bytes == sizeof merged)
            memcpy(data + at, &merged, sizeof merged);
        else if (merged != initial)
            memcpy(data + at, &merged, bytes);
    }
}

bool sharing_merge(struct sharing *const *threads, unsigned count)
{
    for (uint32_t i = 0; i < threads[0]->region_count; i++)
        if (is_shared(threads, count, i))
            return false;
    for (uint32_t i = 0; i < threads[0]->region_count; i++)
        merge_region(threads, count, i);
    return true;
}
