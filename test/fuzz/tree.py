"""Generated source as a tree that the reducer can cut without bringing in undefined behaviour."""

STATEMENT = "statement"


class Node:
    """Text and child nodes. `simplest`, if not None, may always replace it; so may a descendant of the same `kind`."""

    __slots__ = ("parts", "simplest", "kind")

    def __init__(self, *parts, simplest=None, kind=None):
        self.parts, self.simplest, self.kind = list(parts), simplest, kind

    def children(self):
        return [part for part in self.parts if isinstance(part, Node)]

    def __str__(self):
        return "".join(map(str, self.parts))


def statement(*parts):
    return Node(*parts, "\n", simplest="", kind=STATEMENT)


def declaration(*parts):
    """Unlike a statement, this cannot stand in for what encloses it."""
    return Node(*parts, "\n", simplest="")


def joined(parts, separator=", "):
    return Node(*[each for part in parts for each in (separator, part)][1:])


def call(name, *arguments):
    return Node(name, "(", joined(arguments), ")")


def indented(text):
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"
