/* Accesses whose lanes all stay within one allocation, which is nearly all of them. */
#include <string.h>

#include "sim/handlers.h"

/* These two fill `offsets`, with 0 for inactive lanes, and say whether all are at most `last`. */

/* Small indices from one base need only 32-bit arithmetic. */
static inline bool offsets_from_index(const struct lanes *lanes, const struct inst *inst, uint32_t start,
                                      uint32_t last, uint32_t *offsets)
{
    const char *indices = operand_row(lanes, &inst->operands[1]);
    uint32_t scale = inst->detail.scale, too_large = ~(uint32_t)0 << (__builtin_clz(scale | 1) - 1),
             outside = 0;

    for (size_t at = 0, end = (size_t)lanes->chunks * CHUNK_LANES; at < end;
         at += CHUNK_LANES, indices += inst->operands[1].stride) {
        _Alignas(SLOT_BYTES) uint32_t faults[CHUNK_LANES];
        FOR_CHUNK_LANES(i)
        {
            uint32_t index = ((const uint32_t *)indices)[i], offset = start + index * scale,
                     enabled = (uint32_t)lanes->enabled[at + i];
            faults[i] = ((index & too_large) | (offset > last)) & enabled;
            offsets[at + i] = offset & enabled;
        }
        outside |= chunk_nonzero(faults);
    }
    return !outside;
}

static inline bool offsets_from_pointers(const struct lanes *lanes, const struct inst *inst, uint64_t origin,
                                         uint32_t last, uint32_t *offsets)
{
    const char *bases = operand_row(lanes, &inst->operands[0]),
               *indices = operand_row(lanes, &inst->operands[1]);
    uint64_t index_mask = inst->flags & INST_SIGNED_INDEX ? UINT64_MAX : UINT32_MAX,
             scale = inst->detail.scale;
    uint64_t start = (uint64_t)inst->detail.imm - origin;
    uint32_t outside = 0;

    for (size_t at = 0, end = (size_t)lanes->chunks * CHUNK_LANES; at < end; at += CHUNK_LANES) {
        _Alignas(SLOT_BYTES) uint32_t faults[CHUNK_LANES];
        FOR_CHUNK_LANES(i)
        {
            uint64_t base = ((const uint64_t *)bases)[i];
            uint64_t offset = base + start + ((uint64_t)((const int32_t *)indices)[i] & index_mask) * scale;
            uint32_t enabled = (uint32_t)lanes->enabled[at + i];
            faults[i] = ((uint32_t)((base ^ origin) >> POINTER_OFFSET_BITS | offset >> 32) |
                         ((uint32_t)offset > last)) &
                        enabled;
            offsets[at + i] = (uint32_t)offset & enabled;
        }
        outside |= chunk_nonzero(faults);
        bases += inst->operands[0].stride;
        indices += inst->operands[1].stride;
    }
    return !outside;
}

/* False where the access needs the general path. Otherwise the observers have been told of it. */
static inline __attribute__((always_inline)) bool
prepare(struct wave *wave, const struct inst *inst, bool writes, uint32_t *offsets, struct access *access)
{
    const struct lanes *lanes = &wave->lanes;
    const struct machine *machine = wave->machine;
    bool uniform_base = !inst->operands[0].stride;
    uint64_t base = ((const uint64_t *)operand_row(
        lanes, &inst->operands[0]))[uniform_base ? 0 : first_lane(lanes->active)];
    uint32_t id = pointer_allocation(base);
    const struct allocation *allocation =
        id < machine->object_count ? &machine->allocations[id] : machine_allocation(machine, base);
    uint32_t last = allocation->size - inst->detail.bytes;
    uint64_t start = (uint64_t)(pointer_offset(base) + inst->detail.imm);

    if (last > INT32_MAX || allocation->space == SPACE_IMAGE || (writes && !allocation->writable))
        return false;
    if (!(uniform_base && start <= last && offsets_from_index(lanes, inst, (uint32_t)start, last, offsets)) &&
        !offsets_from_pointers(lanes, inst, pointer_to(id), last, offsets))
        return false;
    *access = (struct access){inst, allocation, lanes->active, offsets, allocation_data(allocation, wave)};
    announce_access(wave, access);
    return true;
}

#ifdef __AVX512F__
static inline __m512i word_ramp(void)
{
    return _mm512_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60);
}

/* Where neighbouring lanes touch neighbouring words, the address that the chunk's lane 0 would have. */
static inline void *run_of_words(const uint8_t *data, const uint32_t *offsets, __mmask16 enabled)
{
    int32_t first = __builtin_ctz(enabled), start = (int32_t)offsets[first] - 4 * first;
    __m512i wanted = _mm512_add_epi32(_mm512_set1_epi32(start), word_ramp());
    return _mm512_mask_cmpneq_epi32_mask(enabled, _mm512_load_si512(offsets), wanted)
               ? NULL
               : (void *)((uintptr_t)data + (uintptr_t)(intptr_t)start);
}
#endif

static inline void load_chunk(uint32_t *out, const uint8_t *data, const uint32_t *offsets, uint32_t enabled)
{
#ifdef __AVX512F__
    const void *run = run_of_words(data, offsets, (__mmask16)enabled);
    if (run) {
        _mm512_store_si512(out, _mm512_mask_loadu_epi32(_mm512_load_si512(out), (__mmask16)enabled, run));
        return;
    }
    _mm512_store_si512(out, _mm512_mask_i32gather_epi32(_mm512_load_si512(out), (__mmask16)enabled,
                                                        _mm512_load_si512(offsets), data, 1));
#else
    for (; enabled; enabled &= enabled - 1)
        memcpy(&out[__builtin_ctz(enabled)], data + offsets[__builtin_ctz(enabled)], 4);
#endif
}

static inline void store_chunk(const uint32_t *values, uint8_t *data, const uint32_t *offsets,
                               uint32_t enabled)
{
#ifdef __AVX512F__
    void *run = run_of_words(data, offsets, (__mmask16)enabled);
    if (run) {
        _mm512_mask_storeu_epi32(run, (__mmask16)enabled, _mm512_load_si512(values));
        return;
    }
#endif
    for (; enabled; enabled &= enabled - 1)
        memcpy(data + offsets[__builtin_ctz(enabled)], &values[__builtin_ctz(enabled)], 4);
}

static inline void add_chunk(uint32_t *olds, const uint32_t *values, uint8_t *data, const uint32_t *offsets,
                             uint32_t enabled)
{
    for (; enabled; enabled &= enabled - 1) {
        unsigned i = (unsigned)__builtin_ctz(enabled);
        uint32_t word;
        memcpy(&word, data + offsets[i], 4);
        olds[i] = word;
        word += values[i];
        memcpy(data + offsets[i], &word, 4);
    }
}

/* One handler for each `op`, which is a constant in each. */
static inline __attribute__((always_inline)) const struct inst *
access_words(struct lanes *lanes, const struct inst *inst, enum opcode op)
{
    struct wave *wave = wave_of(lanes);
    _Alignas(SLOT_BYTES) uint32_t offsets[MAX_LANES];
    struct access access;

    if (UNLIKELY(!prepare(wave, inst, op != OP_load, offsets, &access)))
        return access_each_allocation(lanes, inst);
    if (UNLIKELY(access.allocation->space == SPACE_PRIVATE ||
                 (op == OP_atomic && access.allocation->space != SPACE_LOCAL))) {
        perform_access(wave, &access);
        return inst + 1;
    }
    uint32_t *out = operand_row(lanes, &inst->result);
    const char *values = operand_row(lanes, &inst->operands[2]);
    size_t at = 0;
    for (lane_mask left = lanes->active; left;
         left >>= CHUNK_LANES, at += CHUNK_LANES, values += inst->operands[2].stride) {
        uint32_t enabled = (uint16_t)left;
        if (enabled && op == OP_load)
            load_chunk(out + at, access.data, offsets + at, enabled);
        else if (enabled && op == OP_store)
            store_chunk((const uint32_t *)values, access.data, offsets + at, enabled);
        else if (enabled)
            add_chunk(out + at, (const uint32_t *)values, access.data, offsets + at, enabled);
    }
    return inst + 1;
}

static const struct inst *load_words(struct lanes *lanes, const struct inst *inst)
{
    return access_words(lanes, inst, OP_load);
}

static const struct inst *store_words(struct lanes *lanes, const struct inst *inst)
{
    return access_words(lanes, inst, OP_store);
}

static const struct inst *add_words(struct lanes *lanes, const struct inst *inst)
{
    return access_words(lanes, inst, OP_atomic);
}

static const struct inst *access_any(struct lanes *lanes, const struct inst *inst)
{
    _Alignas(SLOT_BYTES) uint32_t offsets[MAX_LANES];
    struct access access;

    if (!prepare(wave_of(lanes), inst, inst_writes(inst), offsets, &access))
        return access_each_allocation(lanes, inst);
    perform_access(wave_of(lanes), &access);
    return inst + 1;
}

inst_handler *SIMD_NAME(find_access_handler)(const struct inst *inst)
{
    bool words = inst->detail.bytes == 4;

    switch (inst->op) {
    case OP_load: return words && inst->result.stride ? load_words : access_any;
    case OP_store: return words ? store_words : access_any;
    case OP_atomic: return words && inst->detail.combine == OP_iadd ? add_words : access_any;
    default: return NULL;
    }
}
