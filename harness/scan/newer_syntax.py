"""Rewrites syntax that is newer than our own Python, so that `ast` can read it. Every expression keeps its place."""

import libcst
from libcst.metadata import ByteSpanPositionProvider, MetadataWrapper

_SPACE, _NEWLINE = b" \n"


def in_older_syntax(text: str) -> str:
    """Returns the text as it is if no Python can read it, so that the error is Python's own."""
    try:
        module = libcst.parse_module(text)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, RecursionError):
        return text
    blanker = _Blanker(bytearray(text.encode()))
    MetadataWrapper(module).visit(blanker)
    return blanker.source.decode()


class _Blanker(libcst.CSTVisitor):
    METADATA_DEPENDENCIES = (ByteSpanPositionProvider,)

    def __init__(self, source: bytearray) -> None:
        super().__init__()
        self.source = source

    def _span(self, node: libcst.CSTNode) -> tuple[int, int]:
        span = self.get_metadata(ByteSpanPositionProvider, node)
        return span.start, span.start + span.length

    def _blank(self, start: int, end: int, joins_lines: bool = False) -> None:
        for place in range(start, end):
            if self.source[place] != _NEWLINE:
                self.source[place] = _SPACE
            elif joins_lines and self.source[place - 1] == _SPACE:
                self.source[place - 1] = ord("\\")

    def visit_TypeParameters(self, node: libcst.TypeParameters) -> bool:
        self._blank(*self._span(node), joins_lines=True)
        return False

    def leave_TypeAlias(self, original_node: libcst.TypeAlias) -> None:
        """Makes `type X = Y` an assignment."""
        start, end = self._span(original_node)[0], self._span(original_node.name)[1]
        self._blank(start, end)
        self.source[start] = ord("_")

    def leave_ExceptHandler(self, original_node: libcst.ExceptHandler) -> None:
        """Makes `except A, B:` into `except A| B:`, which has the same names."""
        if isinstance(errors := original_node.type, libcst.Tuple) and not errors.lpar:
            start, end = self._span(errors)
            self.source[start:end] = self.source[start:end].replace(b",", b"|")

    def _as_a_call(self, node: libcst.CSTNode, pieces: list[libcst.CSTNode]) -> None:
        """Makes a formatted string a call, whose arguments are the expressions in it."""
        (start, end), after = self._span(node), self._span(node)[0]
        for piece in pieces:
            first, last = self._span(piece)
            self._blank(after, first)
            self.source[last], after = ord(","), last + 1
        self._blank(after, end)
        self.source[start : start + 2], self.source[end - 1] = b"_(", ord(")")

    def on_visit(self, node: libcst.CSTNode) -> bool:
        is_formatted = isinstance(node, libcst.FormattedString | libcst.TemplatedString)
        if (is_formatted or isinstance(node, libcst.ConcatenatedString)) and (pieces := _expressions(node)):
            self._as_a_call(node, pieces)
            for piece in pieces:
                piece.visit(self)
            return False
        if isinstance(node, libcst.TemplatedString):
            self.source[self._span(node)[0]] = ord("f")
        return super().on_visit(node)


def _expressions(node: libcst.CSTNode) -> list[libcst.CSTNode]:
    if isinstance(node, libcst.ConcatenatedString):
        return [*_expressions(node.left), *_expressions(node.right)]
    return [part.expression for part in getattr(node, "parts", ()) if hasattr(part, "expression")]
