// Finds the longest earlier match for each position of a text: short loops that work-items leave at different times.
// aclrun: --global 16384 --local 64 zeros:ushort:16384 in:uchar int:32

kernel void search(global ushort *lengths, global const uchar *text, int window)
{
    int position = get_global_id(0) + window, longest = 0;
    for (int back = 1; back <= window; back++) {
        int length = 0;
        while (length < 16 && (text[position + length] & 1) == (text[position - back + length] & 1))
            length++;
        longest = max(longest, length);
    }
    lengths[get_global_id(0)] = longest;
}
