"""A site: several studies that are run together, each in its own folder under one overview."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator, model_validator

from quakerate.errors import InputError
from quakerate.study import Study

# With no dot, a name is neither a way up nor one of the site's own files.
_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_WINDOWS_DEVICE = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


class NamedStudy(Study):
    """A study of a site. The site sets its `out`."""

    name: str

    @field_validator("name")
    @classmethod
    def _a_folders_name(cls, name: str) -> str:
        if not _NAME.fullmatch(name):
            raise ValueError(
                "a name is a folder's, so give up to 64 of a-z, 0-9, - and _, starting with a letter or "
                "digit. What readers see is the title"
            )
        if _WINDOWS_DEVICE.fullmatch(name):
            raise ValueError("Windows allows no folder of this name")
        return name

    @model_validator(mode="after")
    def _placed(self) -> Self:
        if self.event and not self.has_area:
            raise ValueError("studies share their downloads, so one with --event needs an area too")
        return self


class Site(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    out: Path = Path("report")
    title: str = "Earthquakes"
    # Of the overview and of a schedule.
    timezone: str = "UTC"
    studies: tuple[NamedStudy, ...]

    @property
    def data_dir(self) -> Path:
        return self.studies[0].data_dir

    @property
    def site_url(self) -> str | None:
        return self.studies[0].site_url

    def require_own_folder(self, study: NamedStudy) -> None:
        folder = study.out.resolve()
        if folder != self.out.resolve() / folder.name or folder.name.lower() != study.name.lower():
            raise InputError(f"{study.out} is a link to another folder. Remove it, or rename the study.")
        if study.data_dir.resolve().is_relative_to(folder):
            raise InputError(f"{study.out} holds --data-dir. Rename the study, or give another --data-dir.")

    @field_validator("out", "title", "timezone")
    @classmethod
    def _as_in_a_study(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        try:
            return getattr(Study.model_validate({name: value}), name)
        except ValidationError as invalid:
            raise ValueError(invalid.errors()[0]["msg"].removeprefix("Value error, ")) from None

    @field_validator("studies")
    @classmethod
    def _in_their_folders(cls, studies: tuple[NamedStudy, ...], info: ValidationInfo) -> tuple[Study, ...]:
        out = info.data.get("out", Path())
        return tuple(study.model_copy(update={"out": out / study.name}) for study in studies)

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if not self.studies:
            raise ValueError("give at least one study")
        # Many file systems take LA and la for one folder.
        name, count = Counter(study.name.lower() for study in self.studies).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} studies are named {name}, in capitals or not; each needs its own name")
        return self


def studies_of(subject: Study | Site) -> tuple[Study, ...]:
    return subject.studies if isinstance(subject, Site) else (subject,)


def name_of(study: Study) -> str:
    """Its folder within a site. A study that stands alone has none."""
    return study.name if isinstance(study, NamedStudy) else ""
