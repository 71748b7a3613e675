"""The works that a report can cite."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Reference:
    key: str
    authors: list[str]  # "Family, I." or "others"
    title: str
    year: int | str
    journal: str = ""
    booktitle: str = ""
    howpublished: str = ""
    volume: str = ""
    pages: str = ""
    doi: str = ""
    letter: str = ""  # tells apart the same authors' works of one year

    @property
    def kind(self) -> str:
        return "article" if self.journal else "inproceedings" if self.booktitle else "misc"

    @property
    def short(self) -> str:
        names = [author.partition(",")[0] for author in self.authors]
        many = len(names) > 2 or "others" in names
        return f"{f'{names[0]} et al.' if many else ' and '.join(names)} {self.year}{self.letter}"

    @property
    def full(self) -> str:
        venue = f"{self.journal or self.booktitle or self.howpublished} {self.volume}".strip()
        cited = f"{self.short}. {self.title}. {', '.join(filter(None, [venue, self.pages]))}."
        return f"{cited} doi:{self.doi}" if self.doi else cited


REFERENCES = {
    key: Reference(key, **entry)
    for key, entry in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    ).items()
}
