"""Parse a file that R saved, with rdata. It is slow to import, so it stands apart."""

from typing import Any

import numpy as np
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectInfo, RObjectType, parse_data
from rdata.parser._xdr import ParserXDR

from polyformula.options import options
from polyformula.values.coercion import as_text, strings_of
from polyformula.values.limits import check_size

_WEAK_REFERENCE, _RAW, _BASE_NAMESPACE, _UNBOUND = 23, 24, 250, 252
_NAMED = (247, 248)  # an environment that is kept elsewhere, and a package
# Any other object may hold a compiled function of its own, which starts afresh.
_WITHIN_BYTECODE = (2, 6, 21, 239, 240, 243, 244)


def parsed(data: bytes) -> RObject:
    stream = data[5:] if data.startswith(b"RD") else data
    known = {**DEFAULT_ALTREP_MAP, b"compact_intseq": _sequence, b"compact_realseq": _sequence}
    known[b"deferred_string"] = _numbers_as_text
    if not stream.startswith(b"X\n"):
        return parse_data(data, altrep_constructor_dict=known).object
    parser = _Parser(memoryview(stream)[2:], expand_altrep=True, altrep_constructor_dict=known)
    return parser.parse_all().object


def _sequence(state: RObject) -> Any:
    length, start, step = map(int, state.value)
    check_size(length, "A sequence in the file")  # R saves 1:2e9 in a few bytes
    return RObjectInfo(RObjectType.INT, False, False, False, 0, 0), start + np.arange(length) * step


def _numbers_as_text(state: RObject) -> Any:
    """R saves `as.character(x)` as x and the option `scipen`."""
    saved, scipen = (part.value for part in state.value)
    absent, values = np.ma.getmaskarray(saved), np.ma.getdata(saved)
    with options(scipen=int(scipen[0])):
        texts = strings_of(as_text(values))
    if values.dtype.kind == "f":  # NA is the NaN whose lower half is 1954
        is_nan = np.isnan(values) & (values.astype(float).view(np.uint64) % 2**32 != 1954)
        texts = ["NaN" if own else text for own, text in zip(is_nan, texts)]
    strings = (None if gap or text is None else text.encode() for gap, text in zip(absent, texts))
    info = RObjectInfo(RObjectType.CHAR, False, False, False, 0, 0)
    nodes = [RObject(info, string, None) for string in strings]
    return RObjectInfo(RObjectType.STR, False, False, False, 0, 0), nodes


class _Parser(ParserXDR):
    """Steps over the types that rdata stops at. One ggplot in a workspace brings them."""

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: Any = None
    ) -> RObject:
        start, references = self.file.tell(), reference_list
        within = (bytecode_rep_list, info_int) if info_int in _WITHIN_BYTECODE else (None, None)
        try:
            return super().parse_R_object(references, *within)
        except (NotImplementedError, ValueError):
            flags = int.from_bytes(self.file.getbuffer()[start : start + 4])
            kind = flags & 255
            if kind not in (_WEAK_REFERENCE, _RAW, _BASE_NAMESPACE, *_NAMED, _UNBOUND):
                raise
        node = RObject(RObjectInfo(RObjectType.ENV, False, False, False, 0, 0), None, None)
        if kind == _RAW:
            self.parse_string(self.parse_int())
        if kind in _NAMED:
            self.parse_int()
            self._parse_vector_value(references, None)
        if kind in (_WEAK_REFERENCE, *_NAMED):
            references.append(node)
        if flags & 512:  # it has attributes
            self.parse_R_object(references)
        return node
