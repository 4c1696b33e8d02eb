"""Shrinks a failing program, and writes it as an execution test."""

import zlib
from collections import deque

from check import BUFFERS, INITIAL, INITIAL_BYTES, ITEMS, OUTPUTS, SCRATCH_SIZE, expected
from generate import with_prelude
from runner import TARGET_OF_DEVICE
from scope import GROUP_SIZE, POOL_SIZE


def descendants_of_kind(node, kind):
    """Only the outermost ones."""
    for child in node.children():
        yield from [child] if child.kind == kind else descendants_of_kind(child, kind)


def attempt(changes, still_fails):
    """Gives each node its new parts, and keeps them if the program still fails."""
    saved = [(node, node.parts) for node, _ in changes]
    for node, parts in changes:
        node.parts = parts
    if still_fails():
        return True
    for node, parts in saved:
        node.parts = parts
    return False


def simplify_all(nodes, still_fails):
    """Makes as many of the nodes as it can their simplest, by halves. Later ones go first, as they use earlier ones."""
    if not nodes:
        return False
    if attempt([(node, [node.simplest]) for node in nodes], still_fails):
        return True
    middle = len(nodes) // 2
    return bool(middle) and simplify_all(nodes[middle:], still_fails) | simplify_all(nodes[:middle], still_fails)


def cuttable_within(node):
    """The outermost descendants that are not yet their simplest."""
    for child in node.children():
        if child.simplest is None:
            yield from cuttable_within(child)
        elif len(str(child)) > len(child.simplest):
            yield child


def reduce_once(root, still_fails):
    has_shrunk, queue = False, deque([root])
    while queue:
        node = queue.popleft()
        has_shrunk |= simplify_all(list(cuttable_within(node)), still_fails)
        alike = [each for each in descendants_of_kind(node, node.kind)
                 if node.kind and len(each.simplest) < len(str(each))]
        if any(attempt([(node, each.parts)], still_fails) for each in alike[:3]):
            has_shrunk = True
            queue.appendleft(node)
        else:
            queue.extend(reversed(list(cuttable_within(node))))
    return has_shrunk


def reduce(root, still_fails):
    verdicts = {}

    def remembered():
        text = str(root)
        if text not in verdicts:
            verdicts[text] = still_fails()
        return verdicts[text]

    while reduce_once(root, remembered):
        pass


def output_text(name, values):
    if (values == INITIAL[name]).all():
        return f"InOut(initial['{name}'], initial['{name}'])"
    if values.size <= 3 * ITEMS:
        return f"InOut(initial['{name}'], {values.tolist()})"
    return f"InOut(initial['{name}'], lambda got: zlib.crc32(got) == {zlib.crc32(values):#x})"


def as_test(program, result, device, options, fault):
    outputs = [output_text(name, expected(result, name, options)) for name in OUTPUTS]
    if program.passes_buffer_twice:
        outputs[2:] = f"first := {outputs[2]}", "first"
    arguments = [*outputs,
                 f"InOut(np.zeros({SCRATCH_SIZE}, uint8), None)",
                 f"initial['input'], initial['table'], Local({GROUP_SIZE * POOL_SIZE})",
                 *(f"Value(bytes.fromhex('{data.hex()}'))" for _, data in program.values)]
    return "\n".join([
        f"// Reduced from seed {program.seed}: {fault}.", "", with_prelude([program]), "/* TEST", "import zlib",
        f"only('{TARGET_OF_DEVICE.get(device, 'vulkan')}')", f"options('{' '.join(options)}')",
        f"initial = {INITIAL_BYTES}.view(\n    {BUFFERS.descr})[0]",
        f"run('{program.kernel}', {ITEMS},", *(f"    {argument}," for argument in arguments),
        f"    local={GROUP_SIZE})", "*/", ""])
