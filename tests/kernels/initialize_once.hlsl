[[vk::binding(0)]] RWStructuredBuffer<uint> claimed;
[[vk::binding(1)]] RWStructuredBuffer<uint> winners;

[numthreads(64, 1, 1)]
void main(uint lid : SV_GroupIndex)
{
    if (lid == 0) {
        uint was, unused;
        InterlockedExchange(claimed[0], 1, was);
        if (was == 0)
            InterlockedAdd(winners[0], 1);
    }
}
/*
groups: 4
args: {claimed: {count: 1}, winners: {count: 1}}
faults:
- [schedule-dependent, "InterlockedExchange(claimed[0], 1, was);", "InterlockedOr(claimed[0], 0, was); InterlockedExchange(claimed[0], 1, unused);"]
*/
