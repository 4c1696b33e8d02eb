// Subgroup votes and ballots, also where only some lanes are active.

kernel void votes(global uint *out, global const int *in)
{
    global uint *row = out + 23 * get_local_id(0);
    int x = in[get_local_id(0)];
    uint4 odd = sub_group_ballot(x & 1);
    *row++ = get_max_sub_group_size();
    *row++ = sub_group_any(x == 7) != 0;
    *row++ = sub_group_all(x) != 0;
    *row++ = odd.x;
    *row++ = sub_group_inverse_ballot(odd) != 0;
    *row++ = sub_group_ballot_bit_extract(odd, 1) != 0;
    *row++ = sub_group_ballot_bit_count(~odd);
    *row++ = sub_group_ballot_inclusive_scan(odd);
    *row++ = sub_group_ballot_exclusive_scan(odd);
    *row++ = sub_group_ballot_find_lsb(odd | 4);
    *row++ = sub_group_ballot_find_msb(~odd | 1);
    *row++ = get_sub_group_eq_mask().x;
    *row++ = get_sub_group_lt_mask().x;
    *row++ = get_sub_group_le_mask().x;
    *row++ = get_sub_group_gt_mask().x;
    *row++ = get_sub_group_ge_mask().x;
    if (x & 1) {
        *row++ = sub_group_ballot(1).x;
        *row++ = sub_group_elect() != 0;
        *row++ = sub_group_broadcast_first(x);
        *row++ = sub_group_non_uniform_any(x == 2) != 0;
        *row++ = sub_group_non_uniform_all(x & 1) != 0;
        *row++ = sub_group_non_uniform_all_equal(x) != 0;
        *row++ = sub_group_non_uniform_all_equal((float)(x & 1)) != 0;
    }
}

/* TEST
options("-cl-std=CL2.0 -spv-version=1.3" if target == "vulkan" else "-cl-std=CL2.0")
only("vulkan", "bifrost")
every_gpu()
N = 67
values = random(int32, N, 0, 7)

def check(got):
    size = int(got[0, 0])
    assert size <= 32, "the kernel reports only the first word of a mask"
    for item, row in enumerate(got.tolist()):
        lane, x = item % size, values[item // size * size:][:size].tolist()
        odds, every, own = [value for value in x if value & 1], (1 << len(x)) - 1, 1 << lane
        odd = sum((value & 1) << i for i, value in enumerate(x))
        expected = [size, 7 in x, all(x), odd, x[lane] & 1, x[1] & 1, size - len(odds),
                    bin(odd & 2 * own - 1).count("1"), bin(odd & own - 1).count("1"),
                    ((odd | 4) & -(odd | 4)).bit_length() - 1, ((1 << size) - 1 & ~odd | 1).bit_length() - 1,
                    own, own - 1, 2 * own - 1, every & -2 * own, every & -own]
        expected += [odd, odd & -odd == own, odds[0], 0, 1, len(set(odds)) == 1, 1] if x[lane] & 1 else [0] * 7
        assert row == expected, (item, row, expected)

run("votes", N, InOut(np.zeros((N, 23), uint32), check), values, local=N)
*/
