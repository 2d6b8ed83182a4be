"""The stored catalog: one Parquet file, so that events, scope, watermark and history change together.

docs/refresh.md describes the format. Released versions of it must stay readable.
"""

import hashlib
import json
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from quakerate.catalog.checksum import checksum
from quakerate.catalog.model import COLUMNS, Catalog, Footprint, Origin, Period
from quakerate.catalog.scope import Scope, StoredTime
from quakerate.catalog.usgs.query import parameters
from quakerate.catalog.usgs.versions import VERSION_COLUMNS, CatalogVersions, Refresh
from quakerate.errors import InputError, QuakerateError
from quakerate.locks import locked

FORMAT_VERSION = 1
LOCK_SECONDS = 300.0

_HEADER = b"quakerate"
_HEADER_CHECKSUM = b"quakerate.crc32"


@dataclass(frozen=True)
class StoreInfo:
    path: Path
    url: str
    scope: Scope
    # The service's clock when the latest refresh began. The store holds the events before it.
    watermark: StoredTime
    listed_in_full_at: StoredTime
    # How many of the refreshes version 0.1.0 made, under which a study had no store of its own.
    inherited_refreshes: int


_SCOPE, _INFO, _REFRESHES = TypeAdapter(Scope), TypeAdapter(StoreInfo), TypeAdapter(tuple[Refresh, ...])


@dataclass(frozen=True, eq=False)
class Store(StoreInfo):
    history: CatalogVersions

    @cached_property
    def sha256(self) -> str:
        return checksum(self.history.events)

    @cached_property
    def encoded(self) -> bytes:
        info = _INFO.dump_python(self, exclude={"path"})
        refreshes = _REFRESHES.dump_python(self.history.refreshes)
        return encode_table(info | {"sha256": self.sha256, "refreshes": refreshes}, self.history.versions)

    def catalog(self) -> Catalog:
        events = self.history.events[list(COLUMNS)]
        query = urlencode(parameters(self.scope, self.scope.start, self.watermark), safe=":")
        return Catalog(
            kind="store",
            events=events,
            coverage=Footprint(
                Period(self.scope.start, self.watermark), self.scope.box, self.scope.magnitude_floor
            ),
            sha256=self.sha256,
            origins=(Origin(f"{self.url}/query?{query}", "ComCat GeoJSON", len(events)),),
            retrieved_at=self.watermark,
        )


def store_path(data_dir: Path, url: str, scope: Scope) -> Path:
    # Validated, so that 3 and 3.0 name one store.
    fields = _SCOPE.dump_python(_SCOPE.validate_python(asdict(scope)))
    return data_dir / f"{_prefix(url)}{digest(json.dumps(fields))}.parquet"


def list_stores(data_dir: Path, url: str, needed: Scope | None = None) -> list[StoreInfo]:
    """The stores of one service, freshest first. Only their headers are read.

    Given the scope that is `needed`, an unreadable store of another scope is passed over.
    """
    try:
        # Not glob, to which a folder that may not be read is an empty one.
        paths = [path for path in data_dir.iterdir() if path.match(f"{_prefix(url)}*.parquet")]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise _unusable_folder(data_dir, error) from error
    stores = []
    for path in sorted(paths):
        try:
            with reading(path):
                stores.append(_info(path, _header(path, pq.read_metadata(path))))
        except QuakerateError:
            if needed is None or path == store_path(data_dir, url, needed):
                raise
    return sorted(stores, key=lambda store: store.watermark, reverse=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """One writer at a time, and one message if the disk fills."""
    with ExitStack() as held:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(locked(path.with_suffix(".lock"), guards=path, seconds=LOCK_SECONDS))
        except OSError as error:
            raise _unusable_folder(path.parent, error) from error
        try:
            yield
        except OSError as error:
            raise QuakerateError(
                f"Cannot write to {path.parent}: {error.strerror}. "
                "Make room there, or use another --data-dir."
            ) from error


def _unusable_folder(data_dir: Path, error: OSError) -> InputError:
    return InputError(f"--data-dir {data_dir}: {error.strerror}. Give a folder that you can write to.")


def open_store(path: Path) -> Store:
    with reading(path):
        header, versions = read_table(path)
        refreshes = _REFRESHES.validate_python(header["refreshes"])
        history = CatalogVersions(refreshes, versions[list(VERSION_COLUMNS)].astype(VERSION_COLUMNS))
        store = Store(**vars(_info(path, header)), history=history)
        # Page checksums leave out the footer, which says where the pages are and how to read them.
        if store.sha256 != header["sha256"]:
            raise ValueError("its events do not match their checksum")
        return store


def encode_table(header: dict[str, Any], rows: pd.DataFrame) -> bytes:
    text = json.dumps({"format_version": FORMAT_VERSION, **header}).encode()
    table = pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata(None)
    sink = pa.BufferOutputStream()
    # Without Arrow's own schema the file is plain Parquet, whichever pandas wrote it.
    options = {"compression": "zstd", "write_page_checksum": True, "store_schema": False}
    with pq.ParquetWriter(sink, table.schema, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_HEADER: text, _HEADER_CHECKSUM: b"%d" % zlib.crc32(text)})
    return bytes(sink.getvalue().to_pybytes())


def read_table(path: Path) -> tuple[dict[str, Any], pd.DataFrame]:
    # One handle for header and rows, since another run may replace the file meanwhile.
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return _header(path, file.metadata), file.read().to_pandas()


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a damaged file raises into one message that names it."""
    try:
        yield
    except PermissionError as error:
        raise QuakerateError(f"The stored catalog {path} may not be read. Mend its permissions.") from error
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise QuakerateError(
            f"The stored catalog {path} is damaged, and has been left as it is. Restore it from a backup, or "
            "delete it and run `quakerate refresh` to make it again."
        ) from error


def _header(path: Path, file: pq.FileMetaData) -> dict[str, Any]:
    entries = file.metadata or {}
    if zlib.crc32(entries[_HEADER]) != int(entries[_HEADER_CHECKSUM]):
        raise ValueError("its header does not match its checksum")
    header: dict[str, Any] = json.loads(entries[_HEADER])
    if header["format_version"] > FORMAT_VERSION:
        raise QuakerateError(
            f"The stored catalog {path} was written by a newer quakerate (format {header['format_version']}; "
            f"this one reads up to {FORMAT_VERSION}). Upgrade quakerate, or move the file away."
        )
    return header


def _info(path: Path, header: dict[str, Any]) -> StoreInfo:
    header.setdefault("inherited_refreshes", header["refreshes"][-1]["number"])
    return _INFO.validate_python(header | {"path": path})


def _prefix(url: str) -> str:
    """The name tells whose store a file is even when it is too damaged to say so itself."""
    return f"usgs-{digest(url.rstrip('/'))}-"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:10]
