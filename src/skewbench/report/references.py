"""The works that a report can cite."""

import tomllib
from dataclasses import dataclass, field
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
    # Of a work that a study gives. It is written anew from its text, so that nothing in it acts
    # as a LaTeX command.
    entry_type: str = ""
    bibtex_fields: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        usual = "article" if self.journal else "inproceedings" if self.booktitle else "misc"
        return self.entry_type or usual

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


_WORKS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
REFERENCES = {key: Reference(key, **entry) for key, entry in _WORKS.items()}
