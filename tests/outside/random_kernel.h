/* What the text from random_kernel.py means in OpenCL C and in GLSL. */
/* clang-format off */
#ifdef __OPENCL_C_VERSION__

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { uint first, rest[2]; } Record;

#define U8(x) ((uchar)(x))
#define I8(x) ((char)(x))
#define U16(x) ((ushort)(x))
#define I16(x) ((short)(x))
#define U32(x) ((uint)(x))
#define I32(x) ((int)(x))
#define U64(x) ((ulong)(x))
#define I64(x) ((long)(x))
#define F32(x) ((float)(x))
#define F64(x) ((double)(x))
#define VEC4(a, b, c, d) ((uint4)(a, b, c, d))
#define uint8_t uchar
#define uint16_t ushort
#define uint64_t ulong
#define uvec4 uint4

#define LID U32(get_local_id(0))
#define GROUP U32(get_group_id(0))
#define POPCOUNT popcount
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD(cell, x) atomic_add(&cell, x)
#define ATOMIC_MAX(cell, x) atomic_max(&cell, x)
#define ATOMIC_XOR(cell, x) atomic_xor(&cell, x)

#define DECLARATIONS
#define KERNEL(name) kernel void name(global const uint *inputs, global uint *outputs)
#define LOCALS local uint own[LOCAL_SIZE], tally[2];
#define PARAMETERS uint ZERO, global const uint *inputs, global uint *outputs, local uint *own, local uint *tally,
#define ARGUMENTS ZERO, inputs, outputs, own, tally,
#define REFERENCE(name) uint *name
#define ADDRESS(name) &name
#define TARGET(name) *name

#define STATES(m)
#define STATE(m, n) m##_##n:
#define GOTO(m, n) goto m##_##n
#define NEXT_STATE(m, n)
#define END_STATES(m, n) m##_##n:;

/* OpenCL does not say which lanes of a sub-group run together. */
#define VOTE(kind, place, x) TRAIL(place, x)
#define FINISH

#else

#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
struct Record { uint first, rest[2]; };

#define U8 uint8_t
#define I8 int8_t
#define U16 uint16_t
#define I16 int16_t
#define U32 uint
#define I32 int
#define U64 uint64_t
#define I64 int64_t
#define F32 float
#define F64 double
#define VEC4 uvec4

#define LID gl_LocalInvocationID.x
#define GROUP gl_WorkGroupID.x
#define POPCOUNT(x) uint(bitCount(x))
#define BARRIER barrier()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_MAX atomicMax
#define ATOMIC_XOR atomicXor

layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Outputs { uint outputs[]; };
layout(binding = 2) buffer Votes { uint votes[]; };
#define DECLARATIONS layout(local_size_x = LOCAL_SIZE) in; shared uint own[LOCAL_SIZE], tally[2];
#define KERNEL(name) void main()
#define LOCALS
#define PARAMETERS uint ZERO,
#define ARGUMENTS ZERO,
#define REFERENCE(name) inout uint name
#define ADDRESS(name) name
#define TARGET(name) name

#define STATES(m) for (int m##_state = 0;;) {
#define STATE(m, n) if (m##_state == n) {
#define GOTO(m, n) { m##_state = n; continue; }
#define NEXT_STATE(m, n) m##_state = n; }
#define END_STATES(m, n) break; }

/* A lane logs where it voted, with what, and what came back; random_kernels.py works out what should have.
 * Its last result also stays in a variable to the end, and so is read outside the loop that made it.
 * The peer has its own wave width, so it only confirms the places and values, through their trail. */
layout(constant_id = 0) const bool VOTES = false;
#define LOG(i) votes[(GROUP * LOCAL_SIZE + LID) * (LOG_HEADER + 3u * LOG_ENTRIES) + (i)]
uint fold(uvec4 mask) { return mask.x + 3u * mask.y + 5u * mask.z + 7u * mask.w; }
#define BALLOT(x) fold(subgroupBallot((x & 3u) != 1u))
#define SUM subgroupAdd
#define FIRST subgroupBroadcastFirst
#define PREFIX subgroupExclusiveAdd
const uint KIND_BALLOT = 0u, KIND_SUM = 1u, KIND_FIRST = 2u, KIND_PREFIX = 3u;
#define VOTE(kind, place, x) TRAIL(place, x); if (VOTES) { \
    uint given = x, entry = LOG_HEADER + 3u * min(LOG(0u)++, LOG_ENTRIES - 1u); \
    voted_at = (place) << 2 | KIND_##kind; \
    voted = kind(given); \
    LOG(entry) = voted_at; LOG(entry + 1u) = given; LOG(entry + 2u) = voted; }
#define FINISH if (VOTES) { LOG(1u) = voted_at; LOG(2u) = voted; }

#endif

#define TRAIL(place, x) trail = MIX(trail, place) ^ (x)
#define MIX(path, step) (((path) + (step) + 1u) * 0x9e3779b1u >> 1)
#define OUTPUT(i) outputs[COUNTERS + (GROUP * LOCAL_SIZE + LID) * OUTPUTS + (i)]

#define VARIABLES(s, w, v) \
    uint s0 = s, s1 = s0 * 5u + 1u, s2 = 2u, w0 = w, w1 = 1u, w2 = s0; \
    uint v0 = v, v1 = v0 * 0x01000193u >> 7, v2 = LID, v3 = s0, voted_at = 0u, voted = 0u, trail = 0u; \
    uint64_t q = U64(v0) << 20; \
    uint16_t h = U16(v1); \
    uint8_t b = U8(v0); \
    float f = F32(v0 & 63u); \
    double d = 1.0f; \
    bool p = (v1 & 1u) != 0u; \
    uvec4 x = VEC4(v0, 1u, s0, v1); \
    uint a[5] = {1u, v0, 3u, s0, 5u}; \
    Record r = {v1, {2u, w0}};

#define PROLOGUE \
    LOCALS \
    uint path = 1u, given_by_host = inputs[0], ZERO = given_by_host >> 31; \
    VARIABLES(given_by_host + GROUP, given_by_host >> 9, (LID + given_by_host) * (LID ^ GROUP) * 0x2545f491u >> 11)

#define CLEAR_LDS own[LID] = LID; if (LID == 0u) { tally[0] = 0u; tally[1] = 0u; } BARRIER;
