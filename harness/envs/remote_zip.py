"""Unpacks chosen members of a zip file, which may be on a server. Only their bytes are fetched."""

import io
import struct
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPStatus
from itertools import pairwise
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from isal import isal_zlib
from requests import RequestException, Response
from urllib3.exceptions import HTTPError

from harness.errors import CancelledError

# Whatever a server, a damaged file or a disk can make this module raise.
FAILURES: tuple[Any, ...] = (
    BadZipFile,
    RequestException,
    HTTPError,
    OSError,
    ValueError,
    KeyError,
    struct.error,
    isal_zlib.error,
)
_CHUNK = 1 << 18
# Fetching this much that is not wanted takes less time than another request.
_GAP = 1 << 20
# So that the largest library is inflated beside the other files, and not after them.
_SPAN = 32 << 20
_CONNECTIONS = 3
_LOCAL_HEADER = struct.Struct("<26xHH")


class Served:
    """A file on a server."""

    def __init__(self, get: Callable[..., Response]) -> None:
        self._get = get
        # Some servers refuse a range that is counted from the end.
        with self._response(0, 1) as response:
            self.size = int(response.headers["Content-Range"].rpartition("/")[2])
            # Read to its end, a connection can be used again.
            response.raw.read()

    @contextmanager
    def _response(self, start: int, end: int) -> Iterator[Response]:
        headers = {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}
        with self._get(headers=headers, stream=True) as response:
            if response.status_code != HTTPStatus.PARTIAL_CONTENT:
                raise BadZipFile(f"a range was answered with HTTP {response.status_code}")
            yield response

    @contextmanager
    def open(self, start: int, end: int) -> Iterator[IO[bytes]]:
        with self._response(start, end) as response:
            response.raw.auto_close = False
            yield io.BufferedReader(response.raw, _CHUNK)


class OnDisk:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.size = path.stat().st_size

    @contextmanager
    def open(self, start: int, end: int) -> Iterator[IO[bytes]]:
        with self._path.open("rb") as file:
            file.seek(start)
            yield file


class RemoteZip(io.RawIOBase):
    """To `zipfile`, which reads the table of contents, it is a file."""

    def __init__(self, source: Served | OnDisk, cancel: threading.Event) -> None:
        self._source = source
        self._cancel = cancel
        self._position = 0
        self.contents = ZipFile(io.BufferedReader(self, _CHUNK))
        starts = sorted(member.header_offset for member in self.contents.infolist())
        self._end_of = dict(pairwise([*starts, self.contents.start_dir]))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._source.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if (count := min(len(buffer), self._source.size - self._position)) <= 0:
            return 0
        with self._source.open(self._position, self._position + count) as stream:
            buffer[:count] = stream.read(count)
        self._position += count
        return count

    def extract(self, places: Mapping[ZipInfo, Path]) -> None:
        """Each place's folder must exist."""
        spans: list[list[ZipInfo]] = []
        for member in sorted(places, key=lambda member: member.header_offset):
            is_near = spans and member.header_offset - self._end_of[spans[-1][-1].header_offset] < _GAP
            if is_near and self._end_of[member.header_offset] - spans[-1][0].header_offset < _SPAN:
                spans[-1].append(member)
            else:
                spans.append([member])
        spans.sort(key=lambda span: -sum(member.file_size for member in span))
        with ThreadPoolExecutor(_CONNECTIONS, "unpack") as pool:
            list(pool.map(lambda span: self._extract_span(span, places), spans))

    def _extract_span(self, span: Sequence[ZipInfo], places: Mapping[ZipInfo, Path]) -> None:
        position = span[0].header_offset
        with self._source.open(position, self._end_of[span[-1].header_offset]) as stream:
            for member in span:
                stream.read(member.header_offset - position)
                names = sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size)))
                stream.read(names)
                self._inflate(stream, member, places[member])
                position = member.header_offset + _LOCAL_HEADER.size + names + member.compress_size

    def _inflate(self, stream: IO[bytes], member: ZipInfo, place: Path) -> None:
        if member.compress_type not in (ZIP_DEFLATED, ZIP_STORED):
            raise BadZipFile(f"{member.filename} is not deflated")
        inflater, checksum = isal_zlib.decompressobj(-isal_zlib.MAX_WBITS), 0
        with open(place, "xb") as file:
            for left in range(member.compress_size, 0, -_CHUNK):
                if self._cancel.is_set():
                    raise CancelledError
                data = stream.read(min(left, _CHUNK))
                data = inflater.decompress(data) if member.compress_type == ZIP_DEFLATED else data
                checksum = isal_zlib.crc32(data, checksum)
                file.write(data)
            if (checksum, file.tell()) != (member.CRC, member.file_size):
                raise BadZipFile(f"{member.filename} is damaged")
        if member.external_attr >> 16 & 0o111:
            place.chmod(place.stat().st_mode | 0o111)
